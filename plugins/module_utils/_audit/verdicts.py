"""From a look to findings, and from two looks to those that count. No I/O."""

from collections import defaultdict
from typing import Dict, List, Optional

from .._base.text import listed
from .._findings import cures
from .._findings.finding import Finding, alarms, traced, waits
from .._findings.look import INCOMPLETE_REPORT, Look
from .._guards.probes import Blocked, Prober
from .._kinds.registry import KINDS
from .._model.flow import Flow, FlowKey
from .._model.l2population import RemotePorts
from .._model.parts import NEUTRON, WHOLE_FLOWS

UNSETTLED = waits("unsettled", "It was not stale in both looks. The next run judges it again.")
NOT_AGENT_BRIDGE = alarms(
    "not_agent_bridge",
    "The bridge lacks the flow in table 23 by which the OVS agent marks it as its own. Check that the agent runs.",
    cures.RESTART_AGENT,
)
NO_BUNDLES = alarms(
    "no_bundles", "The bridge lacks OpenFlow13, which a guarded delete needs. Add it to the bridge's protocols."
)
NO_GUARD = alarms(
    "no_guard",
    "Nothing would catch its port coming back during the delete, because {cause}. Restart the agent instead.",
    cures.RESTART_AGENT,
)
SHARED_MAC = alarms(
    "shared_mac",
    "{other} also has {mac}, and the agent could delete its steering if {name} went. "
    "When that VM can take a pause, delete the port by hand and clean up with rewire.",
    cures.DELETE_PORT,
)
RUNS_ELSEWHERE = alarms(
    "runs_elsewhere",
    "{mac} may be in use on another host, and if {name} went, l2population would make the other hosts forget where. "
    "Delete the port by hand. If its VM runs, then restart the agent on the VM's host, which announces it again.",
    cures.DELETE_PORT,
)

ByKind = Dict[str, List[Finding]]


def _unless_a_mac_is_shared(finding: Finding, look: Look) -> Finding:
    """With a row, the agent deletes the steering of all that port's MACs, whoever else has them."""
    rows = finding.remedy.rows if finding.is_stale else []
    for row in (row for row in rows if row.bridge == look.snapshot.bridge):
        wired = look.wiring.live_ports.get(row.ofport or 0)
        for mac in sorted(wired.sends_from if wired else finding.remedy.former_macs):
            others = [port.row.name for port in look.wiring.sharers(row, mac) if port.row not in rows]
            if others:
                return finding.held(SHARED_MAC(other=others[0], mac=mac, name=row.name))
    return finding


def _minding_address_pairs(finding: Finding, look: Look) -> Finding:
    """The agent must not see a row go that may have had an address pair. A port that shares it could be arriving."""
    row = finding.remedy.remove_row if finding.is_stale and finding.kind.is_dead_row else None
    if row and row.mac and look.snapshot.flows.has_firewall and set(finding.remedy.former_macs) != {row.mac}:
        return finding._replace(remedy=finding.remedy._replace(is_quiet=True))
    return finding


def _minding_other_hosts(finding: Finding, remote: RemotePorts) -> Finding:
    """A dead row can go unnoticed. For a live one the agent must delete the flows, and so would report it down."""
    is_deleted = finding.neutron_ports is not None and not finding.neutron_ports
    for row in finding.remedy.rows if finding.is_stale and not is_deleted else ():
        if row.port_config and remote.may_include(row):
            if finding.kind.is_dead_row:
                return finding._replace(remedy=finding.remedy._replace(is_quiet=True))
            return finding.held(RUNS_ELSEWHERE(mac=row.mac, name=row.name))
    return finding


def _if_it_can_be_removed_safely(finding: Finding, look: Look, prober: Prober) -> Finding:
    flows = finding.remedy.remove_flows
    if not finding.is_stale or not flows:
        return finding
    if look.snapshot.cut_dumps and WHOLE_FLOWS in look.unseen:
        return finding.held(INCOMPLETE_REPORT(part="flow dump"))
    if look.snapshot.backend != "ovs_agent":
        return finding.held(NOT_AGENT_BRIDGE())
    if not look.snapshot.has_bundles:
        return finding.held(NO_BUNDLES())
    if not all(each.shape.guards for each in flows):
        return finding.held(NO_GUARD(cause="one of its flows has a shape without a guard"))
    try:
        return finding._replace(probes=prober.probes(flows, leaving=True))
    except Blocked as blocked:
        return finding.held(NO_GUARD(cause=f"the flow {blocked.flow.selector} is in the guard's way"))


def _named(finding: Finding, look: Look) -> Finding:
    known = (each.ports_of(finding) for each in look.evidence)
    return finding._replace(neutron_ports=next((p for p in known if p is not None), None))


def _without_symptoms(findings: List[Finding]) -> List[Finding]:
    explained = {each.row.uuid for each in findings if each.row and each.kind.is_root_cause}
    of_broken_ports = (each for each in findings if each.kind.is_broken_port and not each.kind.is_root_cause)
    symptoms = {each.id for each in of_broken_ports if each.row and each.row.uuid in explained}
    return [each for each in findings if each.id not in symptoms]


def _one_for_each_cause(findings: List[Finding]) -> List[Finding]:
    """A trace that fails for a port which is known to be cut off says nothing new. The others are put together."""
    by_id = {each.id: each for each in findings if not each.failures}
    causes = [each for each in by_id.values() if each.needs_action and each.kind.fails_traces]
    explained = {row.name for each in causes for row in each.hurts}
    groups: Dict[str, List[Finding]] = defaultdict(list)
    for finding in (each for each in findings if each.failures):
        failure = finding.failures[0].less(explained)
        if failure:
            groups[finding.id].append(traced(finding, failure))
    for first, *rest in groups.values():
        hurts = {row.name: row for each in (first, *rest) for row in each.hurts}
        by_flow = {(f.hop.bridge, f.hop.flow.key): f for each in reversed((first, *rest)) for f in each.failures}
        failures = [first.failures[0], *(each for each in by_flow.values() if each is not first.failures[0])]
        by_id[first.id] = first._replace(hurts=list(hurts.values()), failures=failures)
    return [by_id.pop(each.id) for each in findings if each.id in by_id]


def _of_kinds(look: Look, removable: bool) -> ByKind:
    unseen = look.unseen.keys()
    due = (each for each in KINDS if each[0].removable == removable and unseen.isdisjoint(each[0].needs))
    by_kind = {kind.name: [_named(found, look) for found in judge_kind(look)] for kind, judge_kind in due}
    for finding in (each for own in by_kind.values() for each in own):
        if finding.is_stale and not (removable and finding.remedy.removes):
            raise AssertionError(f"{finding.id} is stale, but its kind has no way to remove it")
    return by_kind


def judge_removable(look: Look) -> ByKind:
    """What a clean-up may remove rests on no trace, so those kinds can be judged while the switch traces."""
    prober, remote = Prober(look.snapshot), RemotePorts(look.topology)

    def vetted(finding: Finding) -> Finding:
        harmless_here = _minding_address_pairs(_unless_a_mac_is_shared(finding, look), look)
        return _if_it_can_be_removed_safely(_minding_other_hosts(harmless_here, remote), look, prober)

    return {name: list(map(vetted, own)) for name, own in _of_kinds(look, removable=True).items()}


def judge(look: Look, removable: Optional[ByKind] = None) -> List[Finding]:
    """The findings of one look. The removable kinds may have been judged already."""
    by_kind = {**(removable or judge_removable(look)), **_of_kinds(look, removable=False)}
    found = [finding for kind, _judge in KINDS for finding in by_kind.get(kind.name, ())]
    return _without_symptoms(_one_for_each_cause(found))


def ports_to_ask_about(look: Look) -> List[str]:
    """The ids of the live ports, if a kind that could be judged here needs or uses Neutron's answers."""
    unseen = look.unseen.keys() - {NEUTRON}
    if any(NEUTRON in (*kind.needs, *kind.uses) and unseen.isdisjoint(kind.needs) for kind, _judge in KINDS):
        return sorted({row.port_id for row in look.topology.ports} - {""})
    return []


def unchecked_kinds(look: Look) -> List[str]:
    unseen = look.unseen.keys()
    return [kind.name for kind, _judge in KINDS if not unseen.isdisjoint(kind.needs)]


def not_checked(look: Look) -> List[str]:
    """A run that does not ask Neutron makes no claim about the kinds that need it, so they are no gap in it."""
    unseen, snapshot = look.unseen, look.snapshot
    by_cause: Dict[str, List[str]] = defaultdict(list)
    for kind, _judge in KINDS:
        missing = [part for part in kind.needs if part in unseen]
        if missing and kind.checks and look.unasked.isdisjoint(missing):
            by_cause[unseen[missing[0]]].append(kind.checks)
    unread = {link.bridge for link in look.topology.links} - {"", *snapshot.other_flows}
    if unread and not snapshot.is_ovn:
        by_cause["no whole dump could be read"].append(f"the flows of {listed(sorted(unread))}")
    return [f"Not checked: {listed(what, 9)}, because {cause}." for cause, what in by_cause.items()] + look.gaps


def confirm(earlier: List[Finding], later: List[Finding], seconds_between: float) -> List[Finding]:
    """The later look's findings. Only what was stale in both looks stays stale."""
    before = {finding.id: finding for finding in earlier}
    confirmed = []
    for finding in later:
        # A busy agent can be caught halfway through a port both times.
        previous = before.get(finding.id) if finding.age >= seconds_between else None
        if previous is None or (finding.claims and set(finding.claims).isdisjoint(previous.claims)):
            if not finding.kind.transient:
                confirmed.append(finding.held(UNSETTLED()))
            continue
        # A row may come of age between the looks; that is not a change of evidence.
        if not (previous.is_stale or previous.only_too_young) or not _flows_were_there(previous, finding):
            finding = finding.held(UNSETTLED())
        packets = {each.flow.key: each.flow.packets for each in finding.steering}
        confirmed.append(finding._replace(dropping_traffic=_counters_rose(previous, packets)))
    return confirmed


def _flows_were_there(previous: Finding, finding: Finding) -> bool:
    known = {port_flow.flow[:4] for port_flow in previous.port_flows}
    return all(port_flow.flow[:4] in known for port_flow in finding.port_flows)


def _counters_rose(before: Finding, packets: Dict[FlowKey, int]) -> bool:
    return any(packets.get(each.flow.key, 0) > each.flow.packets for each in before.steering)


def mark_dropping(findings: List[Finding], later: List[Flow]) -> List[Finding]:
    packets = {flow.key: flow.packets for flow in later}
    return [finding._replace(dropping_traffic=_counters_rose(finding, packets)) for finding in findings]
