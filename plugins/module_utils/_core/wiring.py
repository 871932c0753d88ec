"""Sorts a snapshot's flows by the port that they name, and works out which MACs are live."""

from collections import defaultdict
from typing import Dict, FrozenSet, List, NamedTuple, Set

from . import shapes
from .flow import Flow
from .shapes import PortFlow
from .snapshot import Row, Snapshot


class LivePort(NamedTuple):
    row: Row
    macs: Set[str]  # Its own, and its allowed address pairs'.
    vlans: FrozenSet[int]  # Empty while the agent has not bound it: it could be on any network.


def same_network(ours: FrozenSet[int], theirs: FrozenSet[int]) -> bool:
    return not ours or not theirs or not ours.isdisjoint(theirs)


class Wiring:
    def __init__(self, snapshot: Snapshot) -> None:
        self.live_ofports = snapshot.live_ofports
        self.by_ofport: Dict[int, List[PortFlow]] = defaultdict(list)
        self.mac_only: List[PortFlow] = []
        self.unknown: Dict[int, List[Flow]] = defaultdict(list)  # By the dead ofport that they name.
        self.unreadable = list(snapshot.flows.unreadable)
        self.sent_from: Dict[int, Set[str]] = defaultdict(set)
        self._sort(snapshot)
        self.live_ports = {
            row.ofport: self._live_port(row, row.ofport) for row in snapshot.rows if row.ofport and row.is_live
        }
        self._by_mac: Dict[str, List[LivePort]] = defaultdict(list)
        for port in self.live_ports.values():
            for mac in port.macs:
                self._by_mac[mac].append(port)

    def holders(self, port_flow: PortFlow) -> List[LivePort]:
        """The live ports that have this flow's MAC on this flow's network."""
        return [port for port in self._by_mac.get(port_flow.mac, ()) if same_network(port.vlans, port_flow.vlans)]

    def _sort(self, snapshot: Snapshot) -> None:
        for mac, ofports in snapshot.flows.senders.items():
            for ofport in ofports:
                self.sent_from[ofport].add(mac)
        for flow in snapshot.flows.others:
            placed = shapes.recognise(flow)
            if placed is None:
                dead = shapes.named_ofports(flow) - self.live_ofports
                if dead:
                    self.unknown[min(dead)].append(flow)
            elif placed.ofport is None:
                self.mac_only.append(placed)
            else:
                self.by_ofport[placed.ofport].append(placed)
                if placed.mac and not placed.keyed_by_mac:
                    self.sent_from[placed.ofport].add(placed.mac)
        for ofport in snapshot.flows.lines_by_reg5.keys() - self.live_ofports:
            flows, unreadable = snapshot.flows.matching_reg5(ofport)
            self.unreadable += unreadable
            for flow in flows:
                placed = shapes.recognise_reg5(flow, ofport)
                if placed:
                    self.by_ofport[ofport].append(placed)
                else:
                    self.unknown[ofport].append(flow)

    def _live_port(self, row: Row, ofport: int) -> LivePort:
        macs = (self.sent_from.get(ofport, set()) | {row.mac}) - {""}
        if row.tag is None or not row.is_enabled:
            return LivePort(row, macs, frozenset())
        vlans = {row.tag}
        for port_flow in self.by_ofport.get(ofport, ()):
            if port_flow.shape.role == shapes.ENTRY:
                vlans.update(port_flow.vlans)
        # From late Stein on, flows also match the provider's VLAN, whatever the local one is.
        config = row.port_config or {}
        if config.get("network_type") == "flat":
            vlans.add(shapes.UNTAGGED)
        elif config.get("network_type") == "vlan" and config.get("segmentation_id", "").isdecimal():
            vlans.add(int(config["segmentation_id"]))
        return LivePort(row, macs, frozenset(vlans))
