"""Faults of live ports."""

from ..ovsdb import as_map
from ..vms import Vm
from .scene import (
    ACTION,
    HELD,
    NO_ACTION,
    SCENES,
    on_a_tunnel,
    provokes,
    steer,
    with_hybrid_plug,
    with_neutron,
    with_trunk,
)


@provokes(HELD, ACTION)
def steered_to_dead_port(host, vm):
    steer(host, vm.mac, 12)


@provokes(HELD, ACTION)
def steered_to_other_port(host, vm):
    steer(host, vm.mac, host.resident.number)


@provokes(HELD, ACTION)
def lost_flows(host, vm):
    host.flows.delete(r"in_port=11\b")


@provokes(HELD, ACTION)
def lost_flows__of_its_steering(host, vm):
    host.flows.delete(f"table=73.*{vm.mac}")


@provokes(HELD, ACTION)
def wrong_vlan(host, vm):
    host.switch.set("Port", vm.name, tag=7)


@provokes(HELD, ACTION)
def dropped_while_up(host, vm):
    host.agent.write("table=0,priority=2,in_port=11 actions=drop")


@provokes(HELD, ACTION)
def inherited_rules(host, vm):
    host.agent.write("table=82,priority=77,tcp,reg5=0xb,tp_dst=22 actions=output:11")
    host.clock.sleep(60)
    host.agent.wire(vm.name)
    host.clock.sleep(60)


@provokes(HELD, ACTION)
def inherited_rules__after_a_restart_of_the_switch(host, vm):
    SCENES["inherited_rules"].fault(host, vm)
    host.cleanup()
    host.agent.write(*host.flows.matching())


@provokes(HELD, ACTION)
def inherited_rules__of_another_network(host, vm):
    host.agent.write("table=82,priority=50,ct_state=+est-rel+rpl,ct_zone=7,ct_mark=0,reg5=0xb actions=output:11")


@provokes(HELD, ACTION)
def tap_unplugged(host, vm):
    host.switch.delete_port(vm.name)


@provokes(HELD, ACTION)
def vm_unplugged(host, vm):
    host.unplug(vm)
    host.libvirt.define(vm)


@provokes(HELD, ACTION)
def no_tag(host, vm):
    host.untag(vm)


@provokes(HELD, NO_ACTION, with_neutron)
def shut_off_untagged(host, vm):
    host.untag(vm)
    host.neutron = [vm.in_neutron(admin_state_up=False)]


def park(host, vm):
    host.switch.set("Port", vm.name, tag=4095)


@provokes(HELD, NO_ACTION)
def down_or_unbound(host, vm):
    park(host, vm)


@provokes(HELD, ACTION, with_neutron)
def binding_failed(host, vm):
    park(host, vm)
    host.neutron = [vm.in_neutron(vif_type="binding_failed")]


def administratively_down(host):
    vm = with_neutron(host)
    park(host, vm)
    host.neutron = [vm.in_neutron(admin_state_up=False)]
    return vm


@provokes(HELD, ACTION, administratively_down)
def parked_while_up(host, vm):
    host.neutron = [vm.in_neutron()]


@provokes(HELD, ACTION, administratively_down)
def parked_leftover(host, vm):
    host.libvirt.undefine(vm)
    host.neutron = []


@provokes(HELD, ACTION, with_neutron)
def bound_to_other_host(host, vm):
    host.neutron = [host.resident.in_neutron(), vm.in_neutron("compute2", status="DOWN")]


@provokes(HELD, ACTION, with_neutron)
def active_on_other_host(host, vm):
    host.neutron = [host.resident.in_neutron(), vm.in_neutron("compute2", status="ACTIVE")]


@provokes(HELD, ACTION)
def dead_vlan_flow(host, vm):
    host.agent.write("table=0,priority=65534,in_port=11 actions=push_vlan:0x8100,set_field:8191->vlan_vid,NORMAL")


def note_network(host, name, network, kind="vlan", segment="210"):
    config = {"net_uuid": network, "network_type": kind, "segmentation_id": segment}
    host.switch.set("Port", name, other_config=as_map(config))


@provokes(HELD, ACTION)
def shared_vlan(host, vm):
    note_network(host, host.resident.name, "one")
    note_network(host, vm.name, "another", segment="211")


@provokes(HELD, ACTION)
def stray_arp_answer(host, vm):
    note_network(host, vm.name, "one")
    host.agent.write("table=21,priority=1,arp,dl_vlan=1,arp_tpa=192.0.2.9 actions=IN_PORT", bridge="br-tun")


@provokes(HELD, ACTION)
def wrong_vlan_mode(host, vm):
    host.switch.set("Port", vm.name, vlan_mode="trunk", trunks=4095)


@provokes(HELD, ACTION)
def vlan_not_carried(host, vm):
    note_network(host, vm.name, "one")
    host.switch.set("Port", "eth1", trunks=["set", [7, 8]])


@provokes(HELD, ACTION, with_trunk)
def trunk_tagged(host, vm):
    host.switch.set("Port", vm.name, tag=4095)


@provokes(HELD, ACTION, with_trunk)
def trunk_parent_tagged(host, vm):
    host.switch.set("Port", "tpt-" + vm.name[3:], tag=77)


@provokes(HELD, ACTION, with_trunk)
def subport_not_wired(host, vm):
    host.switch.set_ids(vm.name, {"subport_ids": f'["{Vm.numbered(12).id}"]'})


@provokes(HELD, ACTION)
def link_down(host, vm):
    host.links[vm.name] = "<BROADCAST> mtu 1500 state DOWN"


def with_linux_bridge(host):
    vm = with_hybrid_plug(host)
    tap, qbr, qvb = (prefix + vm.name[3:] for prefix in ("tap", "qbr", "qvb"))
    host.devices.update([tap, qbr, qvb])
    host.links.update(dict.fromkeys([tap, qvb], f"<BROADCAST,UP> mtu 1500 master {qbr} state UP"))
    return vm


@provokes(HELD, ACTION, with_linux_bridge)
def not_in_linux_bridge(host, vm):
    del host.links["qvb" + vm.name[3:]]


@provokes(HELD, ACTION, with_linux_bridge)
def no_linux_bridge(host, vm):
    host.devices.remove("qbr" + vm.name[3:])


@provokes(HELD, ACTION)
def card_too_small(host, vm):
    host.switch.set("Interface", "eth1", mtu=1500)
    host.switch.set("Interface", vm.name, mtu=1501)


def on_a_tunnel_that_just_fits(host):
    vm = on_a_tunnel(host)
    host.switch.set("Interface", "vxlan-c0000202", options=as_map({"remote_ip": "192.0.2.2", "local_ip": "192.0.2.1"}))
    host.links["eth1"] = "<BROADCAST,UP> mtu 1500 state UP\n    inet 192.0.2.1/24"
    host.switch.set("Interface", vm.name, mtu=1450)
    return vm


@provokes(HELD, ACTION, on_a_tunnel_that_just_fits)
def tunnel_too_small(host, vm):
    host.switch.set("Interface", vm.name, mtu=1451)


def with_a_virtual_function(host):
    """On a card that is not in switchdev mode, where it needs no row."""
    vm = Vm.numbered(11)
    host.libvirt.define(vm, is_hostdev=True)
    host.devices.add("eth5")
    host.links["eth5"] = f"<BROADCAST,UP> mtu 1500 state UP\n    vf 3     link/ether {vm.mac} brd ff:ff:ff:ff:ff:ff"
    return vm


@provokes(HELD, ACTION, with_a_virtual_function)
def vm_unplugged__as_its_representor_is_in_no_bridge(host, vm):
    host.devices.add("eth5_3")
    host.links["eth5"] += "\n    portname p0 switchid 5a1b"
    host.links["eth5_3"] = "<BROADCAST,UP> mtu 1500 state UP\n    portname pf0vf3 switchid 5a1b"
