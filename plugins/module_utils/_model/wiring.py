"""Sorts a snapshot's flows by the port that they name, and works out which MACs are live."""

import re
from collections import defaultdict
from typing import Dict, FrozenSet, List, NamedTuple, Set

from . import shapes
from .flow import Flow
from .shapes import PortFlow
from .snapshot import ROUTER_PORT_PREFIXES, Row, Snapshot


class WiredPort(NamedTuple):
    row: Row
    ofport: int
    flows: List[PortFlow]  # Those that name its number, save the many that match reg5.
    sends_from: Set[str]  # The MACs that its anti-spoofing flows allow.
    macs: Set[str]  # Its own, its allowed address pairs', and for a router its gateway's.
    vlans: FrozenSet[int]  # Empty while the agent has not bound it: it could be on any network.

    def with_role(self, role: str) -> List[PortFlow]:
        return [each for each in self.flows if each.shape.role == role]

    @property
    def firewall_entries(self) -> List[PortFlow]:
        """The native firewall's and FWaaS's first flows for it."""
        return [each for each in self.with_role(shapes.ENTRY) if each.shape.feature in shapes.FILTERS]


def same_network(ours: FrozenSet[int], theirs: FrozenSet[int]) -> bool:
    return not ours or not theirs or not ours.isdisjoint(theirs)


class Wiring:
    def __init__(self, snapshot: Snapshot) -> None:
        self.live_ofports = snapshot.live_ofports
        self.by_ofport: Dict[int, List[PortFlow]] = defaultdict(list)  # Save the many that match reg5.
        self.mac_only: List[PortFlow] = []
        self.unknown: Dict[int, List[Flow]] = defaultdict(list)  # By the dead ofport that they name.
        self.sent_from: Dict[int, Set[str]] = defaultdict(set)
        self._gateway_macs: Set[str] = set()
        self._sort(snapshot)
        live = (row for row in snapshot.rows if row.is_live)
        self.live_ports = {row.ofport: self._live_port(row, row.ofport) for row in live if row.ofport}
        self._by_mac: Dict[str, List[WiredPort]] = defaultdict(list)
        for port in self.live_ports.values():
            for mac in port.macs:
                self._by_mac[mac].append(port)

    def holders(self, port_flow: PortFlow) -> List[WiredPort]:
        """The live ports that have this flow's MAC on this flow's network."""
        return [port for port in self._by_mac.get(port_flow.mac, ()) if same_network(port.vlans, port_flow.vlans)]

    def sharers(self, row: Row, mac: str) -> List[WiredPort]:
        """The ports to which the native firewall steers this MAC on the row's network. They share one flow."""
        vlans = frozenset([row.tag] if row.tag and row.is_enabled else [])
        return [port for port in self._by_mac.get(mac, ()) if same_network(port.vlans, vlans) and port.firewall_entries]

    def _sort(self, snapshot: Snapshot) -> None:
        for mac, ofports in snapshot.flows.senders.items():
            for ofport in ofports:
                self.sent_from[ofport].add(mac)
        for flow in snapshot.flows.others:
            placed = shapes.recognise(flow)
            self._gateway_macs.update(shapes.gateway_macs(flow))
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

    def _live_port(self, row: Row, ofport: int) -> WiredPort:
        flows, sends_from = self.by_ofport.get(ofport, []), self.sent_from.get(ofport, set())
        macs = (sends_from | {row.mac} | self._gateways_of(row, flows)) - {""}
        return WiredPort(row, ofport, flows, sends_from, macs, _vlans(row, flows))

    def _gateways_of(self, row: Row, flows: List[PortFlow]) -> Set[str]:
        """DVR sends a subnet's gateway MAC to the router's port. On a veth, that port is named like a VM's."""
        if row.serves_a_vm:
            return set()
        sent_here = {each.mac for each in flows if each.shape.names_port_by == shapes.OUTPUT}
        is_router = row.name.startswith(ROUTER_PORT_PREFIXES) or any(f.shape.role == shapes.ROUTER_ARP for f in flows)
        return sent_here if is_router else sent_here & self._gateway_macs


def _vlans(row: Row, flows: List[PortFlow]) -> FrozenSet[int]:
    if row.tag is None or not row.is_enabled:
        return frozenset()
    vlans = {row.tag}.union(*(each.vlans for each in flows if each.shape.role == shapes.ENTRY))
    # From late Stein on, flows also match the provider's VLAN, whatever the local one is.
    config = row.port_config or {}
    if config.get("network_type") == "flat":
        vlans.add(shapes.UNTAGGED)
    elif config.get("network_type") == "vlan" and re.fullmatch("[0-9]{1,4}", config.get("segmentation_id", "")):
        vlans.add(int(config["segmentation_id"]))
    elif not config:  # Some sosreports lack that column.
        vlans.update(*(each.vlans for each in flows if each.shape.role == shapes.STEERS and each.mac == row.mac))
    return frozenset(vlans)
