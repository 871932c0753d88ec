"""From snapshots and evidence to findings. No I/O."""

from collections import defaultdict
from typing import Dict, List, Optional

from .._core.finding import Finding, why
from .._core.flow import Flow, FlowKey
from .._core.shapes import STEERS
from .._core.snapshot import Evidence, NeutronAnswers, NeutronPort, Snapshot
from .._kinds.flows import judge_flows
from .._kinds.owners import Owners
from .._kinds.rows import judge_leftovers, judge_rows

# A port that is being plugged passes through these states, so one sighting means nothing.
_PASSING_KINDS = ("miswired", "hybrid_plug", "trunk_port", "qos")


def judge(snapshot: Snapshot, evidence: Evidence, min_row_age: int) -> List[Finding]:
    """The findings of one look."""
    owners = Owners(evidence)
    flows = judge_flows(snapshot, owners)
    inherited = {f.row.uuid: f.why for f in flows if f.row and f.why.code == "number_inherited"}
    live = {row.ofport: row for row in snapshot.rows if row.is_live}
    for row in snapshot.rows if evidence.former_ofports else ():
        heir = live.get((evidence.former_ofports or {}).get(row.mac))
        if heir:
            inherited[row.uuid] = why("number_inherited", heir=heir.name, name=row.name)
    rows = [
        found._replace(why=inherited[found.row.uuid])
        if found.is_stale and found.row and found.row.uuid in inherited
        else found
        for found in judge_rows(snapshot, evidence, owners, min_row_age)
    ]
    return _name_ports(flows + rows + judge_leftovers(snapshot, owners), evidence.neutron)


def confirm(earlier: List[Finding], later: List[Finding]) -> List[Finding]:
    """The later look's findings. Only what was stale in both looks stays stale."""
    before = {finding.id: finding for finding in earlier}
    confirmed = []
    for finding in later:
        previous = before.get(finding.id)
        if previous is None:
            if finding.kind not in _PASSING_KINDS:
                confirmed.append(finding.held("unsettled"))
            continue
        # A row may come of age between the looks; that is not a change of evidence.
        steady = previous.is_stale or previous.why.code == "too_young"
        if not steady or not _flows_were_there(previous, finding):
            finding = finding.held("unsettled")
        packets = {flow.key: flow.packets for flow in _steering(finding)}
        confirmed.append(finding._replace(dropping_traffic=_counters_rose(_steering(previous), packets)))
    return confirmed


def _flows_were_there(previous: Finding, finding: Finding) -> bool:
    known = {port_flow.flow[:4] for port_flow in previous.port_flows}
    return all(port_flow.flow[:4] in known for port_flow in finding.port_flows)


def _steering(finding: Finding) -> List[Flow]:
    return [each.flow for each in finding.port_flows if each.shape.role == STEERS]


def _counters_rose(before: List[Flow], packets: Dict[FlowKey, int]) -> bool:
    return any(packets.get(flow.key, 0) > flow.packets for flow in before)


def mark_dropping(findings: List[Finding], later: List[Flow]) -> List[Finding]:
    packets = {flow.key: flow.packets for flow in later}
    return [finding._replace(dropping_traffic=_counters_rose(_steering(finding), packets)) for finding in findings]


def _name_ports(findings: List[Finding], answers: Optional[NeutronAnswers]) -> List[Finding]:
    if not answers:
        return findings
    by_id = {port.id: port for port in answers.ports}
    by_mac: Dict[str, List[NeutronPort]] = defaultdict(list)
    for port in answers.ports:
        by_mac[port.mac].append(port)

    def ports_of(finding: Finding) -> List[NeutronPort]:
        if finding.row and finding.row.port_id:
            return [by_id[finding.row.port_id]] if finding.row.port_id in by_id else []
        return [port for mac in finding.macs for port in by_mac.get(mac, ())]

    return [finding._replace(neutron_ports=ports_of(finding)) for finding in findings]
