"""Rows at -1, with real libvirt as the witness."""

import time

import pytest

from lab.cloud import Vm
from lab.domains import Domain
from lab.playbooks import playbook


def reasons(result, vm):
    return {(f["kind"], f["reason_code"]) for f in result["findings"] if f["port_name"] == vm.tap}


def test_an_orphaned_row_comes_of_age_through_audits_and_goes_with_its_flows(network, here):
    orphan = network.boot(here).lose_device()
    flows, rows = here.flows(), here.rows()
    ids = here.vsctl("get", "Interface", orphan.tap, "external_ids")

    young = playbook("audit", [here], min_row_age=2)
    assert reasons(young.host(here), orphan) == {("flows", "dead_ofport"), ("row", "too_young")}
    assert not young.changed
    time.sleep(2)
    cleanup = playbook("cleanup", [here], min_row_age=2)

    assert cleanup.host(here)["removed"]["rows"] == 1
    assert here.rows() == rows - {orphan.tap}
    assert not here.flows_of(orphan.ofport, orphan.mac)

    playbook("restore", [here], run_id=cleanup.report["run_id"])
    here.settle()
    assert (here.flows(), here.rows()) == (flows, rows)
    assert here.vsctl("get", "Interface", orphan.tap, "external_ids") == ids


@pytest.mark.slow
def test_undo_rescues_a_vm_that_came_back_just_as_its_old_row_went(network, here):
    neighbour, vm = network.boot(here), network.boot(here).lose_device()
    run_id = here.clean(min_row_age=0)["run_id"]
    here.end_rescuer()
    here.sh(vm.device_script)  # libvirt makes the tap, and no row.
    assert not neighbour.reaches(vm, seconds=1)

    here.restore(run_id)

    neighbour.wait_to_reach(vm.wait_until_wired())
    assert not vm.can_spoof_to(neighbour, network.subnet["gateway_ip"])


def test_a_vm_that_comes_after_the_playbook_has_ended_gets_its_network(network, here):
    neighbour, vm = network.boot(here), network.boot(here).lose_device()
    assert playbook("cleanup", [here.over_ssh()], min_row_age=0).host(here)["removed"]["rows"] == 1

    here.sh(vm.device_script)

    neighbour.wait_to_reach(vm.wait_until_wired())
    assert not vm.can_spoof_to(neighbour, network.subnet["gateway_ip"])


def test_a_stopped_vm_is_held_and_its_port_works_when_it_starts(neutron, network, here):
    vm = Vm(neutron, network.port(here), here)
    domain = Domain(vm)
    try:
        domain.start().stop()
        before = here.flows(), here.rows()

        result = here.clean(min_row_age=0)

        assert reasons(result, vm) == {("flows", "vm_stopped"), ("row", "vm_stopped")}
        assert result["needs_action"] == 0
        assert (here.flows(), here.rows()) == before

        domain.start()
        # The diskless guest answers nothing, so count what the switch delivers to its tap.
        neighbour = network.boot(here)
        neighbour.learn(vm.ip, vm.mac)
        here.settle()
        neighbour.reaches(vm, seconds=1)
        delivered = here.sh(f"ovs-ofctl dump-flows br-int table=82,reg5={vm.ofport},icmp")
        assert any("n_packets=0," not in line and "output:" in line for line in delivered.splitlines())
    finally:
        domain.remove()


@pytest.mark.slow
def test_skip_cleanup_and_a_libvirt_that_is_down_hold_rows(network, here):
    marked, orphan = network.boot(here).lose_device(), network.boot(here).lose_device()
    here.vsctl("set", "Interface", marked.tap, "external_ids:skip_cleanup=true")
    before = here.flows(), here.rows()

    here.sh("systemctl stop libvirtd.socket libvirtd-ro.socket libvirtd-admin.socket libvirtd")
    try:
        blind = here.clean(min_row_age=0)
    finally:
        here.sh("systemctl start libvirtd.socket libvirtd-ro.socket")

    assert reasons(blind, orphan) == {("flows", "libvirt_unavailable"), ("row", "libvirt_unavailable")}
    assert (here.flows(), here.rows()) == before
    assert ("row", "skip_cleanup") in reasons(here.clean(min_row_age=0), marked)
    assert here.rows() == before[1] - {orphan.tap}
