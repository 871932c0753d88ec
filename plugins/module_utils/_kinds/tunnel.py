"""A tunnel port in error, and flows of the tunnel bridge that send to a number which no port has."""

from typing import AbstractSet, Iterator, Optional, Sequence

from .._base.text import listed
from .._findings import cures
from .._findings.finding import Finding, Kind, Step, about_row, alarms, bridge_id, waits
from .._findings.look import Look
from .._model.flow import Flow
from .._model.shapes import UNICAST_MAC
from .._model.tables import FLOOD_TO_TUN, LOCAL_SWITCHING
from .._model.topology import Link

KIND = Kind("tunnel", transient=True, step=Step.UPLINK)

TUNNEL_IN_ERROR = alarms(
    "tunnel_in_error",
    "The tunnel {name} to {remote} on {bridge} is in error: {error}. Mend that, then restart the agent.",
    cures.RESTART_AGENT,
)
DEAD_TUNNEL = alarms(
    "dead_tunnel",
    "{bridge} sends to ofport {numbers}, which no tunnel has. That cuts off {what}. A flood flow serves other tunnels "
    "too, so nothing is removed: restart the agent.",
    cures.RESTART_AGENT,
)
UNUSED_TUNNEL_FLOWS = waits(
    "unused_tunnel_flows",
    "{bridge} sends to ofport {numbers}, which no tunnel has, but only for networks that have no port here. "
    "They go when the agent restarts.",
    cures.RESTART_AGENT,
)
OLD_FLOOD_NUMBER = waits(
    "old_flood_number",
    "{bridge} also floods to ofport {numbers}, which no tunnel has. The agent copied that number from its flows when "
    "it restarted, and takes it for no host's. Nothing to do.",
)


def _only_repeats_old_numbers(flood: Flow, flows: Sequence[Flow], live: AbstractSet[Optional[int]]) -> bool:
    """Current agents keep a flood's numbers over a restart, but let packets in only from the tunnels that they know."""
    if flood.table != FLOOD_TO_TUN or live.isdisjoint(flood.outputs):
        return False
    known = {flow.in_port for flow in flows if flow.table == LOCAL_SWITCHING and flow.cookie == flood.cookie}
    return known.intersection(flood.outputs) == live & set(flood.outputs)


def _of_flows(look: Look, link: Link) -> Iterator[Finding]:
    topology = look.topology
    live = {row.ofport for row in topology.rows_on[link.bridge]}
    # A learned flow expires by itself.
    dead = [flow for flow in topology.flows_on(link) if not flow.is_learned and not live.issuperset(flow.outputs)]
    if dead:
        lost = [flow for flow in dead if not _only_repeats_old_numbers(flow, topology.flows_on(link), live)]
        used = [flow for flow in lost if flow.vlan is None or flow.vlan in topology.networks]
        numbers = listed(map(str, sorted({number for flow in used or lost or dead for number in flow.outputs} - live)))
        macs = sorted(set(filter(UNICAST_MAC.fullmatch, (flow.fields.get("dl_dst", "") for flow in used))))
        what = listed(macs) or "the hosts that were behind it"
        reason = DEAD_TUNNEL if used else UNUSED_TUNNEL_FLOWS if lost else OLD_FLOOD_NUMBER
        why = reason(bridge=link.bridge, numbers=numbers, what=what)
        tags = {flow.vlan for flow in used}
        hurts = topology.behind(link) if None in tags else topology.ports_on(tags)
        yield Finding(bridge_id(KIND, link.bridge), KIND, why, macs=tuple(macs), hurts=hurts)


def judge(look: Look) -> Iterator[Finding]:
    for link in () if look.snapshot.is_ovn else look.topology.links:
        if link.is_tunnel and link.bridge:
            for row in (row for row in look.topology.uplinks(link) if row.ofport == -1):
                remote, error = row.options.get("remote_ip", "an unknown host"), row.error or "no error given"
                why = TUNNEL_IN_ERROR(name=row.name, remote=remote, bridge=link.bridge, error=error)
                yield about_row(KIND, row, why)._replace(hurts=look.topology.behind(link))
            if link.bridge not in look.snapshot.partial_bridges:
                yield from _of_flows(look, link)
