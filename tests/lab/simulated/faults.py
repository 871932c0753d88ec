"""For each reason code of a live host, a fault that provokes it on a host that was healthy."""

from typing import Callable, NamedTuple

from .host import WAIT
from .ovsdb import NOTHING, as_map
from .vms import Vm

STALE, HELD = "stale", "held"
ACTION, NO_ACTION = True, False


class Scene(NamedTuple):
    code: str
    verdict: str
    needs_action: bool
    fault: Callable  # Takes the host and its second VM. It may return options of the clean-up.
    second_vm: Callable


SCENES = {}


def booted(host):
    return host.boot(11)


def provokes(verdict, needs_action, second_vm=booted):
    """The function is named after the code, and may add a remark after two underscores."""

    def register(fault):
        SCENES[fault.__name__] = Scene(fault.__name__.partition("__")[0], verdict, needs_action, fault, second_vm)

    return register


def with_neutron(host):
    vm = host.boot(11)
    host.neutron = [host.resident.in_neutron(), vm.in_neutron()]
    return vm


def with_trunk(host):
    return host.add_trunk(11)


def with_hybrid_plug(host):
    vm = Vm.numbered(11)
    host.libvirt.define(vm, hybrid=True)
    return host.plug(vm, "qvo" + vm.name[3:])


def on_a_tunnel(host):
    return host.boot(Vm.numbered(11, tag=2))


def with_qos(host):
    vm = host.boot(11)
    host.add_qos(of=vm)
    return vm


def leave_flows(host, vm):
    host.unplug(vm)
    host.leak_flows(vm)


def leave_row(host, vm):
    host.unplug(vm)
    host.leak_row(vm)


def leave_tap(host, vm):
    host.libvirt.undefine(vm)
    host.switch.set("Interface", vm.name, link_state="down")


def leave_trunk(host, vm):
    host.libvirt.undefine(vm)
    host.switch.delete_port(vm.name)


def steer(host, mac, number):
    """As the firewall does for a port on VLAN 1."""
    host.agent.write(
        f"table=60,priority=90,dl_vlan=1,dl_dst={mac} "
        f"actions=set_field:{number:#x}->reg5,set_field:0x1->reg6,pop_vlan,resubmit(,81)",
        f"table=73,priority=100,reg6=0x1,dl_dst={mac} actions=set_field:{number:#x}->reg5,resubmit(,81)",
    )


def allow_address(host, vm, mac):
    host.agent.write(
        f"table=71,priority=65,ip,reg5={vm.number:#x},in_port={vm.number},dl_src={mac},nw_src=192.0.2.9 "
        "actions=ct(table=72,zone=NXM_NX_REG6[0..15])"
    )
    steer(host, mac, vm.number)


STRANGER = "fa:16:3e:99:99:99"

# Flows.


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


# Rows.


@provokes(STALE, ACTION)
def orphaned_row(host, vm):
    leave_row(host, vm)


@provokes(STALE, ACTION, with_neutron)
def port_gone(host, vm):
    leave_row(host, vm)
    host.neutron = []
    return {"min_row_age": 3600}


@provokes(STALE, ACTION, with_neutron)
def bound_elsewhere(host, vm):
    leave_row(host, vm)
    host.neutron = [vm.in_neutron("compute2")]
    return {"min_row_age": 3600}


@provokes(HELD, NO_ACTION)
def too_young(host, vm):
    leave_row(host, vm)
    return {"min_row_age": 3600}


@provokes(HELD, NO_ACTION, with_neutron)
def too_young__and_unbound(host, vm):
    leave_row(host, vm)
    host.neutron = [vm.in_neutron("")]
    return {"min_row_age": 3600}


@provokes(HELD, NO_ACTION)
def vm_stopped(host, vm):
    leave_row(host, vm)
    host.leak_flows(vm)
    host.libvirt.define(vm, "shut off")


@provokes(HELD, NO_ACTION, with_neutron)
def vm_stopped__whatever_neutron_says(host, vm):
    leave_row(host, vm)
    host.libvirt.define(vm, "shut off")
    host.neutron = []


@provokes(HELD, NO_ACTION, with_neutron)
def vm_stopped__and_bound_here(host, vm):
    leave_row(host, vm)
    host.leak_flows(vm)
    host.libvirt.define(vm, "shut off")


@provokes(HELD, NO_ACTION)
def vm_stopped__with_a_persistent_tap(host, vm):
    leave_tap(host, vm)
    host.libvirt.define(vm, "shut off")


@provokes(HELD, ACTION)
def vm_without_device(host, vm):
    leave_row(host, vm)
    host.libvirt.define(vm)


@provokes(HELD, ACTION)
def vm_on_host(host, vm):
    leave_row(host, vm)
    host.libvirt.define(vm, has_interface=False)


@provokes(HELD, ACTION, with_neutron)
def domain_left_behind(host, vm):
    leave_row(host, vm)
    host.libvirt.define(vm, "shut off")
    host.neutron = [vm.in_neutron("compute2")]


@provokes(HELD, NO_ACTION)
def port_arriving(host, vm):
    leave_row(host, vm)
    host.devices.add(vm.name)


@provokes(HELD, NO_ACTION)
def port_arriving__at_a_row_with_no_number_yet(host, vm):
    leave_row(host, vm)
    host.leak_flows(vm)
    host.switch.set("Interface", vm.name, ofport=NOTHING)
    host.switch.unhandled.add(vm.name)


@provokes(HELD, NO_ACTION)
def port_arriving__with_a_paused_domain(host, vm):
    host.libvirt.define(vm, "paused")
    host.untag(vm)


@provokes(HELD, NO_ACTION, with_neutron)
def expected_here(host, vm):
    leave_row(host, vm)


@provokes(HELD, ACTION)
def libvirt_unavailable(host, vm):
    leave_row(host, vm)
    host.leak_flows(vm)
    host.libvirt.is_running = False


@provokes(HELD, ACTION)
def libvirt_unavailable__with_no_live_vm(host, vm):
    leave_row(host, vm)
    host.unplug(host.resident)
    host.libvirt.is_running = False


@provokes(HELD, ACTION)
def libvirt_unavailable__as_it_knows_no_live_vm(host, vm):
    leave_row(host, vm)
    host.libvirt.undefine(host.resident)


@provokes(HELD, ACTION)
def libvirt_unavailable__as_it_left_a_domain_out(host, vm):
    leave_row(host, vm)
    host.libvirt.define(vm, "shut off")
    virsh = host.libvirt.virsh
    host.libvirt.virsh = lambda *words: virsh(*words[:-1], words[-1].replace(f"; dumpxml {vm.instance}", ""))


@provokes(HELD, ACTION, with_neutron)
def neutron_unavailable(host, vm):
    leave_row(host, vm)
    return {"neutron": {"error": "the credentials lack the admin role"}}


@provokes(HELD, ACTION, with_neutron)
def neutron_unavailable__as_its_answers_are_old(host, vm):
    leave_row(host, vm)
    return {"neutron": {**host.neutrons_answers(), "ports": [], "as_of": host.clock.time() - 301}}


@provokes(HELD, ACTION, with_neutron)
def neutron_unavailable__as_the_clock_was_set_back(host, vm):
    leave_row(host, vm)
    return {"neutron": {**host.neutrons_answers(), "ports": [], "as_of": host.clock.time() + 3600}}


@provokes(HELD, NO_ACTION, with_neutron)
def neutron_not_asked(host, vm):
    answers = host.neutrons_answers()
    host.leak_row(12)
    return {"neutron": answers}


@provokes(HELD, NO_ACTION, with_neutron)
def no_active_binding(host, vm):
    leave_row(host, vm)
    answers = host.neutrons_answers()
    ports = [{**port, "host": "", "expected_here": False} for port in answers["ports"] if port["id"] == vm.id]
    return {"neutron": {**answers, "ports": ports, "asked_port_ids": []}}


@provokes(HELD, NO_ACTION)
def skip_cleanup(host, vm):
    leave_row(host, vm)
    host.switch.set_ids(vm.name, {"skip_cleanup": "true"})


@provokes(HELD, NO_ACTION)
def skip_cleanup__on_a_persistent_tap(host, vm):
    leave_tap(host, vm)
    host.switch.set_ids(vm.name, {"skip_cleanup": "true"})


@provokes(HELD, ACTION)
def not_vm_port(host, vm):
    host.switch.add_port("br-int", "eth7", -1, {"iface-id": "a port"})
    host.switch.lose_number("eth7")


@provokes(HELD, ACTION)
def not_vm_port__as_it_has_no_iface_id(host, vm):
    leave_row(host, vm)
    host.switch.set("Interface", vm.name, external_ids=as_map({}))


@provokes(HELD, ACTION)
def not_vm_port__as_it_is_in_a_bond(host, vm):
    leave_row(host, vm)
    member = host.switch.database.insert("Interface", name="eth7", ofport=12)
    host.switch.database.mutate(host.switch.row(vm.name, "Port"), "interfaces", "insert", member["_uuid"])


@provokes(HELD, ACTION)
def not_vm_port__as_it_is_of_another_type(host, vm):
    leave_row(host, vm)
    host.switch.set("Interface", vm.name, type="internal")


@provokes(HELD, ACTION)
def other_error(host, vm):
    leave_row(host, vm)
    host.switch.set("Interface", vm.name, error="could not add network device (File exists)")


@provokes(HELD, ACTION)
def shared_iface_id(host, vm):
    host.switch.set_ids(host.leak_row(12).name, {"iface-id": vm.id})


@provokes(HELD, ACTION)
def shared_iface_id__with_no_number_yet(host, vm):
    host.switch.add_port("br-int", "tap-twin", NOTHING, host.leak_row(12).ids)
    host.switch.unhandled.add("tap-twin")


@provokes(HELD, ACTION)
def shared_iface_id__on_another_bridge(host, vm):
    host.switch.add_port("br-ex", "tap-twin", 7, host.leak_row(12).ids)


@provokes(HELD, ACTION)
def shared_mac(host, vm):
    gone = host.leak_flows(host.leak_row(12))
    allow_address(host, gone, STRANGER)
    allow_address(host, vm, STRANGER)
    allow_address(host, gone, gone.mac)


@provokes(HELD, ACTION)
def shared_mac__whose_flows_an_earlier_run_removed(host, vm):
    SCENES["shared_mac"].fault(host, vm)
    host.cleanup()


@provokes(HELD, ACTION)
def shared_mac__of_a_persistent_tap(host, vm):
    leave_tap(host, vm)
    allow_address(host, vm, STRANGER)
    allow_address(host, host.resident, STRANGER)


@provokes(HELD, ACTION, on_a_tunnel)
def runs_elsewhere(host, vm):
    leave_tap(host, vm)
    host.hear_of_on_another_host(vm)


@provokes(HELD, ACTION)
def number_inherited(host, vm):
    steer(host, host.leak_row(12).mac, vm.number)


@provokes(HELD, ACTION)
def number_inherited__after_the_agent_removed_its_flows(host, vm):
    gone = host.leak_flows(host.leak_row(12))
    host.watch_rows_for(0)
    host.flows.delete(rf"{gone.mac}|reg5=0xc\b")
    host.boot(gone._replace(mac=STRANGER))


@provokes(HELD, ACTION)
def row_needed_again(host, vm):
    leave_row(host, vm)
    host.cleanup(min_row_age=0, rescue_seconds=0)
    host.devices.add(vm.name)
    host.libvirt.define(vm)


# Ports and bridges that keep their numbers.


@provokes(STALE, ACTION)
def abandoned_tap(host, vm):
    leave_tap(host, vm)


@provokes(HELD, NO_ACTION)
def maybe_arriving(host, vm):
    leave_tap(host, vm)
    return {"min_row_age": 3600}


@provokes(HELD, ACTION)
def port_without_vm(host, vm):
    leave_tap(host, vm)
    host.clock.sleep(301)
    return {"min_row_age": 3600}


@provokes(HELD, ACTION)
def port_without_vm__that_is_no_tap(host, vm):
    leave_tap(host, vm)
    host.switch.set("Interface", vm.name, type="dpdkvhostuserclient")


@provokes(HELD, ACTION)
def port_without_vm__whose_iface_id_a_live_port_has(host, vm):
    leave_tap(host, vm)
    host.switch.set_ids(vm.name, {"iface-id": "twin"})
    host.switch.set_ids(host.resident.name, {"iface-id": "twin"})


@provokes(HELD, ACTION, with_hybrid_plug)
def qvo_without_vm(host, vm):
    host.libvirt.undefine(vm)


@provokes(STALE, ACTION, with_trunk)
def orphaned_trunk(host, vm):
    leave_trunk(host, vm)


@provokes(HELD, NO_ACTION, with_trunk)
def trunk_arriving(host, vm):
    leave_trunk(host, vm)
    return {"min_row_age": 3600}


@provokes(HELD, ACTION, with_trunk)
def trunk_without_vm(host, vm):
    leave_trunk(host, vm)
    host.libvirt.is_running = False


@provokes(HELD, NO_ACTION, with_trunk)
def trunk_claimed(host, vm):
    leave_trunk(host, vm)
    host.libvirt.define(vm, "shut off")


@provokes(HELD, NO_ACTION, with_trunk)
def trunk_claimed__by_neutron(host, vm):
    leave_trunk(host, vm)
    host.neutron = [vm.in_neutron()]


@provokes(HELD, ACTION, with_trunk)
def trunk_not_wired(host, vm):
    host.switch.delete_port("tpi-" + vm.name[3:])


@provokes(HELD, ACTION, with_trunk)
def trunk_cut(host, vm):
    host.switch.delete_port("tpt-" + vm.name[3:])


def lose_trunks_bridge(host, vm):
    host.libvirt.undefine(vm)
    for prefix in ("tap", "tpt-", "tbr-"):
        host.switch.delete_port(prefix + vm.name[3:])


@provokes(STALE, ACTION, with_trunk)
def orphaned_patch_port(host, vm):
    lose_trunks_bridge(host, vm)


@provokes(HELD, ACTION, with_trunk)
def trunk_without_peer(host, vm):
    lose_trunks_bridge(host, vm)
    return {"min_row_age": 3600}


@provokes(STALE, NO_ACTION, with_qos)
def orphaned_qos(host, vm):
    host.unplug(vm)


@provokes(HELD, NO_ACTION, with_qos)
def unreferenced(host, vm):
    host.add_qos(ids={"id": "the agent's own"})


@provokes(HELD, NO_ACTION, with_qos)
def unreferenced__with_a_queue(host, vm):
    queue = host.switch.database.insert("Queue")
    host.add_qos()["queues"] = as_map({0: queue["_uuid"]})


@provokes(HELD, NO_ACTION, with_qos)
def unreferenced__for_too_short_a_time(host, vm):
    host.unplug(vm)
    return {"min_row_age": 3600}


# Live ports.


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


# Bridges.


@provokes(HELD, ACTION)
def no_flows(host, vm):
    host.flows.delete()


@provokes(HELD, ACTION)
def no_flows__on_a_provider_bridge(host, vm):
    host.switch.flows["br-ex"].delete()


@provokes(HELD, ACTION)
def shared_datapath_id(host, vm):
    host.switch.flows["br-ex"].delete()
    host.switch.set("Bridge", "br-ex", datapath_id=host.switch.row("br-int", "Bridge")["datapath_id"])


@provokes(HELD, ACTION)
def flows_missing(host, vm):
    host.flows.delete("table=60, priority=[12] ")


@provokes(HELD, ACTION)
def flows_missing__for_a_provider_network(host, vm):
    host.switch.flows["br-ex"].delete("dl_vlan=1")


@provokes(HELD, ACTION, on_a_tunnel)
def flows_missing__for_a_tunnelled_network(host, vm):
    host.switch.flows["br-tun"].delete("table=4")


@provokes(HELD, ACTION)
def flow_restore_wait(host, vm):
    host.switch.root["other_config"] = as_map({"flow-restore-wait": "true"})


@provokes(HELD, ACTION)
def patch_without_peer(host, vm):
    host.switch.delete_port("phy-br-ex")


@provokes(HELD, ACTION)
def uplink_in_error(host, vm):
    host.switch.lose_number("eth1")


@provokes(HELD, ACTION)
def uplink_down(host, vm):
    host.switch.set("Interface", "eth1", link_state="down")


@provokes(HELD, ACTION)
def uplink_gone(host, vm):
    host.flows.count_packet("dl_vlan=210")
    host.switch.delete_port("eth1")


@provokes(HELD, NO_ACTION)
def no_uplink(host, vm):
    host.switch.delete_port("eth1")


@provokes(HELD, ACTION, on_a_tunnel)
def tunnel_in_error(host, vm):
    host.switch.set("Interface", "vxlan-c0000202", ofport=-1, error="could not add network device (File exists)")


@provokes(HELD, ACTION, on_a_tunnel)
def dead_tunnel(host, vm):
    host.switch.set("Interface", "vxlan-c0000202", ofport=3)


@provokes(HELD, NO_ACTION)
def unused_tunnel_flows(host, vm):
    host.switch.delete_port("vxlan-c0000202")


@provokes(HELD, NO_ACTION, on_a_tunnel)
def old_flood_number(host, vm):
    flood = "table=22,priority=1,dl_vlan=2 actions=pop_vlan,set_field:0x4d->tun_id,output:2,output:9"
    host.agent.write(flood, bridge="br-tun")


# The agent.


@provokes(HELD, ACTION)
def agent_not_running(host, vm):
    host.agent.is_running = False


@provokes(HELD, ACTION)
def agent_not_connected(host, vm):
    host.switch.database.tables["Controller"][0]["is_connected"] = False


@provokes(HELD, ACTION)
def agent_without_rabbitmq(host, vm):
    host.agent.is_connected_to_rabbitmq = False


@provokes(HELD, NO_ACTION)
def agent_starting(host, vm):
    host.agent.restart()
    host.agent.is_connected_to_rabbitmq = False


# The operator's choices.


@provokes(HELD, NO_ACTION)
def spared(host, vm):
    leave_flows(host, vm)
    return {"spare": [vm.mac]}


@provokes(HELD, ACTION)
def kind_not_chosen(host, vm):
    leave_flows(host, vm)
    return {"kinds": ["row"]}


@provokes(HELD, ACTION)
def not_approved(host, vm):
    leave_flows(host, vm)
    return {"approved": []}
