"""A provider bridge whose way to the physical network is in error, down or missing."""

from typing import Iterator, Optional

from .._findings import cures
from .._findings.finding import Finding, Kind, Step, about_row, alarms, bridge_id, waits
from .._findings.look import Look
from .._model.parts import PEERS
from .._model.snapshot import Row
from .._model.topology import Link

KIND = Kind("uplink", transient=True, step=Step.UPLINK)

_ADD_CARD = cures.ovs("ovs-vsctl -- add-port {bridge} CARD")
UPLINK_IN_ERROR = alarms(
    "uplink_in_error",
    "The uplink {name} of {bridge} is in error: {error}. If the card has another name now, put that in its place.",
    cures.ovs("ovs-vsctl -- del-port {name} -- add-port {bridge} CARD"),
)
UPLINK_DOWN = alarms(
    "uplink_down",
    "The uplink {name} of {bridge} is down. Set it up, or check its cable.",
    cures.on_host("ip link set dev {name} up"),
)
UPLINK_GONE = alarms(
    "uplink_gone", "{bridge} has no uplink, though traffic once came in by one. Add the network card again.", _ADD_CARD
)
NO_UPLINK = waits(
    "no_uplink", "{bridge} has no uplink, so its networks end at this host. That may be on purpose.", _ADD_CARD
)


def _error(look: Look, row: Row) -> Optional[str]:
    if row.ofport == -1:
        return row.error or "no error given"
    has_peer = any(other.name == row.peer for other in look.snapshot.every_row)
    if row.type == "patch" and PEERS not in look.unseen and not has_peer:
        return f"its peer {row.peer} is gone"
    return "its device is gone" if look.lacks_device(row) else None


def _of_bare_bridge(look: Look, link: Link) -> Iterator[Finding]:
    topology = look.topology
    is_routed = any(row.type == "internal" and row.link_state == "up" for row in topology.rows_on[link.bridge])
    if topology.behind(link) and topology.flows_on(link) and link.near and not is_routed:
        had_one = any(flow.packets for flow in topology.entries if flow.in_port == link.near.ofport)
        why = (UPLINK_GONE if had_one else NO_UPLINK)(bridge=link.bridge)
        yield Finding(bridge_id(KIND, link.bridge), KIND, why, hurts=topology.behind(link))


def judge(look: Look) -> Iterator[Finding]:
    for link in () if look.snapshot.is_ovn else look.topology.links:
        if link.is_tunnel or not link.bridge:
            continue
        rows, behind = look.topology.uplinks(link), look.topology.behind(link)
        errors = [_error(look, row) for row in rows]
        is_whole = link.bridge not in look.snapshot.partial_bridges
        is_cut = is_whole and all(error or row.link_state == "down" for row, error in zip(rows, errors))
        for row, error in zip(rows, errors):
            if error or (is_cut and behind):
                why = (UPLINK_IN_ERROR if error else UPLINK_DOWN)(name=row.name, bridge=link.bridge, error=error)
                yield about_row(KIND, row, why)._replace(hurts=behind if is_cut else [])
        if is_whole and not rows:
            yield from _of_bare_bridge(look, link)
