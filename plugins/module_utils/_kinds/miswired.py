"""A live port whose flows are missing or wrong."""

import re
from typing import Dict, Iterator, List, Optional, Set, Tuple

from .._findings import cures
from .._findings.finding import Finding, Kind, Remedy, Why, about_row, alarms, traced
from .._findings.look import Look
from .._model import shapes
from .._model.flow import Flow
from .._model.parts import AGENT, WHOLE_FLOWS
from .._model.shapes import FILTERS, PortFlow
from .._model.tables import ARP_SPOOF, CANARY
from .._model.wiring import WiredPort
from .._paths.blame import OF_THE_PORT, Failure
from .._paths.endpoints import Endpoint

KIND = Kind(
    "miswired", transient=True, is_broken_port=True, needs=[AGENT, WHOLE_FLOWS], checks="the flows of live ports"
)

_REWIRE = "Rewire {name}: set rewire, or update the port in Neutron."
STEERED_TO_DEAD_PORT = alarms(
    "steered_to_dead_port",
    "{mac} of the live port {name} is steered to the dead ofport {target}. "
    "Removing the flows would bypass its security group. " + _REWIRE,
    cures.RESTART_AGENT,
)
STEERED_TO_OTHER_PORT = alarms(
    "steered_to_other_port", "{mac} of the live port {name} is steered to {other}. " + _REWIRE, cures.RESTART_AGENT
)
LOST_FLOWS = alarms(
    "lost_flows",
    "The live port {name} lacks some of its flows, so it is cut off or unfiltered. " + _REWIRE,
    cures.RESTART_AGENT,
)
WRONG_VLAN = alarms(
    "wrong_vlan",
    "The agent wired {name} for VLAN {vlan}, but its tag is {tag}. " + _REWIRE + " If that fails, restart the agent.",
    cures.RESTART_AGENT,
)
DROPPED_WHILE_UP = alarms(
    "dropped_while_up",
    "{name} is enabled, but the drop flow from when it was down remains. Restart the agent.",
    cures.RESTART_AGENT,
)
INHERITED_RULES = alarms(
    "inherited_rules",
    "{name} has firewall flows of the port that had ofport {ofport} before it, such as {example}. "
    "They may allow what its own security groups do not. " + _REWIRE,
    cures.RESTART_AGENT,
)

_TICK = 0.01  # Ages are printed in milliseconds.
_RESTORED_FLOWS_PER_SECOND = 5000  # At least this many come back each second when Open vSwitch restarts.

Steering = Set[Tuple[int, int, str, int]]  # Table, priority, MAC and VLAN.


def _finding(port: WiredPort, why: Why) -> Finding:
    cured_by_rewiring = port.row.can_be_rewired and why.reason is not DROPPED_WHILE_UP
    remedy = Remedy(rewire=port.row if cured_by_rewiring else None)
    hurts = [] if why.reason is INHERITED_RULES else [port.row]
    return about_row(KIND, port.row, why)._replace(remedy=remedy, hurts=hurts)


def _of_misrouted_flows(look: Look) -> Dict[int, Finding]:
    found: Dict[int, Finding] = {}
    for port_flow in look.leftovers.misrouted:
        port, other = look.wiring.holders(port_flow)[0], look.wiring.live_ports.get(port_flow.ofport or 0)
        if other:
            why = STEERED_TO_OTHER_PORT(mac=port_flow.mac, name=port.row.name, other=other.row.name)
        else:
            why = STEERED_TO_DEAD_PORT(mac=port_flow.mac, name=port.row.name, target=port_flow.ofport)
        finding = found.get(port.ofport) or _finding(port, why)._replace(macs=())
        found[port.ofport] = finding._replace(
            macs=tuple(sorted({*finding.macs, port_flow.mac})), port_flows=[*finding.port_flows, port_flow]
        )
    return found


def _wrong(port: WiredPort) -> Optional[Why]:
    row = port.row
    if port.with_role(shapes.DROP):
        return DROPPED_WHILE_UP(name=row.name)
    noted = (row.port_config or {}).get("tag", "")
    wired_for = [entry.vlans for entry in port.firewall_entries] + (
        [frozenset([int(noted)])] if re.fullmatch("[0-9]{1,4}", noted) else []
    )
    other = next((vlans for vlans in wired_for if vlans and row.tag not in vlans), None)
    return WRONG_VLAN(name=row.name, vlan=min(other), tag=row.tag) if other else None


def _lacks_flows(look: Look, port: WiredPort, filters_ports: bool, steered: Steering) -> bool:
    """A trace decides, unless there is none, or so little is left that nothing shows what the port may send."""
    row, entries = port.row, port.firewall_entries
    is_traced = row.name in look.paths.ports and bool(look.paths.ports[row.name].segment.entrances)
    if filters_ports and not any(entry.shape.feature == "firewall" for entry in entries):
        return not is_traced or port.ofport not in look.snapshot.flows.lines_by_reg5
    # An address pair may have a multicast MAC, and flows that steer those are not read as a port's.
    sources = set(filter(shapes.UNICAST_MAC.fullmatch, port.sends_from))
    for entry in (entry for entry in entries if entry.leads_to_filter):
        needed = {(*place, mac, row.tag) for mac in sources for place in FILTERS[entry.shape.feature].steering}
        if not sources or not (is_traced or needed <= steered):
            return True
    return False


def _may_have_no_address(look: Look, port: Endpoint) -> bool:
    """Nova has booted a VM on such a port only since it lists a VM's addresses in its domain."""
    if port.vlans or port.row.serves_a_container or not port.device.instance_id:
        return True
    domain = look.domain_of(port.device)
    return any(each.is_addressless and each.mac == port.row.mac for each in (domain.interfaces if domain else ()))


def _of_failure(look: Look, failure: Failure) -> Iterator[Finding]:
    port = failure.fault.path.port
    is_a_guess = port and not port.addresses and failure.hop.flow.table == ARP_SPOOF
    if port and failure.owner == OF_THE_PORT and not (is_a_guess and _may_have_no_address(look, port)):
        yield traced(_finding(look.wiring.live_ports[port.row.ofport or 0], LOST_FLOWS(name=port.row.name)), failure)


def _older_rules(look: Look, port: WiredPort, entry: PortFlow) -> List[Flow]:
    """The agent writes a port's entry flow and then all of its rules, so an older rule was another port's."""
    dump, limit = look.snapshot.flows, entry.flow.age + look.snapshot.dump_seconds + _TICK
    if dump.oldest_age(port.ofport) <= limit:
        return []
    return [
        flow
        for flow in dump.matching_reg5(port.ofport)[0]
        if flow.age > limit and (flow.cookie or not entry.flow.cookie)  # Neutron sets a cookie, and people seldom do.
        if any(flow.table == table and flow.priority in rules for table, rules in FILTERS[entry.shape.feature].rules)
    ]


def _of_another_network(look: Look, port: WiredPort) -> List[Flow]:
    """Shows without ages: two networks' flows under one number, where the agent writes only one's."""
    dump = look.snapshot.flows
    zones = dump.zones(port.ofport)
    if len(zones) < 2:
        return []
    foreign = set(map(str, zones - {port.row.tag}))
    return [flow for flow in dump.matching_reg5(port.ofport)[0] if flow.fields.get("ct_zone") in foreign]


def _seen_before_a_restart(look: Look, port: WiredPort, entry: PortFlow) -> List[Flow]:
    """A restart of Open vSwitch gives every flow the marker's age."""
    remembered = look.memory.of_findings.get(f"{KIND.name}:{port.row.uuid}")
    if not isinstance(remembered, list):
        return []
    dump = look.snapshot.flows
    restored = max(flow.age for flow in dump.others if flow.table == CANARY)
    if restored - entry.flow.age > 1 + len(dump) / _RESTORED_FLOWS_PER_SECOND:
        return []  # The agent has wired the port since.
    flows = [flow for flow in dump.matching_reg5(port.ofport)[0] if flow.selector in remembered]
    return flows if len(flows) == len(remembered) else []


def _inherited(look: Look, port: WiredPort) -> Optional[Finding]:
    for entry in (entry for entry in port.firewall_entries if entry.leads_to_filter):
        flows = _older_rules(look, port, entry) or _seen_before_a_restart(look, port, entry)
        flows = flows or _of_another_network(look, port)
        # A restarted agent numbers its conjunctions anew. Until it sweeps, the old ids keep flows, to no effect.
        if any("conj_id=" not in flow.match for flow in flows):
            selectors = sorted(flow.selector for flow in flows)
            why = INHERITED_RULES(name=port.row.name, ofport=port.ofport, example=selectors[-1])
            return _finding(port, why)._replace(unknown_flows=flows, remember=selectors[-20:], age=entry.flow.age)
    return None


def judge(look: Look) -> Iterator[Finding]:
    misrouted = _of_misrouted_flows(look)
    filters_ports = look.snapshot.flows.has_firewall and bool(look.has_security_groups)
    yield from misrouted.values()
    steered = {
        (each.flow.table, each.flow.priority, each.mac, vlan)
        for flows in look.wiring.by_ofport.values()
        for each in flows
        if each.shape.names_port_by == shapes.SETS_REG5
        for vlan in each.vlans
    }
    for ofport, port in look.wiring.live_ports.items():
        row = port.row
        if ofport not in misrouted and row.is_neutron_port and (row.mac or not row.has_ids) and row.is_enabled:
            why = _wrong(port) or (
                LOST_FLOWS(name=row.name) if _lacks_flows(look, port, filters_ports, steered) else None
            )
            finding = _finding(port, why) if why else _inherited(look, port)
            if finding:
                yield finding
    for failure in look.paths.failures:
        yield from _of_failure(look, failure)
