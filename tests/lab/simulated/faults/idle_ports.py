"""Faults of ports and bridges that keep their numbers."""

from ..ovsdb import as_map
from .scene import (
    ACTION,
    HELD,
    NO_ACTION,
    STALE,
    leave_tap,
    leave_trunk,
    provokes,
    with_hybrid_plug,
    with_qos,
    with_trunk,
)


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
