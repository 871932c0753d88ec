"""A trunk's patch port whose peer is gone. It is never removed: it looks the same while a VM is being plugged."""

from typing import Iterator

from .._core.finding import Finding, Kind, about_row, alarms
from .._core.look import Look

KIND = Kind("trunk_port", passing=True)

TRUNK_WITHOUT_PEER = alarms(
    "trunk_without_peer",
    "Its peer {peer} is gone. If the trunk's VM has left this host, delete it with ovs-vsctl del-port.",
)


def judge(look: Look) -> Iterator[Finding]:
    names = {row.name for row in look.snapshot.every_row}
    for row in look.snapshot.rows:
        if row.type == "patch" and row.name.startswith(("tpi-", "spi-")) and row.peer not in names:
            yield about_row(KIND, row, TRUNK_WITHOUT_PEER(peer=row.peer))
