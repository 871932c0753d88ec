"""Traces one packet between two VMs, or from a neighbour to a VM that lives on another host."""

import contextlib
import ipaddress
from typing import Iterator, List, Optional, Sequence, Tuple

from .._findings import cures
from .._findings.look import Look
from .._model.directory import VmPort, port_of_row
from .._model.intent import EGRESS, INGRESS
from .._model.snapshot import ROUTER_PORT_PREFIXES, Row
from .._model.tables import BASE_INGRESS, FW_RULES_INGRESS, RULES_EGRESS, RULES_INGRESS
from .._paths import packets
from .._paths.endpoints import NATIVE
from .._paths.faults import RULE_TABLES
from .._paths.proof import Tracer, Untraceable
from .._paths.trace import Trace
from .._results.route import Route
from .._results.why import BROKEN, CONNTRACK, FILTERED, FINE, NOT_CHECKED, SECURITY_GROUP, PathStep
from .._settings.groups import WhySettings
from . import conntrack, rules

_SHOW_GROUPS = cures.cloud("openstack port show -c security_group_ids {port}")
_SOME_ADDRESS = {4: "192.0.2.1", 6: "2001:db8::1"}


def _address(ips: Sequence[str], version: int) -> Optional[str]:
    addresses = (ipaddress.ip_address(ip) for ip in ips)
    return next((str(each) for each in addresses if each.version == version and not each.is_link_local), None)


def _probe(source: VmPort, target: VmPort, protocol: str = "icmp", port: int = 0) -> rules.Probe:
    version = 4 if _address(source.ips, 4) or not _address(source.ips, 6) else 6
    ends = [_address(each.ips, version) or _SOME_ADDRESS[version] for each in (source, target)]
    return rules.Probe(ends[0], ends[1], protocol, port)


class PeerTracer:
    def __init__(self, look: Look, tracer: Tracer) -> None:
        self._look = look
        self._bridge = look.snapshot.bridge
        self._tracer = tracer

    def _trace(self, fields: str) -> Trace:
        if self._look.snapshot.is_ovn:
            raise Untraceable("OVN runs this bridge; use ovn-trace")
        text = "".join(self._tracer.traces([packets.Packet(self._bridge, fields)]))
        if not text:
            raise Untraceable("the switch refused the trace")
        return Trace(text, self._bridge)

    def _from_outside(self, row: Row, packet: str) -> Trace:
        network = self._look.topology.networks.get(row.tag or 0)
        near = network.link.near if network and network.link else None
        entry = f"in_port=LOCAL,dl_vlan={row.tag}"
        if network and network.link and near and network.link.is_tunnel:
            entry = f"in_port={near.ofport},dl_vlan={row.tag}"
        elif network and near and network.config:
            segment = network.config.get("segmentation_id", "")
            entry = f"in_port={near.ofport}" + (f",dl_vlan={segment}" if segment.isdecimal() else "")
        return self._trace(f"{entry},dl_src={packets.STRANGERS_MAC},dl_dst={row.mac},{packet}")

    def _outputs(self, trace: Trace) -> List[int]:
        return [number for hop in trace.on(self._bridge) for number in hop.flow.outputs]

    def _is_switched(self, trace: Trace) -> bool:
        """Left to ordinary MAC learning, or answered by the agent itself."""
        return any(hop.is_switched or "CONTROLLER" in hop.flow.actions for hop in trace.on(self._bridge))

    def _leaves(self, trace: Trace) -> bool:
        return self._is_switched(trace) or bool(self._outputs(trace))

    def _arrives(self, trace: Trace, row: Row) -> bool:
        return row.ofport in self._outputs(trace) or self._is_switched(trace)

    def _miss(self, trace: Trace) -> str:
        ports = self._look.wiring.live_ports
        others = [ports[number].row.name for number in self._outputs(trace) if number in ports]
        if others and not trace.dead_ends:
            return f"is sent to {others[0]}"
        hop = next(iter(trace.dead_ends), trace.last(self._bridge))
        return f"{hop.fate} {hop.place}"

    def _neighbour(self, port: VmPort, tags: Sequence[int]) -> Optional[Tuple[Row, VmPort]]:
        for network in self._look.topology.networks.values():
            if network.tag in tags or (port.network_id and network.config.get("net_uuid") == port.network_id):
                for row in (row for row in network.ports if row.mac != port.mac and not row.is_closed):
                    return next(((row, known) for known in self._look.directory.find(row.name)), None)
        return None

    def from_a_neighbour(self, port: VmPort, tags: Sequence[int]) -> Tuple[str, str]:
        """Whether this host lets a ping go on to a VM that lives elsewhere, and the words for it."""
        try:
            row, neighbour = self._neighbour(port, tags) or (None, None)
            if row is None or neighbour is None:
                return NOT_CHECKED, "no port here is on its network"
            trace = self._trace(
                f"in_port={row.ofport},dl_src={row.mac},dl_dst={port.mac},{_probe(neighbour, port).for_trace}"
            )
        except Untraceable as error:
            return NOT_CHECKED, str(error)
        tables = {hop.flow.table for hop in trace.on(self._bridge)}
        is_held_here = trace.dead_ends or tables & {BASE_INGRESS, RULES_INGRESS}
        local = {each.ofport for each in self._look.topology.ports}
        if is_held_here or not local.isdisjoint(self._outputs(trace)):
            return BROKEN, f"ofproto/trace: a ping from {row.name} {self._miss(trace)}"
        if not self._leaves(trace):
            return NOT_CHECKED, f"{row.name} may not send a ping"
        return FINE, f"a ping from {row.name} goes on"

    def _has_remote_group(self, port: VmPort, table: int) -> bool:
        """Such a rule is half of a conjunction. The other half, the members' addresses, is shared by the network."""
        numbers = [row.ofport or 0 for row in self._look.topology.ports if port.is_same_as(port_of_row(row))]
        flows = (flow for number in numbers for flow in self._look.snapshot.flows.matching_reg5(number)[0])
        return any(flow.table == table and "conjunction(" in flow.actions for flow in flows)

    def _judged(self, trace: Trace, what: str, is_through: bool, sender: VmPort, target: VmPort) -> PathStep:
        last = trace.last(self._bridge).flow
        if not self._leaves(trace) and last.table in RULE_TABLES and "reg5=" in last.match:
            table = last.table
            direction, owner = ("ingress", target) if table in (FW_RULES_INGRESS, RULES_INGRESS) else ("egress", sender)
            whose = "firewall group" if table <= FW_RULES_INGRESS else "security groups"
            text = (
                f"The {direction} flows of {owner.port_id or owner.mac} do not allow {what}. Neutron's rules were not "
                f"read. If one in its {whose} allows this packet, its flow is lost: restart the agent."
            )
            if self._has_remote_group(owner, table):
                text += (
                    " The port has a rule for a remote group. If that rule covers this packet and the other VM is a "
                    "member, the flows lack its address, which is a fault."
                )
            cure = _SHOW_GROUPS.filled(port=owner.port_id) if owner.port_id else None
            return PathStep(SECURITY_GROUP, FILTERED, text, cure)
        if trace.dead_ends or not is_through:
            text = f"{what} {self._miss(trace)}, and not by a security group."
            return PathStep(SECURITY_GROUP, BROKEN, text, cures.RESTART_ANYWAY)
        return PathStep(SECURITY_GROUP, FINE, what)

    def _is_admitted(self, row: Row, probe: rules.Probe, is_own: bool) -> bool:
        if is_own:
            return self._leaves(
                self._trace(f"in_port={row.ofport},dl_src={row.mac},dl_dst={packets.STRANGERS_MAC},{probe.for_trace}")
            )
        return self._arrives(self._from_outside(row, probe.for_trace), row)

    def marked(
        self, row: Row, question: WhySettings, route: Optional[Route], peers: Sequence[VmPort]
    ) -> Iterator[PathStep]:
        """A connection of this port that stays dropped although a new one like it would pass."""
        port = self._look.paths.ports.get(row.name)
        table = self._tracer.connections(row.tag or 0) if port and port.security == NATIVE else None
        if port is None or table is None:
            return
        senders = {*(route.received[:1] if route else ()), *(ip for each in peers for ip in each.ips)}
        for each in conntrack.marked(table, row.tag or 0):
            source, target, *service = each.probe
            is_asked = not peers or (source in senders and service == [question.protocol, question.port])
            is_own = any(address.has(source) for address in port.addresses)
            if is_asked and (is_own or any(address.has(target) for address in port.addresses)):
                with contextlib.suppress(Untraceable):
                    if self._is_admitted(row, each.probe, is_own):
                        yield each.step(self._look.snapshot)
                        return
        yield PathStep(CONNTRACK, FINE, "no connection that a rule allows is marked invalid")

    def between(
        self,
        ends: Tuple[VmPort, VmPort],
        rows: Tuple[Optional[Row], Optional[Row]],
        question: WhySettings,
        route: Optional[Route],
    ) -> Iterator[PathStep]:
        """The part of the way from the first port to the second that is on this host."""
        (sender, target), (sent_by, sent_to) = ends, rows
        service = "icmp" if question.protocol == "icmp" else f"{question.protocol} port {question.port}"
        what = f"{service} from {question.peer}"
        for row, end, way in ((sent_by, sender, "out of"), (sent_to, target, "into")):
            probe = _probe(sender, target, question.protocol, question.port)
            if route and route.sent:  # Routers may translate its addresses on the way.
                source, to = route.sent if end is sender else route.received
                probe = probe._replace(source=source, target=to)
            packet = probe.for_trace
            if row is None or not (row.is_live and row.is_enabled) or row.name.startswith(ROUTER_PORT_PREFIXES):
                continue
            try:
                if row is sent_by:
                    to_mac = target.mac if sender.network_id == target.network_id else packets.STRANGERS_MAC
                    trace = self._trace(f"in_port={row.ofport},dl_src={row.mac},dl_dst={to_mac},{packet}")
                else:
                    trace = self._from_outside(row, packet)
            except Untraceable as error:
                yield PathStep(SECURITY_GROUP, NOT_CHECKED, str(error))
                return
            is_through = self._leaves(trace) if row is sent_by else self._arrives(trace, row)
            step = self._judged(trace, what, is_through, sender, target)
            # The trace also meets firewall groups, and whatever else is in the way.
            is_groups = step.state == FINE or trace.last(self._bridge).flow.table in (RULES_EGRESS, RULES_INGRESS)
            by_rules = (
                rules.step(self._look, row, EGRESS if end is sender else INGRESS, probe, what) if is_groups else None
            )
            if not (sender.ips and target.ips) and (by_rules or step.state == FILTERED):
                step = PathStep(SECURITY_GROUP, NOT_CHECKED, "an IP address is unknown, and a rule may depend on it")
            elif by_rules:
                step = by_rules
            elif step.state == FINE and row.name.startswith("qvo"):
                chain = f"`iptables -S neutron-openvswi-{'o' if end is sender else 'i'}{row.name[3:13]}`"
                step = PathStep(SECURITY_GROUP, NOT_CHECKED, f"the switch passes it; the rules are in {chain}")
            elif step.state == FINE:
                step = step._replace(text=f"{what} is let {way} {row.name}")
            yield step
            if step.state in (BROKEN, FILTERED):
                return
