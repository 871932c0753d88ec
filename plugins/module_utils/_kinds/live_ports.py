"""Judges whether the agent has wired each live port as it should."""

from typing import Dict, List, Optional, Set, Tuple

from .._core import shapes
from .._core.finding import Finding, Why, about_row, why
from .._core.shapes import PortFlow
from .._core.snapshot import ROUTER_PORT_PREFIXES, Snapshot
from .._core.wiring import LivePort, Wiring

_FIREWALL_STEERING_TABLES = (60, 73)


def _with_role(wiring: Wiring, ofport: int, role: str) -> List[PortFlow]:
    return [port_flow for port_flow in wiring.by_ofport.get(ofport, ()) if port_flow.shape.role == role]


def _firewall_entry(wiring: Wiring, ofport: int) -> Optional[PortFlow]:
    return next((f for f in _with_role(wiring, ofport, shapes.ENTRY) if f.shape.feature == "firewall"), None)


def _is_filtered(entry: PortFlow) -> bool:
    return "resubmit(,71)" in entry.flow.actions


def strangers(wiring: Wiring, ofport: int, port: LivePort) -> List[PortFlow]:
    """Flows that steer to this port a MAC that it does not have."""
    steering = _with_role(wiring, ofport, shapes.STEERS)
    foreign = [port_flow for port_flow in steering if port_flow.mac not in port.macs]
    if not foreign or not port.row.mac or not port.row.is_enabled:
        return []
    # Address pairs show only in the port's own flows. Unless those are whole, a pair would look foreign.
    entry = _firewall_entry(wiring, ofport)
    if entry is None:
        foreign = [port_flow for port_flow in foreign if port_flow.shape.names_port_by == shapes.OUTPUT]
        whole = port.row.mac in wiring.sent_from.get(ofport, ())
    else:
        whole = not _is_filtered(entry) or port.row.mac in wiring.sent_from.get(ofport, ())
    if port.row.name.startswith(ROUTER_PORT_PREFIXES):  # DVR sends a subnet's gateway MAC there.
        foreign = [port_flow for port_flow in foreign if port_flow.shape.names_port_by != shapes.OUTPUT]
    return foreign if whole else []


def _own_fault(
    wiring: Wiring, ofport: int, port: LivePort, steered: Optional[Set[Tuple[int, str, int]]]
) -> Optional[Why]:
    row = port.row
    if not (row.port_id and row.mac and row.is_enabled):
        return None
    if _with_role(wiring, ofport, shapes.DROP):
        return why("dropped_while_up", name=row.name)
    if steered is None:
        return None
    entry = _firewall_entry(wiring, ofport)
    if entry is None:
        return why("lost_flows", name=row.name)
    if entry.vlans and row.tag not in entry.vlans:
        return why("wrong_vlan", name=row.name, vlan=min(entry.vlans), tag=row.tag)
    if _is_filtered(entry):
        # An address pair may have a multicast MAC, and flows that steer those are not read as a port's.
        sources = set(filter(shapes.UNICAST_MAC.fullmatch, wiring.sent_from.get(ofport, ())))
        if not sources or any((t, mac, row.tag) not in steered for mac in sources for t in _FIREWALL_STEERING_TABLES):
            return why("lost_flows", name=row.name)
    return None


def judge_live_ports(snapshot: Snapshot, wiring: Wiring, misrouted: List[PortFlow]) -> List[Finding]:
    """One finding for each miswired port. `misrouted` flows send a live port's MAC somewhere else."""
    found: Dict[str, Finding] = {}
    for port_flow in misrouted:
        row = wiring.holders(port_flow)[0].row
        other = wiring.live_ports.get(port_flow.ofport or 0)
        if other:
            reason = why("steered_to_other_port", mac=port_flow.mac, name=row.name, other=other.row.name)
        else:
            reason = why("steered_to_dead_port", mac=port_flow.mac, name=row.name, target=port_flow.ofport)
        finding = found.get(row.uuid) or about_row("miswired", row, reason)._replace(macs=())
        found[row.uuid] = finding._replace(
            macs=tuple(sorted({*finding.macs, port_flow.mac})), port_flows=[*finding.port_flows, port_flow]
        )
    steered = None
    if snapshot.flows.has_firewall:
        steered = {
            (port_flow.flow.table, port_flow.mac, vlan)
            for flows in wiring.by_ofport.values()
            for port_flow in flows
            if port_flow.shape.names_port_by == shapes.SETS_REG5
            for vlan in port_flow.vlans
        }
    for ofport, port in wiring.live_ports.items():
        fault = None if port.row.uuid in found else _own_fault(wiring, ofport, port, steered)
        if fault:
            found[port.row.uuid] = about_row("miswired", port.row, fault)
    return list(found.values())
