"""Real rpm packages of the agent's files. The rollout scenario covers debs and wheels on running agents."""

import pytest

from lab.host import AGENT_FILE, STEIN

SITE_PACKAGES = "/usr/lib/python3.6/site-packages"
SPEC = f"""
Name: python3-neutron
Version: 14.0.0
Release: %{{build_number}}
Summary: test
License: Apache-2.0
BuildArch: noarch
AutoReqProv: no
Provides: /bin/sh
%description
%install
mkdir -p %{{buildroot}}{SITE_PACKAGES}
cd {STEIN} && cp --parents {AGENT_FILE} neutron/agent/common/ovs_lib.py %{{buildroot}}{SITE_PACKAGES}
echo '# build %{{release}}' >> %{{buildroot}}{SITE_PACKAGES}/{AGENT_FILE}
%post
/usr/bin/systemctl try-restart lab-agent || :
%files
{SITE_PACKAGES}/neutron
"""


# Before 237, systemctl knows nothing of SYSTEMD_OFFLINE.
OLD_SYSTEMCTL = '#!/bin/sh\nunset SYSTEMD_OFFLINE; exec /tmp/systemctl "$@"\n'


@pytest.fixture
def rpms(switch):
    switch.write("/tmp/spec", SPEC)
    switch.sh("for n in 1 2 3; do rpmbuild -bb --quiet --define \"build_number $n\" -D '_rpmdir /tmp' /tmp/spec; done")
    files = [f"/tmp/noarch/python3-neutron-14.0.0-{number}.noarch.rpm" for number in (1, 2, 3)]
    switch.sh(f"rpm --upgrade {files[0]}")
    yield files
    switch.sh("rpm --erase python3-neutron")


def test_a_packages_script_restarts_nothing_even_under_an_old_systemd(switch, rpms):
    old, new, later = rpms
    switch.sh("systemd-run --unit lab-agent sleep 600; mv /usr/bin/systemctl /tmp")
    switch.write("/usr/bin/systemctl", OLD_SYSTEMCTL, "755")
    main_pid = "systemctl show --property=MainPID lab-agent"
    try:
        before = switch.sh(main_pid)
        settings = {"site_packages": SITE_PACKAGES, "version": "14.0.0-2", "files": [new], "previous_files": [old]}
        for state in ("present", "absent"):
            assert switch.module("neutron_agent_package", state=state, **settings)["changed"]
            assert switch.sh(main_pid) == before

        switch.sh(f"SYSTEMD_OFFLINE=1 rpm --upgrade {later}")
        assert switch.sh(main_pid) != before
    finally:
        switch.sh("mv /tmp/systemctl /usr/bin; systemctl stop lab-agent")


def test_an_rpm_is_installed_and_rolled_back_but_never_over_a_later_one(switch, rpms):
    old, new, later = rpms
    switch.module("neutron_agent_patch", site_packages=SITE_PACKAGES)
    patched = switch.sh(f"cat {SITE_PACKAGES}/{AGENT_FILE}")

    def deploy(**arguments):
        return switch.module(
            "neutron_agent_package", site_packages=SITE_PACKAGES, version="14.0.0-2", files=[new], **arguments
        )

    assert "Nothing was installed" in deploy(fails=True)["msg"]
    assert deploy(previous_files=[old])["previous_version"] == "14.0.0-1"
    assert not deploy()["changed"]
    assert deploy(state="absent")["changed"]
    assert switch.sh(f"cat {SITE_PACKAGES}/{AGENT_FILE}") == patched

    deploy(previous_files=[old])
    switch.sh(f"rpm --upgrade {later}")
    assert not deploy(state="absent")["changed"]
