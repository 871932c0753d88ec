"""Compares the live ports before and after a change.

It reads which port a flow names from the flow's text. It never asks the table of shapes, which may be what is wrong.
"""

import re
from collections import defaultdict
from typing import AbstractSet, Dict, Iterator, List, NamedTuple, Optional, Pattern, Sequence, Set

from .._findings.finding import Finding
from .._model import tables
from .._model.flow import Flow, FlowKey
from .._model.snapshot import ROUTER_PORT_PREFIXES, Row, Snapshot
from .._results.changes import HarmedPort, Proof

UNCHANGED, PROVEN, UNPROVEN, HARMED = "unchanged", "proven", "unproven", "harmed"

_FROM = re.compile(r"(?<![a-z])(?:in_port=([0-9]+)|reg5=(0x[0-9a-f]+))\b(?!/)")
_TO = re.compile(r"output:([0-9]+)\b|:(0x[0-9a-f]+)->(?:reg5\b|NXM_NX_REG5\[\])")
_MAC = re.compile(r"dl_(?:src|dst)=([0-9a-f:]{17})(?!/)")
_VLAN = re.compile(r"(?:dl_vlan|reg6)=(0x[0-9a-f]+|[0-9]+)")
# The agent's own wiring of a port. Routers and extensions add and delete other flows without wiring it anew.
_WIRING_TABLES = {
    *(tables.ARP_SPOOF, tables.MAC_SPOOF, tables.LOCAL_MAC_DIRECT, tables.TRANSIENT_EGRESS),
    *(tables.BASE_EGRESS, tables.RULES_EGRESS, tables.ACCEPT_OR_INGRESS, tables.BASE_INGRESS, tables.RULES_INGRESS),
    tables.ACCEPTED_EGRESS_TRAFFIC_NORMAL,
}
_WIRING_PRIORITIES = {tables.LOCAL_SWITCHING: (9, 10), tables.TRANSIENT: (9, 90, 100)}  # In tables that others share.
# FWaaS's, and those that local IPs learn and let expire.
_NOT_WIRING = {(tables.ACCEPT_OR_INGRESS, 105), (tables.ACCEPTED_EGRESS_TRAFFIC_NORMAL, 20)}
_TICK = 0.005  # Ages are printed in milliseconds.


class Change(NamedTuple):
    """What one step did to the switch."""

    removed: Sequence[Flow] = ()
    added: Sequence[Flow] = ()
    restored_rows: AbstractSet[str] = frozenset()
    rewired: AbstractSet[str] = frozenset()
    ended_at: float = 0.0  # By the monotonic clock.

    @property
    def only_deleted_flows(self) -> bool:
        """The agent does not notice that, so nothing that it does next is an answer to it."""
        return bool(self.removed) and not (self.added or self.restored_rows or self.rewired)


class Harm(NamedTuple):
    row: Optional[Row]  # None where every port is concerned.
    what: str
    removed_by_us: bool = False

    @property
    def name(self) -> str:
        return self.row.name if self.row else "every port"


class Outcome:
    """What a run has done so far. It stays true if the run fails."""

    def __init__(self) -> None:
        self.state = UNCHANGED
        self.removed: List[Finding] = []
        self.unconfirmed: List[Finding] = []  # Their delete was sent, and got no answer.
        self.put_back: List[str] = []  # Ids of what this run or an earlier one had removed.
        self.rewired: List[str] = []
        self.harms: List[Harm] = []
        self.notes: List[str] = []

    @property
    def proof(self) -> Proof:
        harmed = [HarmedPort(harm.row.name if harm.row else None, harm.what) for harm in self.harms]
        return Proof(self.state, harmed, self.rewired, stop_run=self.state in (HARMED, UNPROVEN))

    def confirm(self, still_there: AbstractSet[str]) -> None:
        """A later look shows what became of the deletes that got no answer."""
        self.removed += [finding for finding in self.unconfirmed if finding.id not in still_there]
        self.unconfirmed = []


def _numbers(pattern: Pattern[str], text: str) -> Set[int]:
    return {int(decimal) if decimal else int(hexadecimal, 16) for decimal, hexadecimal in pattern.findall(text)}


def _is_wiring(flow: Flow) -> bool:
    if flow.table in _WIRING_TABLES:
        return (flow.table, flow.priority) not in _NOT_WIRING
    return flow.priority in _WIRING_PRIORITIES.get(flow.table, ())


def _named(flow: Flow) -> Set[int]:
    return _numbers(_FROM, flow.match) | _numbers(_TO, flow.actions)


class _Ports:
    """The Neutron ports that are live in a snapshot, and whose each flow is."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._live_ofports = snapshot.live_ofports
        self.rows = {row.ofport: row for row in snapshot.rows if row.ofport and row.is_live and row.port_id}
        self._by_mac: Dict[str, Set[int]] = defaultdict(set)
        for ofport, row in self.rows.items():
            self._by_mac[row.mac].add(ofport)
        for mac, ofports in snapshot.flows.senders.items():
            self._by_mac[mac].update(ofports & self.rows.keys())

    def owners(self, flow: Flow) -> Set[int]:
        owners = _numbers(_FROM, flow.match) & self.rows.keys()
        macs = _MAC.findall(flow.match)[-1:]  # A flow from one MAC to another is its destination's.
        for mac in () if owners or "in_port=" in flow.match or "reg5=" in flow.match else macs:
            targets, vlans = _numbers(_TO, flow.actions), {int(vlan, 0) for vlan in _VLAN.findall(flow.match)}
            owners |= {n for n in self._by_mac.get(mac, ()) if n in targets or self.rows[n].tag in vlans}
        return owners

    def is_shared(self, flow: Flow) -> bool:
        """It names no port that has left, and serves a network, an uplink or a router."""
        if not _named(flow) <= self._live_ofports:
            return False
        leads_to = [self.rows[number].name for number in _numbers(_TO, flow.actions) & self.rows.keys()]
        to_a_router = "output:" in flow.actions and any(name.startswith(ROUTER_PORT_PREFIXES) for name in leads_to)
        return to_a_router or "in_port=" in flow.match or not _MAC.search(flow.match)


def _flows_from(snapshot: Snapshot, ofport: int) -> Dict[FlowKey, Flow]:
    mark = f"in_port={ofport}"
    flows = (flow for flow in snapshot.flows.others if mark in flow.match)
    return {flow.key: flow for flow in flows if ofport in _numbers(_FROM, flow.match)}


def _lost_flows(before: Snapshot, after: Snapshot, ofports: AbstractSet[int]) -> Iterator[Flow]:
    remaining = {flow.key for flow in after.flows.others}
    yield from (flow for flow in before.flows.others if flow.key not in remaining)
    for ofport in ofports:  # Parsing every port's rules would cost more than the dump.
        if len(after.flows.lines_by_reg5.get(ofport, ())) != len(before.flows.lines_by_reg5.get(ofport, ())):
            remaining = {flow.key for flow in after.flows.matching_reg5(ofport)[0]}
            yield from (flow for flow in before.flows.matching_reg5(ofport)[0] if flow.key not in remaining)


def _least_age(before: Snapshot, after: Snapshot) -> float:
    """What the later dump shows of a flow that the earlier one had as new."""
    return after.dump_started - before.dump_started - before.dump_seconds - _TICK


def was_wired_anew(before: Snapshot, after: Snapshot, ofport: int) -> bool:
    """The agent writes a port's first flows again whenever it changes the port's rules."""
    earlier = _flows_from(before, ofport)
    return any(
        key not in earlier or flow.age < earlier[key].age + _least_age(before, after)
        for key, flow in _flows_from(after, ofport).items()
    )


def flows_have_changed(before: Snapshot, after: Snapshot) -> bool:
    """Some were written or deleted between these looks."""
    least_age = _least_age(before, after)
    is_new = (flow.age < least_age for flow in after.flows.others if not flow.is_learned)
    return len(before.flows) != len(after.flows) or any(is_new)


def _lost(flows: List[Flow]) -> str:
    numbers = ", ".join(map(str, sorted({flow.table for flow in flows})))
    return f"lost {len(flows)} of its flows (table {numbers})"


def macs_that_changed_hands(before: Snapshot, after: Snapshot, change: Change) -> Dict[int, Set[str]]:
    """By port, the MACs that it shares with another port which came or went for a cause of its own.

    Such ports share one steering flow. The agent points it at whichever came last, and deletes it along with any.
    """
    found: Dict[int, Set[str]] = defaultdict(set)
    came_or_went = before.live_ofports ^ after.live_ofports
    cleaned = {number for flow in change.removed if "dl_src=" in flow.match for number in _numbers(_FROM, flow.match)}
    for mac, earlier in before.flows.senders.items() if change.only_deleted_flows else ():
        later = after.flows.senders.get(mac, set())
        changed = ((earlier ^ later) | (earlier & came_or_went)) - cleaned
        for ofport in earlier & later:
            if changed - {ofport}:
                found[ofport].add(mac)
    return dict(found)


def _only_steer(flows: Sequence[Flow], macs: AbstractSet[str]) -> bool:
    return all(flow.fields.get("dl_dst") in macs and not _numbers(_FROM, flow.match) for flow in flows)


def _displacements(before: _Ports, after: _Ports, change: Change) -> Iterator[Harm]:
    now = {row.name: row for row in after.snapshot.rows}
    for ofport, row in before.rows.items():
        later, successor = now.get(row.name), after.rows.get(ofport)
        involved = row.name in change.rewired or (successor and successor.name in change.restored_rows)
        if not later or not involved or "No such device" in later.error:  # Its VM has stopped.
            continue
        if later.ofport != ofport:
            yield Harm(later, f"lost its number {ofport}")
        elif row.is_enabled and not later.is_enabled:
            yield Harm(later, f"lost its VLAN {row.tag}")


def harms(before: Snapshot, after: Snapshot, change: Change) -> List[Harm]:
    """A port that has left, or that was shut off in between, has lost nothing."""
    old, new = _Ports(before), _Ports(after)
    stayed = {n for n, row in old.rows.items() if n in new.rows and new.rows[n].port_id == row.port_id}
    removed = {flow.key for flow in change.removed}
    ours: Dict[int, List[Flow]] = defaultdict(list)
    others: Dict[int, List[Flow]] = defaultdict(list)
    shared = []
    for flow in _lost_flows(before, after, stayed):
        owners = old.owners(flow)
        if flow.key in removed and not owners and old.is_shared(flow):
            shared.append(flow)
        for ofport in owners & stayed:
            if flow.key in removed:
                ours[ofport].append(flow)
            elif _is_wiring(flow):
                others[ofport].append(flow)
    found = [Harm(None, _lost(shared), True)] if shared else []
    found += [Harm(new.rows[ofport], _lost(flows), True) for ofport, flows in ours.items()]
    unsteady = macs_that_changed_hands(before, after, change) if others else {}
    found += [
        Harm(new.rows[ofport], _lost(flows))
        for ofport, flows in others.items()
        if old.rows[ofport].is_enabled and new.rows[ofport].is_enabled and not was_wired_anew(before, after, ofport)
        if not _only_steer(flows, unsteady.get(ofport, set()))
    ]
    return found + list(_displacements(old, new, change))


def slipped_past_guards(before: Snapshot, after: Snapshot, change: Change) -> List[Row]:
    """Ports that arrived with a number or a MAC which the change touched, and may have been wired before it."""
    known, new = {(row.name, row.ofport) for row in before.rows}, _Ports(after)
    arrivals = [(ofport, row) for ofport, row in new.rows.items() if (row.name, ofport) not in known]
    flows = [*change.removed, *change.added] if arrivals else []
    numbers, macs = set().union(*map(_named, flows)), {mac for flow in flows for mac in _MAC.findall(flow.match)}
    # Where the old port's first flows had leaked too, a new port can lose every flow that would show its age.
    blind = {n for flow in change.removed if arrivals and "in_port=" in flow.match for n in _numbers(_FROM, flow.match)}
    since = after.dump_started - change.ended_at - _TICK
    return [
        row
        for ofport, row in arrivals
        if ofport in numbers or row.mac in macs or any(ofport in after.flows.senders.get(mac, ()) for mac in macs)
        if ofport in blind or any(flow.age >= since for flow in _flows_from(after, ofport).values())
    ]


def could_reach(change: Change, after: Snapshot, row: Row) -> bool:
    """A delete takes a port's flow only if it names no other port and no other MAC. Its output is matched too."""
    uplinks = {each.ofport for each in after.rows if not each.is_neutron_port}
    own_macs = {row.mac, *(mac for mac, ofports in after.flows.senders.items() if row.ofport in ofports)}

    def could_be_its_own(flow: Flow) -> bool:
        numbers = _numbers(_FROM, flow.match) or {number for number in flow.outputs if number not in uplinks}
        macs = _MAC.findall(flow.match)
        return (not numbers or row.ofport in numbers) and (not macs or not own_macs.isdisjoint(macs))

    return bool(change.added) or any(map(could_be_its_own, change.removed))
