"""Real rpm packages of the agent's files. The rollout scenario covers debs and wheels on running agents."""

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
%description
%install
mkdir -p %{{buildroot}}{SITE_PACKAGES}
cd {STEIN} && cp --parents {AGENT_FILE} neutron/agent/common/ovs_lib.py %{{buildroot}}{SITE_PACKAGES}
echo '# build %{{release}}' >> %{{buildroot}}{SITE_PACKAGES}/{AGENT_FILE}
%files
{SITE_PACKAGES}/neutron
"""


def test_an_rpm_is_installed_and_rolled_back_but_never_over_a_later_one(switch):
    switch.write("/tmp/spec", SPEC)
    switch.sh("for n in 1 2 3; do rpmbuild -bb --quiet --define \"build_number $n\" -D '_rpmdir /tmp' /tmp/spec; done")
    old, new, later = (f"/tmp/noarch/python3-neutron-14.0.0-{number}.noarch.rpm" for number in (1, 2, 3))
    switch.sh(f"rpm --upgrade {old}")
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
