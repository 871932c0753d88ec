"""An interface of a running VM that is in no bridge, as after neutron-ovs-cleanup."""

from typing import Iterator

from .._findings import cures
from .._findings.finding import Finding, Kind, Step, Why, alarms, flows_id
from .._findings.look import Look
from .._model.devices import representors
from .._model.domain import Domain, Interface
from .._model.parts import DOMAINS, EVERY_ROW

KIND = Kind(
    "unplugged", transient=True, step=Step.ROW, needs=[DOMAINS, EVERY_ROW], checks="whether ports and running VMs match"
)

_CAUSE = "{domain} is running, but {name} is in no bridge. "
TAP_UNPLUGGED = alarms(
    "tap_unplugged",
    _CAUSE + "Plug it again with ovs-vsctl add-port, or hard-reboot the VM; a trunk's parent needs the reboot.",
    # On VLAN 4095, it carries nothing until the agent has wired it.
    cures.ovs(
        "ovs-vsctl -- add-port {bridge} {name} tag=4095 -- set Interface {name} external_ids:iface-id={port_id} "
        "external_ids:attached-mac={mac} external_ids:vm-uuid={instance} external_ids:iface-status=active"
    ),
)
VM_UNPLUGGED = alarms("vm_unplugged", _CAUSE + "Hard-reboot the VM, so that Nova plugs it again.", cures.HARD_REBOOT)


def _why(look: Look, domain: Domain, interface: Interface) -> Why:
    name, port = interface.row_name, look.neutron_port(domain.row_for(interface))
    port_id = interface.port_id or (port.id if port else "")
    if port_id and look.has_device(name) and all(row.port_id != port_id for row in look.snapshot.every_row):
        bridge, mac = look.snapshot.bridge, interface.mac
        return TAP_UNPLUGGED(domain=domain.name, name=name, bridge=bridge, port_id=port_id, mac=mac)
    return VM_UNPLUGGED(domain=domain.name, name=name)


def judge(look: Look) -> Iterator[Finding]:
    rows = {row.name for row in look.snapshot.every_row}
    # With hardware offload the domain has a virtual function, as with SR-IOV, and the switch has its representor.
    plugged = {row.mac for row in look.snapshot.every_row}  # Under DPDK, the row has a name of its own.
    unused = (each for each in representors(look.devices).items() if each[0] not in plugged)
    offloaded = {mac: name for mac, name in unused if not look.devices[name].master}
    for domain in look.domains or ():
        for own in domain.interfaces if domain.running else ():
            interface = own._replace(row_name=own.row_name or offloaded.get(own.mac, ""))
            if interface.row_name and interface.row_name not in rows:
                row, mac, why = domain.row_for(interface), interface.mac, _why(look, domain, interface)
                yield Finding(flows_id(KIND, None, {mac}), KIND, why, macs=(mac,), row=row, hurts=[row])
