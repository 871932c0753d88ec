"""The kernel datapath, with libvirt's taps and os-vif's rows. Nothing here nudges the switch or the agent."""

import pytest

from lab.guests import NovaVm, kernel_host
from lab.playbooks import playbook
from lab.shell import wait_for

pytestmark = pytest.mark.slow  # The host is emulated.


@pytest.fixture(scope="module")
def kernel():
    with kernel_host(14) as host:
        assert host.sh("ovs-appctl dpctl/dump-dps").split() == ["system@ovs-system"]
        yield host


def evacuate(first, second, host):
    """Two VMs leave at once. The first one's unplug wakes the agent while the second is at -1."""
    for vm in (first, second):
        vm.finish_booting()
    first.power_off(), second.power_off()
    first.unplug()
    wait_for("the agent to see it", lambda: not host.flows(f"table=60,in_port={second.ofport}"))
    host.settle()
    second.unplug()
    host.settle()


def test_the_leak_appears_by_itself_and_a_cleanup_cures_it(kernel, network, there):
    neighbour = network.boot(kernel)  # A namespace on a veth, which saves starting a third QEMU.
    other, vm = (NovaVm(network, kernel).plug() for _ in range(2))
    neighbour.wait_to_reach(vm)
    evacuate(other, vm, kernel)
    moved = vm.move_to(there).finish_booting()
    network.boot(there).wait_to_reach(moved)
    assert not neighbour.reaches(moved)
    flows = kernel.flows()
    leaked = kernel.flows_of(vm.ofport, vm.mac) | kernel.flows_of(other.ofport, other.mac)  # The first can leak too.

    run = playbook("cleanup", [kernel])

    assert neighbour.reaches(moved)
    assert kernel.flows() == flows - leaked
    assert (run.host(kernel)["status"], run.host(kernel)["removed"]["flows"]) == ("clean", len(leaked))


def test_audit_cleanup_and_undo_lose_no_ping(kernel, network, there):
    neighbour, bystander, other, vm = (NovaVm(network, kernel).plug() for _ in range(4))
    evacuate(other, vm, kernel)
    moved = vm.move_to(there).finish_booting()
    flows = kernel.flows()

    with neighbour.pinging(bystander) as pings:
        [hurt] = playbook("audit", [kernel, there]).report["hurt_vms"]
        run_id = kernel.clean()["run_id"]
        assert neighbour.reaches(moved)
        playbook("restore", [kernel], run_id=run_id)

    assert (hurt["instance_id"], hurt["flows_on"]) == (vm.instance, kernel.name)
    assert pings["sent"] > 20
    assert pings["lost"] == 0
    assert kernel.flows() == flows
    assert not neighbour.reaches(moved)


def test_a_row_stays_while_its_domain_exists_and_works_again_after_an_undo(kernel, network):
    neighbour, vm = (NovaVm(network, kernel).plug().finish_booting() for _ in range(2))
    vm.power_off()
    findings = kernel.clean(min_row_age=0, kinds=["row"])["findings"]
    assert [f["reason_code"] for f in findings if f["kind"] == "row"] == ["vm_stopped"]
    definition = kernel.sh(f"virsh dumpxml {vm.domain.name}; virsh -q undefine {vm.domain.name} >/dev/null")
    row = kernel.vsctl("--columns=external_ids,mtu_request", "list", "Interface", vm.tap)

    result = kernel.clean(min_row_age=0)

    assert result["removed"]["rows"] == 1
    assert vm.tap not in kernel.rows()
    kernel.restore(result["run_id"])
    assert kernel.vsctl("--columns=external_ids,mtu_request", "list", "Interface", vm.tap) == row
    vm.unplug()
    kernel.sh("virsh define /dev/stdin", stdin=definition)
    neighbour.wait_to_reach(vm.plug())


def test_a_port_that_lost_its_flows_is_rewired_on_its_number(kernel, network):
    neighbour, vm = (NovaVm(network, kernel).plug().finish_booting() for _ in range(2))
    neighbour.wait_to_reach(vm)

    def is_cut_off():
        kernel.sh(f"ovs-ofctl del-flows br-int reg5={vm.ofport}; ovs-appctl revalidator/purge")
        kernel.settle(5)  # An emulated agent may still be working off the boots, and then writes the flows again.
        return not kernel.flows(f"reg5={vm.ofport}")

    wait_for("the port to stay without its flows", is_cut_off, timeout=120)
    assert not neighbour.reaches(vm)

    result = kernel.clean(rewire=True)

    assert (result["rewired"], result["after"]["status"]) == ([vm.tap], "clean")
    assert kernel.ofport(vm.tap) == vm.ofport
    neighbour.wait_to_reach(vm)


def test_the_rollout_keeps_traffic_flowing_and_ends_the_leak(kernel, network, capsys):
    neighbour, other, vm = (NovaVm(network, kernel).plug() for _ in range(3))

    with neighbour.pinging(vm) as pings:
        run = playbook("patch_agent", [kernel], timeout=120, sync_timeout=600)  # Emulation is slow.

    with capsys.disabled():
        print(f"\n{pings['lost']} of {pings['sent']} pings were lost during the rollout")
    assert run.host(kernel)["agent"]["state"] == "running"
    assert pings["lost"] < pings["sent"] * 0.1
    for each in (other, vm):
        each.power_off()
    other.unplug()
    kernel.settle()
    vm.unplug()
    kernel.settle()
    assert not kernel.flows_of(vm.ofport, vm.mac)
