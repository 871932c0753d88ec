"""An Interface row at ofport -1, also on an OVN host."""

from typing import Dict, Iterator, Optional

from .._core.finding import Finding, Kind, Remedy, Why, about_row, alarms, removes, waits
from .._core.look import NO, NUMBER_INHERITED, YES, Look, objection
from .._core.memory import Sighting
from .._core.snapshot import Row

KIND = Kind("row", removable=True, is_dead_row=True)

ORPHANED_ROW = removes("orphaned_row", "It has had no device and no domain for {age} s. A clean-up removes the row.")
TOO_YOUNG = waits(
    "too_young", "First seen orphaned {age} s ago, and a VM may be arriving. It is stale after min_row_age, {limit} s."
)
AGE_UNKNOWN = alarms("age_unknown", "No domain owns it, but one look cannot show for how long. Audit the live host.")
SKIP_CLEANUP = waits("skip_cleanup", "The row has the key skip_cleanup. Remove the key to have it judged.")
NOT_VM_PORT = alarms("not_vm_port", "It has no ofport and is not a VM's port ({error}). Mend or delete it by hand.")
OTHER_ERROR = alarms("other_error", "It failed for another cause than a missing device ({error}). See the OVS log.")
SHARED_IFACE_ID = alarms(
    "shared_iface_id",
    "{other} is live with the same iface-id, and deleting this row could unbind it. "
    "Delete it by hand when that VM can take a pause.",
)


def _not_ours_to_judge(row: Row, live_by_port_id: Dict[str, Row]) -> Optional[Why]:
    if "skip_cleanup" in row.external_ids:
        return SKIP_CLEANUP()
    if not row.is_vm_port:
        return NOT_VM_PORT(error=row.error or "no error given")
    if "No such device" not in row.error:
        return OTHER_ERROR(error=row.error or "no error given")
    if row.port_id in live_by_port_id:
        return SHARED_IFACE_ID(other=live_by_port_id[row.port_id].name)
    return None


def _by_the_witnesses(look: Look, row: Row) -> Finding:
    answers, sightings = look.answers(row), look.memory.sightings
    said, why = {answer.says for answer in answers}, objection(answers)
    if why and (YES in said or sightings is None):
        return about_row(KIND, row, why)
    if sightings is None:
        return about_row(KIND, row, AGE_UNKNOWN())
    sighting = sightings.get(row.uuid, Sighting(look.snapshot.taken_at, 0))
    if why:  # While no witness can tell, an earlier sighting is kept, but no new one is made.
        return about_row(KIND, row, why)._replace(sighting=sighting if NO in said else sightings.get(row.uuid))
    age, limit = int(sighting.age), look.settings.min_row_age
    proof = next((answer.why for answer in answers if answer.why), None)
    why = proof or (TOO_YOUNG(age=age, limit=limit) if age < limit else ORPHANED_ROW(age=age))
    return about_row(KIND, row, why)._replace(sighting=sighting, ripening=why.reason is TOO_YOUNG)


def _former_ofports(look: Look) -> Dict[str, int]:
    """By MAC, the number that the agent may remember for it."""
    return {
        **look.memory.former_ofports,
        **{mac: port.ofport for port in look.leftovers.dead_ports for mac in port.macs},
        **{stranger.mac: stranger.heir.ofport for stranger in look.leftovers.strangers},
    }


def judge(look: Look) -> Iterator[Finding]:
    dead = sorted((row for row in look.snapshot.rows if row.ofport == -1), key=lambda row: row.name)
    # A row that the switch has not handled yet may be live in a moment.
    live_by_port_id = {row.port_id: row for row in look.snapshot.every_row if row.ofport != -1} if dead else {}
    former = _former_ofports(look) if dead else {}
    for row in dead:
        why = _not_ours_to_judge(row, live_by_port_id)
        finding = about_row(KIND, row, why) if why else _by_the_witnesses(look, row)
        remembered = look.memory.of_findings.get(finding.id)
        number = former.get(row.mac) or (remembered if isinstance(remembered, int) else None)
        heir = look.wiring.live_ports.get(number or 0)
        if heir:
            finding = finding.held(NUMBER_INHERITED(heir=heir.row.name, name=row.name))
        yield finding._replace(remedy=Remedy(remove_row=row, unless_taken=number), remember=number)
