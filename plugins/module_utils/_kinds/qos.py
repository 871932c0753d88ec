"""A QoS or Queue row that nothing uses. It is never removed: it looks the same while a VM is being plugged."""

from typing import Iterator

from .._core.finding import Finding, Kind, waits
from .._core.look import Look

KIND = Kind("qos", passing=True)

UNREFERENCED = waits(
    "unreferenced", "Nothing refers to it, so it shapes no traffic. To tidy: ovs-vsctl destroy {table} {uuid}"
)


def judge(look: Look) -> Iterator[Finding]:
    for loose in look.snapshot.loose_qos:
        yield Finding(f"{KIND.name}:{loose.uuid}", KIND, UNREFERENCED(table=loose.table, uuid=loose.uuid))
