"""An Interface row at ofport -1, also on an OVN host."""

from collections import defaultdict
from typing import Dict, Iterator, List, Optional, Set, Tuple

from .._findings import cures
from .._findings.finding import Extras, Finding, Kind, Remedy, Step, Why, about_row, alarms, removes
from .._findings.look import NUMBER_INHERITED, Look
from .._findings.orphans import AGE_UNKNOWN, SKIP_CLEANUP, by_the_witnesses
from .._model.snapshot import Row
from . import qos

KIND = Kind("row", removable=True, is_dead_row=True, step=Step.DEVICE, takes_qos=qos.KIND.name)

ORPHANED_ROW = removes("orphaned_row", "It has had no device and no domain for {age} s. A clean-up removes the row.")
NOT_VM_PORT = alarms("not_vm_port", "It has no ofport and is not a VM's port ({error}). Mend or delete it by hand.")
OTHER_ERROR = alarms("other_error", "It failed for another cause than a missing device ({error}). See the OVS log.")
SHARED_IFACE_ID = alarms(
    "shared_iface_id",
    "{other} is live with the same iface-id, and deleting this row could unbind it. "
    "Delete it by hand when that VM can take a pause.",
    cures.DELETE_PORT,
)


def _not_ours_to_judge(row: Row, live_by_port_id: Dict[str, Row]) -> Optional[Why]:
    if "skip_cleanup" in row.external_ids:
        return SKIP_CLEANUP()
    if not row.is_vm_port:
        return NOT_VM_PORT(error=row.error or "no error given")
    if "No such device" not in row.error:
        return OTHER_ERROR(error=row.error or "no error given")
    if row.port_id and row.port_id in live_by_port_id:
        return SHARED_IFACE_ID(other=live_by_port_id[row.port_id].name)
    return None


def _former_ofports(look: Look) -> Dict[str, int]:
    """By MAC, the number that the agent may remember for it."""
    return {
        **look.memory.former_ofports,
        **{mac: port.ofport for port in look.leftovers.dead_ports for mac in port.macs},
        **{stranger.mac: stranger.heir.ofport for stranger in look.leftovers.strangers},
    }


def _unnoticed_macs(look: Look) -> Dict[str, Set[str]]:
    """By MAC, all that its dead port sent from. The agent deletes those flows once it sees the row at -1."""
    found: Dict[str, Set[str]] = defaultdict(set)
    for port in look.leftovers.dead_ports:
        macs = look.wiring.sent_from.get(port.ofport, set())
        for mac in macs:
            found[mac] |= macs
    return found


def _recalled(remembered: object) -> Tuple[Optional[int], List[str]]:
    """A number, or a list of that number and MACs."""
    number, *macs = remembered if remembered and isinstance(remembered, list) else [remembered]
    return number if isinstance(number, int) else None, [str(mac) for mac in macs]


def judge(look: Look) -> Iterator[Finding]:
    dead = sorted((row for row in look.snapshot.rows if row.ofport == -1), key=lambda row: row.name)
    # A row that the switch has not handled yet may be live in a moment.
    live_by_port_id = {row.port_id: row for row in look.snapshot.every_row if row.ofport != -1} if dead else {}
    former, unnoticed = (_former_ofports(look), _unnoticed_macs(look)) if dead else ({}, {})
    for row in dead:
        why = _not_ours_to_judge(row, live_by_port_id)
        finding = about_row(KIND, row, why or AGE_UNKNOWN())
        finding = finding if why else by_the_witnesses(look, finding, [row], lambda age: ORPHANED_ROW(age=age))
        number, macs = _recalled(look.memory.of_findings.get(finding.id))
        number, macs = former.get(row.mac) or number, sorted({*macs, *unnoticed.get(row.mac, ())})
        heir = look.wiring.live_ports.get(number or 0)
        if heir:
            finding = finding.held(NUMBER_INHERITED(other=heir.row.name, name=row.name))
        hurts = [row] if finding.needs_action and look.running_domain(row) else []
        remedy = Remedy(remove_row=row, remove_extras=Extras(qos=row.os_vif_qos), unless_taken=number, former_macs=macs)
        yield finding._replace(remedy=remedy, remember=[number, *macs] if macs else number, hurts=hurts)
