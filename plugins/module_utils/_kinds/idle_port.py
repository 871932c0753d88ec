"""A port that keeps its number though no VM is behind it: a persistent tap, a vhost-user socket or a dead veth."""

from typing import Iterator, Optional

from .._findings import cures
from .._findings.finding import Extras, Finding, Kind, Remedy, Step, about_row, alarms, removes, waits
from .._findings.look import CANNOT_TELL, Look
from .._findings.orphans import abandoned
from .._model.parts import NEUTRON
from .._model.snapshot import Row
from . import qos

KIND = Kind("idle_port", removable=True, transient=True, step=Step.DEVICE, uses=[NEUTRON], takes_qos=qos.KIND.name)

PORT_WITHOUT_VM = alarms(
    "port_without_vm",
    "{name} keeps ofport {ofport} and its flows, but {sign}, and no domain is known to have it. "
    "It captures its MAC if the VM runs elsewhere. Delete the port.",
    cures.DELETE_PORT,
)
MAYBE_ARRIVING = waits("maybe_arriving", "No domain has {name} yet and {sign}. A VM may be arriving.")
ABANDONED_TAP = removes(
    "abandoned_tap",
    "Nothing holds the tap {name} open, and no VM claims it. A clean-up removes its row if kinds names idle_port.",
    cures.CLEAN_UP_KIND,
)

_CLOSED_TAP = "nothing holds its tap open"


def _sign(look: Look, row: Row) -> Optional[str]:
    if look.lacks_device(row):
        return "its device is gone"
    if row.serves_a_container or not (row.instance_id or row.name.startswith("vhu")) or row.name.startswith("qvo"):
        return None
    if look.running_domain(row):
        return None
    disowned = not look.domain_of(row) and look.is_disowned(row)
    libvirt_knows = any(answer.says != CANNOT_TELL for answer in look.owners(row))
    if row.is_closed and (disowned or libvirt_knows):
        return _CLOSED_TAP if row.is_vm_port else "its link is down"
    # A SmartNIC's representor is always up, and its host has no libvirt. An open tap or socket is some QEMU's.
    if disowned and (libvirt_knows or not row.name.startswith(("tap", "vhu"))):
        return "Neutron has no such port on this host"
    return None


def judge(look: Look) -> Iterator[Finding]:
    for row in look.topology.ports:
        sign = _sign(look, row)
        if sign:
            finding = about_row(KIND, row, PORT_WITHOUT_VM(name=row.name, ofport=row.ofport, sign=sign))
            has_twin = any(other.port_id == row.port_id and other is not row for other in look.topology.ports)
            if sign == _CLOSED_TAP and not has_twin:
                finding = finding._replace(remedy=Remedy(remove_row=row, remove_extras=Extras(qos=row.os_vif_qos)))
            arriving = MAYBE_ARRIVING(name=row.name, sign=sign)
            finding = abandoned(look, finding, [row], ABANDONED_TAP(name=row.name), arriving)
            hurts = [row] if look.running_domain(row) else []
            yield finding._replace(hurts=hurts, captures=look.wiring.by_ofport.get(row.ofport or 0, ()))
