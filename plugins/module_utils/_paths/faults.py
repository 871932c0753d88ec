"""Holds a trace against what had to become of its packet."""

from typing import Dict, Iterator, List, Mapping, NamedTuple, Optional, Sequence, Tuple

from .._base.text import listed
from .._model import tables as t
from .._model.shapes import UNTAGGED
from .._model.snapshot import Row, Snapshot
from .._model.topology import TRUNK_BRIDGE, Topology
from . import packets
from .endpoints import NATIVE, Endpoint
from .packets import Path, Planner
from .segments import Segment, can_be_crossed
from .trace import BOND, Hop, Output, Trace

# A packet is lost, gets past port security, or ends up on another network.
LOST, UNCHECKED, ASTRAY = "lost", "unchecked", "astray"
_INGRESS_RULES = (t.FW_RULES_INGRESS, t.RULES_INGRESS)
RULE_TABLES = (t.FW_RULES_EGRESS, t.RULES_EGRESS, *_INGRESS_RULES)
_LOWEST_RULE = 70  # The flows below it only drop a new connection.

Exit = Tuple[Row, Output]


class Fault(NamedTuple):
    sort: str
    path: Path
    trace: Trace
    hop: Hop  # Where the packet died or went astray.
    fate: str  # What became of it, in words.
    hurts: Sequence[Endpoint]


def _wire_name(vlans: Sequence[int]) -> str:
    return f"on VLAN {vlans[0]}" if vlans else "untagged"


class Judge:
    def __init__(self, snapshot: Snapshot, topology: Topology, planner: Planner, devices: Mapping[int, Row]) -> None:
        """`devices` are the rows by their numbers in the datapath."""
        self._bridge, self._devices, self._planner = snapshot.bridge, devices, planner
        self._links = {link.bridge: link for link in topology.links}
        self._tunnels = {row.ofport: row for each in topology.links if each.is_tunnel for row in topology.uplinks(each)}
        self._patched_on = {each.bridge for each in topology.links if any(r.peer for r in topology.uplinks(each))}
        self._at: Dict[Tuple[str, Sequence[int]], Endpoint] = {
            (port.device.name, port.vlans): port for ports in planner.on_tag.values() for port in ports
        }
        self._bonds = {each.bridge: row for each in topology.links for row in topology.uplinks(each) if row.in_bond}
        ours = [row for row in snapshot.rows if row.is_neutron_port or row.name == snapshot.bridge]
        ours += [end for link in topology.links if can_be_crossed(snapshot, link) for end in link.ends[:1]]
        self._foreign_ports = {row.ofport for row in snapshot.rows if row.is_live} - {row.ofport for row in ours}

    def is_router(self, port: Endpoint) -> bool:
        """A distributed one."""
        return port.row.mac in self._planner.dvr.gateway_macs

    def exits(self, trace: Trace, segment: Optional[Segment]) -> List[Exit]:
        """A trace does not name a bond, so it is taken for that of the network's own bridge."""
        bond = self._bonds.get(segment.bridge) if segment else None
        rows = (bond if each.port == BOND else self._devices.get(each.port) for each in trace.outputs)
        return [(row, each) for row, each in zip(rows, trace.outputs) if row]

    def reached(self, exits: Sequence[Exit]) -> List[Endpoint]:
        return list(filter(None, (self._at.get((row.name, output.vlans)) for row, output in exits)))

    def fault(self, path: Path, trace: Trace) -> Optional[Fault]:
        exits = self.exits(trace, path.segment)
        fault = next(self._faults(path, trace, exits, self.reached(exits)), None)
        # A mirror, a service chain or a VPN is meant to take packets elsewhere, and its bridges are not the agent's.
        is_handed_over = fault and any(
            self._foreign_ports.intersection(hop.flow.outputs) for hop in trace.on(self._bridge)
        )
        return None if fault and is_handed_over and fault.sort != UNCHECKED else fault

    def _faults(self, path: Path, trace: Trace, exits: List[Exit], reached: List[Endpoint]) -> Iterator[Fault]:
        segment, own = path.segment, [path.port] if path.port else []
        if segment is None:
            if reached:
                yield self._astray(path, trace, reached)
        elif path.must == packets.MEETS_NEIGHBOURS_RULES:
            if any(port.security == NATIVE for port in reached) and not trace.visits(*_INGRESS_RULES):
                yield Fault(UNCHECKED, path, trace, trace.last(self._bridge), "gets in past that port's firewall", own)
        elif path.must == packets.IS_DROPPED:
            hop = trace.last(self._bridge) if self._gets_out(trace, exits) else None
            if hop and (hop.is_switched or hop.flow.outputs):  # A mirror copies even what is dropped.
                yield Fault(UNCHECKED, path, trace, hop, "is let out", own)
        else:
            yield from self._strays(path, segment, trace, exits, reached)
            if path.receiver:
                yield from self._unless_delivered(path, path.receiver, trace, exits, reached)
            elif path.sender:
                yield from self._unless_sent(path, path.sender, trace, exits)
            else:
                names = {port.row.name for port in reached}
                missed = [port for port in self._planner.on_tag[segment.network.tag] if port.row.name not in names]
                if missed:
                    devices = {port.device.bridge for port in missed}  # A trunk's bridge counts if all are on it.
                    hop = trace.last(*(devices if len(devices) == 1 else ()), self._bridge, path.packet.bridge)
                    yield Fault(LOST, path, trace, hop, f"does not reach {listed(p.row.name for p in missed)}", missed)

    def _gets_out(self, trace: Trace, exits: Sequence[Exit]) -> bool:
        """Of the firewall. A trunk's bridge floods before that."""
        return any(not row.bridge.startswith(TRUNK_BRIDGE) for row, _output in exits) or bool(trace.tunnelled)

    def _astray(self, path: Path, trace: Trace, strangers: Sequence[Endpoint]) -> Fault:
        steering = [hop for hop in trace.hops if hop.flow.new_vlan or (hop.bridge == self._bridge and hop.flow.outputs)]
        hop = steering[-1] if steering else trace.last(self._bridge)
        fate = f"reaches {listed(port.row.name for port in strangers)} on {strangers[0].segment.network.name}"
        return Fault(ASTRAY, path, trace, hop, fate, [*filter(None, [path.port]), *strangers])

    def _strays(
        self, path: Path, segment: Segment, trace: Trace, exits: List[Exit], reached: List[Endpoint]
    ) -> Iterator[Fault]:
        # Two provider bridges may be patched to one wire on purpose.
        joined = self._patched_on if segment.bridge in self._patched_on else set()
        strangers = [port for port in reached if port.segment is not segment and port.segment.bridge not in joined]
        if strangers:
            yield self._astray(path, trace, strangers)
        if segment.link is None and segment.network.config.get("network_type") != "local":
            return
        hurts = [path.port] if path.port else self._planner.on_tag[segment.network.tag]
        on_the_wire = () if segment.id == UNTAGGED else (segment.id,)
        for row, output in exits:
            link = self._links.get(row.bridge)
            if link is None or link.is_tunnel or row.tag is not None or row.type == "internal":
                continue
            if (link is not segment.link and row.bridge not in joined) or output.vlans != on_the_wire:
                fate = f"leaves by {row.name} {_wire_name(output.vlans)}"
                yield Fault(ASTRAY, path, trace, trace.last(row.bridge), fate, hurts)
        for ofport, tunnel_id in trace.tunnelled:
            tunnel = self._tunnels.get(ofport)
            if tunnel and (tunnel.bridge != segment.bridge or tunnel_id != segment.id):
                fate = f"leaves by {tunnel.name} with tunnel id {tunnel_id}"
                yield Fault(ASTRAY, path, trace, trace.last(tunnel.bridge), fate, hurts)

    def _unless_delivered(
        self, path: Path, port: Endpoint, trace: Trace, exits: List[Exit], reached: List[Endpoint]
    ) -> Iterator[Fault]:
        """Ports may share an address pair's MAC, and then any of them will do."""
        holders = [each for each in reached if path.to_mac in each.macs]
        rules = trace.priorities_in(t.RULES_INGRESS) if path.must == packets.MEETS_RULES else ()
        is_unruled = any(each < _LOWEST_RULE for each in rules)
        if holders:
            is_filtered = trace.visits(*_INGRESS_RULES) and not is_unruled
            if path.must in (packets.IS_FILTERED, packets.MEETS_RULES) and port in holders and not is_filtered:
                yield Fault(UNCHECKED, path, trace, trace.last(self._bridge), "gets in past its firewall", [port])
            is_routed = path.must == packets.IS_ROUTED and any(output.source_mac for _row, output in exits)
            if is_routed and "NORMAL" in trace.text and trace.last(self._bridge).is_switched:
                fate = "makes the switch look for its router outside the host"
                yield Fault(LOST, path, trace, trace.last(self._bridge), fate, self._planner.on_tag[port.row.tag])
            return
        if path.must == packets.MEETS_RULES and not reached and (trace.last_table in RULE_TABLES or is_unruled):
            return
        hop = trace.last(port.device.bridge, self._bridge, path.packet.bridge)
        # The switch has last heard this MAC elsewhere, as after a migration or for a router that stands by.
        remarks = " ".join(hop.remarks)
        is_sent_on = hop.bridge != self._bridge or self._gets_out(trace, exits)
        if "learned port is input" in remarks or ("to learned port" in remarks and is_sent_on):
            return
        fate = f"is sent to {reached[0].row.name}" if reached and hop.flow.outputs else hop.fate
        yield Fault(LOST, path, trace, hop, fate, [port])

    def _unless_sent(self, path: Path, port: Endpoint, trace: Trace, exits: List[Exit]) -> Iterator[Fault]:
        segment = port.segment
        fate = self._shortfall(port, trace, exits)
        if fate:
            hop = trace.last(segment.bridge, self._bridge, path.packet.bridge)
            is_denied = path.must == packets.IS_TRACKED and trace.last_table in RULE_TABLES
            # With distributed DHCP the agent answers a VM's own port, and drops the requests of any other.
            is_unserved = not port.addresses or not port.device.instance_id or bool(port.vlans)
            is_answered = hop.flow.table in (t.DHCP_IPV4, t.DHCP_IPV6) and (
                "CONTROLLER" in hop.flow.actions or is_unserved
            )
            if not is_denied and not is_answered:
                has_left = self._gets_out(trace, exits) and (hop.is_switched or hop.flow.outputs)
                yield Fault(LOST, path, trace, hop, fate if has_left else hop.fate, [port])
        elif path.must == packets.IS_TRACKED and "ct(commit" not in trace.text and trace.visits(t.RULES_EGRESS):
            hop = next((hop for hop in trace.hops if hop.flow.table == t.ACCEPT_OR_INGRESS), trace.last(self._bridge))
            yield Fault(LOST, path, trace, hop, "is not noted by conntrack, so its replies are dropped", [port])

    def _shortfall(self, port: Endpoint, trace: Trace, exits: List[Exit]) -> str:
        """Empty if it has left as it should."""
        segment = port.segment
        if segment.link and not segment.link.is_tunnel:
            cards = [card.name for card in segment.cards]
            copies = [each for row, each in exits if (row.name in cards if cards else row.bridge == segment.bridge)]
            # What lies beyond a bond or another patch port is not the agent's to arrange.
            if not copies and (cards or not any(hop.is_switched for hop in trace.on(segment.bridge))):
                return f"does not reach {listed(cards) or segment.bridge}"
        elif segment.tunnels:
            entered = {ofport for ofport, _id in trace.tunnelled}
            missed = [row.name for row in segment.tunnels if row.ofport not in entered]
            if missed:
                return f"does not reach {listed(missed)}"
            copies = [each for each in trace.outputs if each.port not in self._devices and each.port != BOND]
            if any(each.vlans for each in copies):
                return "keeps its local VLAN in the tunnel"
        else:  # No other host is known to need it, so it has only to get past the port's own flows.
            last = None if self._gets_out(trace, exits) else trace.last(segment.bridge, self._bridge)
            return "" if last is None or last.is_switched or last.bridge in self._links else "goes nowhere"
        if self.is_router(port) and not all(each.source_mac for each in copies):
            return "leaves with the router's MAC, which every host of a distributed router has"
        return ""
