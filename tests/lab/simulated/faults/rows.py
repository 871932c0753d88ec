"""Faults of rows."""

from ..ovsdb import NOTHING, as_map
from .scene import (
    ACTION,
    HELD,
    NO_ACTION,
    SCENES,
    STALE,
    STRANGER,
    allow_address,
    leave_row,
    leave_tap,
    on_a_tunnel,
    provokes,
    steer,
    with_neutron,
)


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
