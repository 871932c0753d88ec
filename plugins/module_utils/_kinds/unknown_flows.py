"""Flows that name a dead ofport but are not Neutron's, or that cannot be read."""

from typing import Iterator

from .._core.finding import Finding, Kind, alarms
from .._core.look import Look

KIND = Kind("unknown_flows")

UNKNOWN_SHAPE = alarms(
    "unknown_shape",
    "They name the dead ofport {ofport}, but Neutron writes no such flow for a VM. "
    "Find out who does, and remove them by hand.",
)
UNREADABLE = alarms("unreadable", "{count} lines of the dump cannot be read, such as: {line}. Please report this.")


def judge(look: Look) -> Iterator[Finding]:
    for ofport, flows in sorted(look.leftovers.unknown.items()):
        yield Finding(f"{KIND.name}:{ofport}", KIND, UNKNOWN_SHAPE(ofport=ofport), ofport, unknown_flows=flows)
    lines = look.wiring.unreadable
    if lines:
        yield Finding(f"{KIND.name}:unreadable", KIND, UNREADABLE(count=len(lines), line=ascii(lines[0][:200])))
