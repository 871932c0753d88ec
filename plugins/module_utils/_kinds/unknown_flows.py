"""Flows that name a dead ofport but are not Neutron's, or that cannot be read or were cut off."""

from typing import Iterator

from .._findings.finding import Finding, Kind, alarms, bridge_id
from .._findings.look import INCOMPLETE_REPORT, Look
from .._model.parts import EVERY_PORT

KIND = Kind("unknown_flows")

UNKNOWN_SHAPE = alarms(
    "unknown_shape",
    "They name the dead ofport {ofport}, but Neutron writes no such flow for a VM. "
    "Find out who does, and remove them by hand.",
)
UNREADABLE = alarms("unreadable", "{count} lines of the dump cannot be read, such as: {line}. Please report this.")
CUT_DUMP = alarms(
    "cut_dump",
    "The dump of {bridge} is cut: {sign}. What is missing could not be judged. Collect all of it, for a sosreport "
    "with --all-logs, or audit the live host.",
)


def judge(look: Look) -> Iterator[Finding]:
    for ofport, flows in sorted(look.leftovers.unknown.items()):
        yield Finding(f"{KIND.name}:{ofport}", KIND, UNKNOWN_SHAPE(ofport=ofport), ofport, unknown_flows=flows)
    for bridge, sign in sorted(look.snapshot.cut_dumps.items()):
        yield Finding(bridge_id(KIND, bridge), KIND, CUT_DUMP(bridge=bridge, sign=sign), concerns_all=True)
    lines = look.leftovers.unreadable
    if lines:
        yield Finding(f"{KIND.name}:unreadable", KIND, UNREADABLE(count=len(lines), line=ascii(lines[0][:200])))
    if EVERY_PORT in look.snapshot.unseen:  # It stands in for what a cut list of ports may hide.
        yield Finding(f"{KIND.name}:incomplete", KIND, INCOMPLETE_REPORT(part="list of ports"), concerns_all=True)
