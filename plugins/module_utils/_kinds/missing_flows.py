"""A default flow, or a flow of a network or a tunnel, that the agent wrote and that is gone or wrong.

A failed trace decides. The rules here put its cause into words, and stand in for it where nothing can be traced.
"""

import functools
from collections import defaultdict
from typing import AbstractSet, Dict, Iterator, List, NamedTuple, Sequence

from .._base.text import listed
from .._findings import cures
from .._findings.finding import Finding, Kind, alarms, bridge_id, traced
from .._findings.look import Look
from .._model import tables as t
from .._model.flow import Flow, jumps
from .._model.parts import AGENT, DUMP_END, EVERY_PORT, WHOLE_FLOWS
from .._model.snapshot import Row
from .._model.topology import PROVIDER_TYPES, TRUNK_BRIDGE, Link, Topology
from .._paths.blame import SHARED
from .._paths.faults import ASTRAY
from .._paths.segments import can_be_crossed

KIND = Kind(
    "missing_flows",
    transient=True,
    needs=[AGENT, WHOLE_FLOWS, DUMP_END, EVERY_PORT],
    checks="default and per-network flows",
)

FLOWS_MISSING = alarms(
    "flows_missing", "{bridge} lacks {what}. Only the agent may write these: restart the agent.", cures.RESTART_AGENT
)

# Tables whose default flow passes a packet on. In the others it drops, and so does a table without one.
_INTEGRATION_DEFAULTS = {
    *(t.LOCAL_SWITCHING, t.LOCAL_EGRESS, t.LOCAL_IP, t.PACKET_RATE_LIMIT, t.BANDWIDTH_RATE_LIMIT),
    *(t.TRANSIENT, t.LOCAL_MAC_DIRECT, t.TRANSIENT_EGRESS, t.ACCEPTED_EGRESS_TRAFFIC, t.ACCEPTED_EGRESS_TRAFFIC_NORMAL),
}
_PROVIDER_DEFAULTS = {t.LOCAL_SWITCHING, t.DVR_PROCESS_PHYSICAL, t.DVR_NOT_LEARN_PHYSICAL}
_TUNNEL_DEFAULTS = {t.DVR_PROCESS, t.DVR_NOT_LEARN, t.LEARN_FROM_TUN, t.UCAST_TO_TUN, t.ARP_RESPONDER}


class Lack(NamedTuple):
    bridge: str
    what: str
    hurts: Sequence[Row]


def _defaults(flows: Sequence[Flow], tables: AbstractSet[int], entered: AbstractSet[int] = frozenset()) -> List[str]:
    """Releases differ in their tables, so only one that packets are sent to must have its default."""
    lacking = (tables & {t.LOCAL_SWITCHING, *entered, *jumps(flows)}) - {flow.table for flow in flows if not flow.match}
    return [f"the default flow of table {table}" for table in sorted(lacking)]


def _on_integration_bridge(look: Look) -> Iterator[Lack]:
    bridge, flows, topology = look.snapshot.bridge, look.snapshot.flows.others, look.topology
    # The flows that lead to ACCEPTED_EGRESS_TRAFFIC are each port's own, and are not parsed.
    entered = {t.ACCEPTED_EGRESS_TRAFFIC} if any(flow.table == t.DROPPED_TRAFFIC for flow in flows) else set()
    yield from (Lack(bridge, what, topology.ports) for what in _defaults(flows, _INTEGRATION_DEFAULTS, entered))
    dropped = {flow.in_port for flow in flows if flow[:2] == (t.LOCAL_SWITCHING, 2) and "," not in flow.match}
    for link in (link for link in topology.links if link.bridge and not link.is_tunnel and topology.behind(link)):
        if link.near and link.near.is_live and link.near.ofport not in dropped:
            yield Lack(bridge, f"the flow in table 0 that drops unknown VLANs from {link.near.name}", [])
    providers = [link for link in topology.links if link.bridge and not link.is_tunnel]
    entering = {tag for link in providers for tag in topology.tags_in(link)}
    for network in topology.networks.values():
        link_of, kind = network.link, network.config.get("network_type")
        is_provider = link_of in providers if link_of else kind in PROVIDER_TYPES
        if providers and is_provider and network.tag not in entering:
            yield Lack(bridge, f"the flow in table 0 that lets in {network.name}", network.ports)


def _on_provider_bridge(topology: Topology, link: Link) -> Iterator[Lack]:
    leaving = topology.tags_out(link)
    for what in _defaults(topology.flows_on(link), _PROVIDER_DEFAULTS):
        yield Lack(link.bridge, what, topology.behind(link))
    for network in topology.networks.values():
        if network.link is link and network.tag not in leaving:
            yield Lack(link.bridge, f"the flow that lets out {network.name}", network.ports)


def _with_remote_ports(flows: Sequence[Flow], tunnels: AbstractSet[int]) -> AbstractSet[int]:
    """Under l2population, a learned flow can outlast the network's last remote port."""
    unicast = [flow for flow in flows if flow.table == t.UCAST_TO_TUN and not tunnels.isdisjoint(flow.outputs)]
    return {flow.vlan or 0 for flow in [flow for flow in unicast if not flow.is_learned] or unicast}


def _on_tunnel_bridge(topology: Topology, link: Link) -> Iterator[Lack]:
    flows, bridge, behind = topology.flows_on(link), link.bridge, topology.behind(link)
    yield from (Lack(bridge, what, behind) for what in _defaults(flows, _TUNNEL_DEFAULTS))
    reached = jumps(flow for flow in flows if flow.table == t.PATCH_LV_TO_TUN)
    for table in sorted({t.UCAST_TO_TUN, t.FLOOD_TO_TUN} - reached):
        yield Lack(bridge, f"the flow from table {t.PATCH_LV_TO_TUN} to table {table}", behind)
    tunnels = [row for row in topology.uplinks(link) if row.is_live and "remote_ip" in row.options]
    heard = {flow.in_port for flow in flows if flow.table == t.LOCAL_SWITCHING}
    used = {number for flow in flows if flow.table == t.UCAST_TO_TUN for number in flow.outputs}
    for row in [*filter(None, [link.far]), *(row for row in tunnels if row.ofport in used)]:
        if row.is_live and row.ofport not in heard:
            yield Lack(bridge, f"the flow in table 0 for what comes from {row.name}", behind)
    entering, flooded = topology.tags_in(link), topology.tags_out(link)
    shared = _with_remote_ports(flows, {row.ofport or 0 for row in tunnels})
    for network in (network for network in topology.networks.values() if network.link is link or network.tag in shared):
        if network.tag not in entering:
            yield Lack(bridge, f"the flow that lets in {network.name}", network.ports)
        if network.tag in shared and network.tag not in flooded:
            yield Lack(bridge, f"the flow in table {t.FLOOD_TO_TUN} that floods {network.name}", network.ports)


def judge(look: Look) -> Iterator[Finding]:
    lacks = list(_on_integration_bridge(look))
    for link in filter(look.topology.flows_on, look.topology.links):
        lacks += (_on_tunnel_bridge if link.is_tunnel else _on_provider_bridge)(look.topology, link)
    by_bridge: Dict[str, List[Lack]] = defaultdict(list)
    for lack in lacks:
        by_bridge[lack.bridge].append(lack)

    @functools.lru_cache(maxsize=None)  # One lost flow fails the traces of every port.
    def finding(bridge: str) -> Finding:
        what = listed(lack.what for lack in by_bridge[bridge]) or "a flow, or has a wrong one"
        hurts = {row.name: row for lack in by_bridge[bridge] for row in lack.hurts}
        return Finding(
            bridge_id(KIND, bridge), KIND, FLOWS_MISSING(bridge=bridge, what=what), hurts=list(hurts.values())
        )

    crossed = {link.bridge for link in look.topology.links if can_be_crossed(look.snapshot, link)}
    covered = {look.snapshot.bridge, *crossed} if look.paths.has_ports else set()
    yield from map(finding, [bridge for bridge in by_bridge if bridge not in covered])
    for failure in (each for each in look.paths.failures if each.owner == SHARED and each.fault.sort != ASTRAY):
        on_a_trunk = failure.hop.bridge.startswith(TRUNK_BRIDGE)
        if not on_a_trunk or failure.hop.is_switched:
            yield traced(finding(failure.hop.bridge), failure)
