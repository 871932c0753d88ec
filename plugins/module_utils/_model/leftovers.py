"""Splits the flows that no live port accounts for by whom they were written for. Each goes to one group."""

from collections import defaultdict
from typing import Dict, Iterator, List, NamedTuple, Optional, Sequence, Set

from . import shapes
from .flow import Flow, FlowDump
from .shapes import PortFlow
from .snapshot import Row, Snapshot
from .wiring import WiredPort, Wiring, same_network


class DeadPort(NamedTuple):
    ofport: int
    flows: List[PortFlow]
    macs: Set[str]  # Every MAC that it had.
    departed_macs: Set[str]  # Those that no live port has now.


class Stranger(NamedTuple):
    """A MAC that is steered to a live port which does not have it."""

    mac: str
    heir: WiredPort
    flows: List[PortFlow]
    is_proven: bool = True  # The heir's own flows show that it is not one of its address pairs.


class Leftovers:
    def __init__(self, snapshot: Snapshot, wiring: Wiring) -> None:
        self._wiring = wiring
        self.misrouted: List[PortFlow] = []  # They send a live port's MAC somewhere else.
        self.unknown: Dict[int, List[Flow]] = defaultdict(list, {n: list(f) for n, f in wiring.unknown.items()})
        self.untied: Dict[str, List[PortFlow]] = defaultdict(list)  # By MAC, which is all that they name.
        for port_flow in wiring.mac_only:
            if not wiring.holders(port_flow):
                self.untied[port_flow.mac].append(port_flow)
        # Once a row is at -1, only its MAC ties it to its old number.
        self.waiting_rows: Dict[str, List[Row]] = defaultdict(list)
        for row in snapshot.rows:
            if not row.is_live:
                self.waiting_rows[row.mac].append(row)
        self.unreadable = list(snapshot.flows.unreadable)
        dead = sorted({*wiring.by_ofport, *snapshot.flows.lines_by_reg5} - wiring.live_ofports)
        self.dead_ports = list(filter(None, (self._dead_port(ofport, snapshot.flows) for ofport in dead)))
        self.strangers = [each for _number, port in sorted(wiring.live_ports.items()) for each in self._strangers(port)]

    def _not_misrouted(self, flows: Sequence[PortFlow]) -> List[PortFlow]:
        left: List[PortFlow] = []
        for port_flow in flows:
            taken = port_flow.mac and port_flow.keyed_by_mac and self._wiring.holders(port_flow)
            (self.misrouted if taken else left).append(port_flow)
        return left

    def _with_siblings(self, flows: List[PortFlow]) -> List[PortFlow]:
        """Adds the flows that name only a MAC and VLAN which these flows tie to their port."""
        siblings: List[PortFlow] = []
        for tie in flows:
            if tie.mac in self.untied and tie.vlans:
                candidates = self.untied[tie.mac]
                siblings += [other for other in candidates if same_network(other.vlans, tie.vlans)]
                self.untied[tie.mac] = [other for other in candidates if not same_network(other.vlans, tie.vlans)]
        return flows + siblings

    def _matching_reg5(self, ofport: int, dump: FlowDump) -> Iterator[PortFlow]:
        flows, unreadable = dump.matching_reg5(ofport)
        self.unreadable += unreadable
        for flow in flows:
            placed = shapes.recognise_reg5(flow, ofport)
            if placed:
                yield placed
            else:
                self.unknown[ofport].append(flow)

    def _dead_port(self, ofport: int, dump: FlowDump) -> Optional[DeadPort]:
        flows = [*self._wiring.by_ofport.get(ofport, ()), *self._matching_reg5(ofport, dump)]
        if any(flow.fields.get("in_port") == str(ofport) for flow in self.unknown.get(ofport, ())):
            # A patch port has the same drop flow, and there it guards per-network flows.
            self.unknown[ofport] += [each.flow for each in flows if each.shape.role == shapes.DROP]
            flows = [each for each in flows if each.shape.role != shapes.DROP]
        macs = {each.mac for each in flows if each.mac} | self._wiring.sent_from.get(ofport, set())
        already_misrouted = len(self.misrouted)
        flows = self._with_siblings(self._not_misrouted(flows))
        live_macs = {each.mac for each in self.misrouted[already_misrouted:]}
        return DeadPort(ofport, flows, macs, macs - live_macs) if flows else None

    def _strangers(self, port: WiredPort) -> List[Stranger]:
        foreign = [each for each in port.with_role(shapes.STEERS) if each.mac not in port.macs]
        if not foreign:
            return []
        proven = _proven_foreign(port, foreign)
        flows = self._not_misrouted(proven or (foreign if _was_never_its_own(port) else []))
        return [
            Stranger(mac, port, self._with_siblings([each for each in flows if each.mac == mac]), bool(proven))
            for mac in sorted({each.mac for each in flows})
        ]


def _proven_foreign(port: WiredPort, foreign: List[PortFlow]) -> List[PortFlow]:
    if not port.row.mac or not port.row.is_enabled:
        return []
    # Address pairs show only in the port's own flows. Unless those are whole, a pair would look foreign.
    entries = port.firewall_entries
    if not entries:
        foreign = [each for each in foreign if each.shape.names_port_by == shapes.OUTPUT]
    unfiltered = bool(entries) and not any(entry.leads_to_filter for entry in entries)
    return foreign if unfiltered or port.row.mac in port.sends_from else []


def _was_never_its_own(port: WiredPort) -> bool:
    """The agent steers a port's own MAC along with its pairs, and steers nothing to a port that is not Neutron's."""
    row = port.row
    if not row.mac:
        return row.has_ids or not row.is_neutron_port
    return row.mac in port.sends_from or all(each.mac != row.mac for each in port.with_role(shapes.STEERS))
