"""The main job, on the unpatched Neutron 14.0.0 agent, with real traffic."""

import pytest
import testinfra

from lab.host import AGENT_UNIT, STEIN_SOURCE
from lab.playbooks import playbook


@pytest.fixture
def black_hole(network, here, there):
    """A VM that was lost to the race here and runs there, and the neighbour that can no longer reach it."""
    neighbour, vm = network.boot(here), network.boot(here)
    neighbour.wait_to_reach(vm)
    moved = vm.leak().move_to(there).finish_booting()
    assert not neighbour.reaches(moved)
    return neighbour, vm, moved


def agent_file(host):
    file = testinfra.get_host(f"docker://{host.name}").file(STEIN_SOURCE)
    return file.sha256sum, file.user, file.group, file.mode


@pytest.mark.slow
def test_audit_and_check_mode_change_nothing(black_hole, here, there):
    _neighbour, vm, _moved = black_hole
    before = here.state(), there.state(), agent_file(here)

    audit = playbook("audit", [here, there])
    rehearsal = playbook("remediate", [here, there], "--check", "--diff")

    assert (here.state(), there.state(), agent_file(here)) == before
    assert not audit.changed
    assert audit.host(here)["found"]["stale_flows"] == len(here.flows_of(vm.ofport, vm.mac))
    assert audit.host(there)["status"] == "clean"
    assert audit.host(here)["agent"]["state"] == "missing"
    [hurt] = audit.report["hurt_vms"]
    assert (hurt["instance_id"], hurt["flows_on"], hurt["lives_on"]) == (vm.instance, here.name, there.name)
    assert rehearsal.changed == {here.name, there.name}
    assert "+            if current_ofport == ovs_lib.INVALID_OFPORT:" in rehearsal.output
    assert f"dl_dst={vm.mac}" in rehearsal.output


def test_cleanup_alone_restores_the_ping_and_restore_undoes_it(black_hole, network, here, there):
    neighbour, vm, moved = black_hole
    bystander = network.boot(here).finish_booting()
    flows, agent = here.flows(), here.agent_pid()
    leaked = here.flows_of(vm.ofport, vm.mac)

    with neighbour.pinging(bystander) as pings:
        cleanup = playbook("cleanup", [here, there])

    assert neighbour.reaches(moved)
    assert pings["sent"] > 20
    assert pings["lost"] == 0
    assert here.flows() == flows - leaked
    assert here.agent_pid() == agent
    run_id = cleanup.report["run_id"]
    assert f"Run id: {run_id}" in cleanup.output
    assert "agent remembers" in cleanup.output

    listing = playbook("restore", [here, there])
    assert f"run {run_id}" in listing.output
    assert not listing.changed

    assert playbook("restore", [here, there], run_id=run_id).changed == {here.name}
    assert here.flows() == flows
    assert not neighbour.reaches(moved)


def test_remediate_cures_the_host_and_unpatch_brings_the_original_back(black_hole, network, here, there):
    neighbour, _vm, moved = black_hole
    here.sh(f"chown neutron:adm {STEIN_SOURCE}; chmod 664 {STEIN_SOURCE}")
    original = agent_file(here)

    first = playbook("remediate", [here, there])

    assert neighbour.reaches(moved)
    assert [(host["status"], host["agent"]["state"]) for host in first.report["hosts"]] == [("clean", "running")] * 2
    assert "agent remembers" not in first.output
    assert agent_file(here)[1:] == original[1:]
    assert testinfra.get_host(f"docker://{here.name}").service(AGENT_UNIT).is_running
    second_vm = network.boot(here).leak()
    assert not here.flows_of(second_vm.ofport, second_vm.mac)

    before = here.state(), there.state()
    assert not playbook("remediate", [here, there]).changed
    assert (here.state(), there.state()) == before

    playbook("unpatch_agent", [here, there])
    assert agent_file(here) == original
    third_vm = network.boot(here).leak()
    assert here.flows_of(third_vm.ofport, third_vm.mac)
