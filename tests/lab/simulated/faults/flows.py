"""Faults of flows."""

from ..host import WAIT
from ..vms import Vm
from .scene import ACTION, HELD, NO_ACTION, STALE, STRANGER, leave_flows, leave_row, provokes, steer, with_neutron


@provokes(STALE, ACTION)
def dead_ofport(host, vm):
    leave_flows(host, vm)


@provokes(STALE, ACTION, with_neutron)
def dead_ofport__of_a_domain_left_behind(host, vm):
    leave_row(host, vm)
    host.leak_flows(vm)
    host.libvirt.define(vm, "shut off")
    host.neutron = [vm.in_neutron("compute2")]


@provokes(STALE, ACTION)
def dead_ofport__while_its_row_is_young(host, vm):
    leave_row(host, vm)
    host.leak_flows(vm)
    return {"min_row_age": 3600}


@provokes(STALE, ACTION)
def departed_mac(host, vm):
    steer(host, STRANGER, vm.number)


@provokes(HELD, NO_ACTION)
def ofport_requested(host, vm):
    leave_row(host, vm)
    host.leak_flows(vm)
    host.switch.set("Interface", vm.name, ofport_request=vm.number)


@provokes(HELD, NO_ACTION)
def ofport_requested__by_another_row(host, vm):
    leave_flows(host, vm)
    host.switch.set("Interface", host.leak_row(12).name, ofport_request=vm.number)


@provokes(HELD, NO_ACTION)
def no_sibling(host, vm):
    host.agent.write(*(flow for flow in Vm.numbered(12).flows() if "table=94, priority=10," in flow))


@provokes(HELD, NO_ACTION)
def maybe_gateway(host, vm):
    host.devices.add("tap-router")
    host.switch.add_port("br-int", "tap-router", 12, {"iface-id": "router", "attached-mac": "fa:16:3e:00:00:01"}, tag=1)
    host.agent.write(
        "table=60,priority=100,in_port=12 actions=set_field:0xc->reg5,set_field:0x1->reg6,resubmit(,73)",
        f"table=60,priority=20,dl_vlan=1,dl_dst={STRANGER} actions=pop_vlan,output:12",
    )


@provokes(HELD, ACTION)
def number_taken(host, vm):
    steer(host, STRANGER, host.boot(12, wired=False).number)


@provokes(HELD, ACTION)
def number_taken__by_a_port_whose_address_pairs_do_not_show(host, vm):
    host.flows.delete(vm.mac)
    steer(host, STRANGER, vm.number)


@provokes(HELD, ACTION)
def no_guard(host, vm):
    leave_flows(host, vm)
    host.flows.add("table=60,priority=100 actions=NORMAL")


@provokes(HELD, ACTION)
def not_agent_bridge(host, vm):
    leave_flows(host, vm)
    host.flows.delete("table=23")


@provokes(HELD, ACTION)
def no_bundles(host, vm):
    leave_flows(host, vm)
    host.switch.set("Bridge", "br-int", protocols="OpenFlow10")


@provokes(HELD, NO_ACTION)
def unsettled(host, vm):
    host.leak_flows(12)
    host.at(WAIT, lambda: leave_flows(host, vm))


@provokes(HELD, ACTION)
def unknown_shape(host, vm):
    host.flows.add("table=0,priority=500,tcp,in_port=12 actions=drop")


@provokes(HELD, ACTION)
def unknown_shape__in_a_firewall_table(host, vm):
    host.flows.add("table=82,priority=500,reg5=0xc actions=drop")


@provokes(HELD, ACTION)
def unknown_shape__that_names_a_live_port_too(host, vm):
    host.flows.add("table=82,priority=70,reg5=0xc actions=output:11")


@provokes(HELD, ACTION)
def unknown_shape__with_other_actions_than_neutrons(host, vm):
    host.flows.add("table=60,priority=100,in_port=12 actions=NORMAL")


@provokes(HELD, ACTION)
def unknown_shape__with_another_match_than_neutrons(host, vm):
    host.flows.add("table=60,priority=100,tcp,in_port=12 actions=resubmit(,71)")


@provokes(HELD, ACTION)
def unreadable(host, vm):
    host.flows.unreadable.append(" a line of some later release")
