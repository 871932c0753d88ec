"""Neutron 29 on the kernel datapath, where Nova's ordinary order of work is enough for the leak."""

from lab.guests import NovaVm, kernel_host
from lab.shell import wait_for


def test_one_deleted_vm_leaks_and_its_flows_are_removed(clouds):
    neutron = clouds(29)
    with kernel_host(29) as kernel:
        try:
            network = neutron.network()
            neighbour, vm = (NovaVm(network, kernel).plug().finish_booting() for _ in range(2))
            neighbour.wait_to_reach(vm)
            assert kernel.audit()["status"] == "clean"
            vm.power_off()
            wait_for("the agent to see it", lambda: not kernel.flows(f"table=60,in_port={vm.ofport}"))
            vm.unplug()
            kernel.settle()
            flows, leaked = kernel.flows(), kernel.flows_of(vm.ofport, vm.mac)
            assert leaked

            assert kernel.clean()["after"]["status"] == "clean"
            assert kernel.flows() == flows - leaked
        finally:
            neutron.vms.clear()
