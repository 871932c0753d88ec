"""The agents of Neutron 29.0.0 in a venv and 21.0.0 from Debian."""

import pytest

from lab import builds
from lab.cloud import Vm
from lab.host import AGENT_FILE, AGENT_UNIT, STATE_DIR, Host
from lab.playbooks import playbook


@pytest.fixture
def current():
    return Host("novs-current")


@pytest.fixture
def debian():
    host = Host("novs-debian")
    host.wait_for_sync()
    return host


def test_the_newer_leak_its_cleanup_and_its_fix(clouds, current, debian):
    network = clouds(29).network()
    neighbour, vm = network.boot(current), network.boot(current).leak()
    assert len(current.flows_of(vm.ofport, vm.mac)) > 30
    current.restart_agent()
    assert (current.agent()["synced"], current.agent(preflight=True)["remembers_leaks"]) == (True, False)
    assert {flow.split(", ")[1] for flow in current.flows_of(vm.ofport, vm.mac)} == {"table=94"}
    second = network.boot(current).leak()
    debian_agent = debian.agent_pid()

    run = playbook("remediate", [current, debian], fixes=["lost_removal"])

    assert not current.flows_of(vm.ofport, vm.mac) | current.flows_of(second.ofport, second.mac)
    assert run.host(current)["agent"]["fixes"] == {
        "lp1992109": "not_needed",
        "lost_removal": "running",
        "skipped_port": "missing",
        "vacated_number": "missing",
        "second_row": "missing",
        "unplugged_member": "missing",
        "removed_prefix": "missing",
        "lp1907491": "not_needed",
    }
    assert run.host(debian)["agent"]["layout"] == "package"
    assert debian.agent_pid() == debian_agent
    third = network.boot(current).leak()
    assert not current.flows_of(third.ofport, third.mac)

    early = Vm(network.neutron, network.port(current), current).add_row()
    current.settle()
    assert current.ofport(early.tap) == -1
    current.sh(early.device_script)
    current.nudge_switch()
    neighbour.wait_to_reach(early.wait_until_wired())


def test_naming_a_fix_applies_it_where_auto_does_not(debian):
    agent = debian.agent_pid()

    run = playbook("patch_agent", [debian], fixes=["lp1992109"])

    assert run.host(debian)["agent"]["fixes"]["lp1992109"] == "running"
    assert debian.agent_pid() != agent
    playbook("unpatch_agent", [debian])
    assert "ovs_neutron_agent.py" not in debian.sh("dpkg --verify python3-neutron", check=False)


def test_an_agent_that_remembers_leaked_ports_is_restarted_on_request(clouds, debian):
    assert not playbook("patch_agent", [debian], restart="remembering", fixes=[]).changed
    vm = clouds(21).network().boot(debian)
    steering = debian.flows(f"dl_dst={vm.mac}")
    vm.unplug()
    debian.settle()
    debian.add_flows(steering)  # This release leaks only in a race that cannot be timed.
    assert debian.clean()["changed"]
    agent = debian.agent_pid()

    assert not playbook("patch_agent", [debian], fixes=[]).changed
    assert playbook("patch_agent", [debian], restart="remembering", fixes=[]).changed

    assert debian.agent_pid() != agent
    assert not debian.agent()["remembers_leaks"]


def test_a_deb_is_installed_from_a_repository_and_taken_back(debian):
    old = builds.deb_repository(debian, "+fix1")
    installed = "dpkg-query -Wf '${Version} ' python3-neutron neutron-openvswitch-agent"
    starts = "journalctl -u neutron-openvswitch-agent | grep -c 'Started neutron'"
    before = int(debian.sh(starts))

    refused = playbook("patch_agent", [debian], package_version="2:99", fails=True)
    assert "Nothing was installed" in refused.host(debian)["errors"][0]
    playbook("patch_agent", [debian], package_version=f"{old}+fix1")

    assert debian.sh(installed).split() == [f"{old}+fix1"] * 2
    assert int(debian.sh(starts)) == before + 1
    assert not playbook("patch_agent", [debian], package_version=f"{old}+fix1").changed
    playbook("unpatch_agent", [debian], package_version=f"{old}+fix1")
    assert debian.sh(installed).split() == [old] * 2


def test_with_keep_fixed_an_upgrade_does_not_take_the_fixes_away(debian):
    old = builds.deb_repository(debian, "+up1")
    source = debian.agent()["site_packages"] + "/" + AGENT_FILE

    def after(script):
        debian.sh(f"{script}; systemctl reset-failed; systemctl restart {AGENT_UNIT}")
        debian.wait_for_sync()
        return debian.agent()["state"]

    def install(version):
        packages = " ".join(
            f"{name}={version}"
            for name in debian.sh("cd /srv/debs; sed -n 's/^Package: //p' Packages | sort -u").split()
        )
        return f"DEBIAN_FRONTEND=noninteractive apt-get install -qy --allow-downgrades {packages} >/dev/null 2>&1"

    debian.sh(f"cp {source} /tmp/stock")
    playbook("patch_agent", [debian])
    assert after(install(f"{old}+up1")) == "lost"
    playbook("patch_agent", [debian], keep_fixed=True)
    assert not playbook("patch_agent", [debian], keep_fixed=True).changed

    assert after(install(old)) == "running"

    unknown = r"s/current.. - skipped_devices/& - set()/; s/now running/running/; s/(attached-mac. in) port/\1 (port)/"
    assert after(f"sed -E '{unknown}' /tmp/stock | tee /tmp/unknown > {source}") == "unrecognised"
    assert debian.succeeds(f"cmp {source} /tmp/unknown")
    assert after(f"echo junk > {STATE_DIR}/agent/keep-fixed.pyz; cat /tmp/stock > {source}") == "lost"
    playbook("unpatch_agent", [debian])
    assert not debian.sh("find /etc/systemd/system -name '*keep-fixed*'")
