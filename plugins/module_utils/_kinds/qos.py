"""A QoS or Queue row that nothing uses. Only os-vif's are removed: the agent's own may be shared or wanted again."""

from typing import Iterator

from .._findings import cures
from .._findings.finding import Extras, Finding, Kind, Remedy, removes, waits
from .._findings.look import Look
from .._findings.orphans import sighting_of
from .._model.parts import QOS_ROWS

KIND = Kind("qos", removable=True, transient=True, needs=[QOS_ROWS], checks="unused QoS rows")

UNREFERENCED = waits(
    "unreferenced", "Nothing refers to it, so it shapes no traffic. To tidy: ovs-vsctl destroy {table} {uuid}"
)
ORPHANED_QOS = removes(
    "orphaned_qos",
    "os-vif made this QoS row for a port that is gone. A clean-up removes it if kinds names qos.",
    cures.CLEAN_UP_KIND,
)._replace(needs_action=False)


def judge(look: Look) -> Iterator[Finding]:
    for loose in look.snapshot.loose_qos:
        finding = Finding(f"{KIND.name}:{loose.uuid}", KIND, UNREFERENCED(table=loose.table, uuid=loose.uuid))
        sighting = sighting_of(look, finding) if loose.is_os_vifs else None
        if sighting:  # os-vif makes the row a moment before the port that refers to it.
            is_old_enough = sighting.age >= look.settings.min_row_age
            finding = finding._replace(
                why=ORPHANED_QOS() if is_old_enough else finding.why,
                sighting=sighting,
                only_too_young=not is_old_enough,
                remedy=Remedy(remove_extras=Extras(qos=loose.uuid)),
            )
        yield finding
