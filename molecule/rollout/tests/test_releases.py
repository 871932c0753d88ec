"""The agents of Neutron 29.0.0 in a venv and 21.0.0 from Debian."""

import pytest

from lab import builds
from lab.cloud import Vm
from lab.host import Host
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
    current.nudge_agent()  # This release sweeps only at the next port event.
    current.settle()
    assert {flow.split(", ")[1] for flow in current.flows_of(vm.ofport, vm.mac)} == {"table=94"}
    second = network.boot(current).leak()
    debian_agent = debian.agent_pid()

    run = playbook("remediate", [current, debian])

    assert not current.flows_of(vm.ofport, vm.mac) | current.flows_of(second.ofport, second.mac)
    assert run.host(current)["agent"]["fixes"] == {"lp1992109": "not_needed", "lost_removal": "running"}
    assert (run.host(debian)["agent"]["state"], run.host(debian)["agent"]["layout"]) == ("not_needed", "package")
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
    assert not playbook("patch_agent", [debian], restart="remembering").changed
    vm = clouds(21).network().boot(debian)
    steering = debian.flows(f"dl_dst={vm.mac}")
    vm.unplug()
    debian.settle()
    debian.add_flows(steering)  # This release leaks only in a race that cannot be timed.
    assert debian.clean()["changed"]
    agent = debian.agent_pid()

    assert not playbook("patch_agent", [debian]).changed
    assert playbook("patch_agent", [debian], restart="remembering").changed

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
