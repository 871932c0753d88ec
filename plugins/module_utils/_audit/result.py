"""Makes a result of a survey. Results stay small: they cross the network for every host."""

from collections import Counter
from typing import Sequence

from .._base.text import timestamp
from .._findings.finding import Finding, Step, count_ports, stale
from .._findings.look import Look
from .._findings.selection import Selection
from .._model.directory import arp_addresses
from .._model.parts import INTENT, NEUTRON
from .._model.snapshot import Row
from .._results import audit
from .._results.audit import AuditResult, Counts, DescribedFinding, LivePort, Verdicts
from .._settings.groups import SelectionSettings
from .survey import Survey
from .verdicts import not_checked, unchecked_kinds

MAX_LIVE_PORTS, MAX_LIVE_PORTS_BESIDE_MANY_FINDINGS = 300, 100  # The findings' ids are never cut, and need the room.
MANY_FINDINGS, MAX_HURT_PORTS = 300, 10
AGENT_REMEMBERS = (
    "An unfixed agent remembers the removed ports until it restarts, and may delete the flows of a port that gets one "
    "of their numbers. Run patch_agent."
)
LEFTOVER_OVN_REMOTE = "external_ids:ovn-remote is set, but the bridge is the OVS agent's, and was judged as that."


def summary(findings: Sequence[Finding]) -> Counts:
    removable, held = stale(findings), [finding for finding in findings if not finding.is_stale]
    return Counts(
        stale_flows=sum(len(finding.flows) for finding in removable),
        stale_rows=sum(finding.kind.is_dead_row or finding.remedy.removes_rows for finding in removable),
        held_flows=sum(len(finding.flows) for finding in held),
        held_rows=sum(finding.kind.is_dead_row for finding in held),
    )


def _port(row: Row, look: Look) -> LivePort:
    """Nova has written addresses into its domains only since Wallaby, so the firewall's flows stand in for them."""
    domain = look.domain_of(row)
    ips = [ip for each in domain.interfaces if each.mac == row.mac for ip in each.ips] if domain else []
    name = domain.display_name if domain else ""
    return LivePort(row.mac, row.port_id, row.instance_id, name, ips or arp_addresses(look.snapshot, row))


def describe(finding: Finding, look: Look) -> DescribedFinding:
    row, flows, ports = finding.row, finding.flows, finding.neutron_ports or ()
    # Networks may share a MAC; then no single port can be named.
    port = ports[0] if len(ports) == 1 else None
    cure, intended = finding.cure_on(look.snapshot), look.intended_ports.get(row.port_id) if row else None
    return DescribedFinding(
        id=finding.id,
        kind=finding.kind.name,
        verdict=finding.why.reason.verdict,
        needs_action=finding.needs_action,
        reason_code=finding.why.code,
        reason=finding.reason,
        cure=cure.text if cure else None,
        cure_data=cure,
        trace=finding.trace_on(look.snapshot),
        accepted=audit.AcceptedUntil(finding.accepted.why, finding.accepted.until) if finding.accepted else None,
        hurts=[audit.HurtPort(each.name, _port(each, look)) for each in finding.hurts[:MAX_HURT_PORTS]],
        hurts_omitted=len(finding.hurts[MAX_HURT_PORTS:]),
        ofport=finding.ofport,
        macs=list(finding.macs),
        port_name=row.name if row else None,
        port_id=(row and row.port_id) or (port and port.id) or None,
        instance_id=(row and row.instance_id) or (port and port.instance_id) or None,
        vm_name=(_port(row, look).vm_name or None) if row else None,
        project_id=(port and port.project_id) or (intended and intended.project_id) or None,
        present_host=(port and port.host) or None,
        bound_elsewhere=bool(port and port.is_bound_elsewhere),
        tag=row.tag if row else None,
        first_seen=timestamp(finding.sighting.at) if finding.sighting else None,
        flow_count=len(flows),
        tables={str(table): count for table, count in sorted(Counter(flow.table for flow in flows).items())},
        steers_traffic=bool(finding.steered_macs),
        dropping_traffic=finding.dropping_traffic,
        too_open=finding.is_too_open,
    )


def _subjects(findings: Sequence[Finding]) -> audit.Subjects:
    harmful = [finding for finding in findings if finding.needs_action]
    return audit.Subjects(
        stale_ids=[finding.id for finding in findings if finding.is_stale],
        held_ids=[finding.id for finding in findings if not finding.is_stale],
        miswired_ids=[finding.id for finding in findings if finding.is_broken_port],
        action_ids=[finding.id for finding in harmful],
        too_open_ids=[finding.id for finding in harmful if finding.is_too_open],
        restart_ids=[finding.id for finding in harmful if finding.needs_restart],
        rewirable_ids=[finding.id for finding in harmful if finding.remedy.rewire],
        disowned_rows=[f.row.name for f in harmful if f.row and f.is_too_open and f.kind.step == Step.TAG],
        stranded_ids=[finding.id for finding in harmful if finding.remedy.put_back],
        macs=sorted({mac for finding in findings for mac in finding.macs}),
        steered_macs=sorted({mac for finding in harmful for mac in finding.steered_macs}),
        dropping_macs=sorted({mac for f in harmful if f.dropping_traffic for mac in f.steered_macs}),
        dormant_macs=sorted({mac for f in findings if not f.needs_action for mac in f.steered_macs}),
        cut_off_macs=sorted({row.mac for finding in harmful for row in finding.hurts if row.mac}),
        port_ids=sorted({finding.row.port_id for finding in findings if finding.row and finding.row.port_id}),
    )


def not_applicable(why: str) -> AuditResult:
    return AuditResult(Verdicts(audit.NOT_APPLICABLE), passed_over=why)


def _verdicts(survey: Survey, to_list: Sequence[Finding], limit: int) -> Verdicts:
    findings = survey.findings
    held_reasons = Counter("accepted" if f.accepted else f.why.code for f in findings if not f.is_stale)
    worst_first = sorted(
        to_list,
        key=lambda f: (
            not f.needs_action,
            not f.is_too_open,
            not f.dropping_traffic,
            -len(f.hurts),
            not f.is_broken_port,
        ),
    )
    return Verdicts(
        status=audit.FINDINGS if findings else audit.CLEAN,
        summary=summary(findings),
        subjects=_subjects(findings),
        tally=audit.Tally(sum(f.needs_action for f in findings), count_ports(stale(findings)), held_reasons),
        findings=[describe(finding, survey.look) for finding in worst_first[:limit]],
        findings_omitted=len(worst_first[limit:]),
    )


def report(survey: Survey, settings: SelectionSettings, notes: Sequence[str]) -> AuditResult:
    snapshot, findings, selection = survey.snapshot, survey.findings, Selection.of(settings)
    gaps = selection.not_checked + not_checked(survey.look)
    notes = [*gaps, *notes, *selection.notes(survey.judged, survey.look), *selection.lapsed(findings, survey.look)]
    notes += survey.look.comparison.departures
    notes += [LEFTOVER_OVN_REMOTE] if snapshot.has_ovn_remote and not snapshot.is_ovn else []
    live = [row for row in snapshot.rows if row.is_live and row.mac]
    most = MAX_LIVE_PORTS_BESIDE_MANY_FINDINGS if len(findings) > MANY_FINDINGS else MAX_LIVE_PORTS
    flows, rows = len(snapshot.flows), len(snapshot.rows)
    seen = audit.Seen(
        bridge=audit.BridgeSummary(snapshot.bridge, snapshot.backend, flows, rows, snapshot.database),
        asked_neutron=survey.look.unasked != {NEUTRON, INTENT},
        narrowed=bool(settings.only),
        not_checked=gaps,
        unchecked_kinds=unchecked_kinds(survey.look),
        unmatched=selection.unmatched(survey.judged, survey.look),
        live_macs=sorted({row.mac for row in live}),
        live_ports=[_port(row, survey.look) for row in live[:most]],
        live_ports_omitted=len(live[most:]),
        hostname=snapshot.hostname,
        observed_at=snapshot.taken_at,
        notes=list(dict.fromkeys(notes)),
    )
    return AuditResult(_verdicts(survey, findings, settings.max_findings), seen)


def afterwards(before: Survey, last: Survey, limit: int) -> Verdicts:
    """The last look. Of its findings, only those that are new or have a new reason are described again."""
    known = {(finding.id, finding.why.code) for finding in before.findings}
    return _verdicts(last, [each for each in last.findings if (each.id, each.why.code) not in known], limit)
