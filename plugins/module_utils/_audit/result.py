"""Findings as a module's return values. Results stay small: they cross the network for every host."""

from collections import Counter
from typing import Any, Dict, Iterable, List, Sequence

from .._base.json_form import to_json
from .._base.text import timestamp
from .._findings.finding import Finding, stale_ports
from .._findings.selection import Selection
from .._model.snapshot import Row, Snapshot
from .._settings.groups import SelectionSettings
from .survey import Survey
from .verdicts import not_checked, unchecked_kinds

MAX_LIVE_PORTS = 300
MAX_HURT_PORTS = 10
AGENT_REMEMBERS = (
    "An unfixed agent remembers the removed ports until it restarts, and may delete the flows of a port that gets one "
    "of their numbers. Run patch_agent."
)
LEFTOVER_OVN_REMOTE = "external_ids:ovn-remote is set, but the bridge is the OVS agent's, and was judged as that."


def _flow_count(finding: Finding) -> int:
    return len(finding.port_flows) + len(finding.unknown_flows)


def summary(findings: Iterable[Finding]) -> Dict[str, int]:
    counts = {"stale_flows": 0, "stale_rows": 0, "held_flows": 0, "held_rows": 0}
    for finding in findings:
        counts[f"{finding.verdict}_flows"] += _flow_count(finding)
        counts[f"{finding.verdict}_rows"] += finding.kind.is_dead_row or (
            finding.is_stale and finding.remedy.removes_rows
        )
    return counts


def _port(row: Row) -> Dict[str, str]:
    return {"mac": row.mac, "port_id": row.port_id, "instance_id": row.instance_id}


def describe(finding: Finding, snapshot: Snapshot) -> Dict[str, Any]:
    row, flows, ports = finding.row, finding.flows, finding.neutron_ports or ()
    # Networks may share a MAC; then no single port can be named.
    port = ports[0] if len(ports) == 1 else None
    cure = finding.cure_on(snapshot)
    return {
        "id": finding.id,
        "kind": finding.kind.name,
        "verdict": finding.verdict,
        "needs_action": finding.needs_action,
        "reason_code": finding.why.code,
        "reason": finding.reason,
        "cure": cure.text if cure else None,
        "cure_data": to_json(cure),
        "accepted": finding.accepted and {"why": finding.accepted.why, "until": finding.accepted.until},
        "hurts": [{"port_name": each.name, **_port(each)} for each in finding.hurts[:MAX_HURT_PORTS]],
        "hurts_omitted": len(finding.hurts[MAX_HURT_PORTS:]),
        "ofport": finding.ofport,
        "macs": list(finding.macs),
        "port_name": row.name if row else None,
        "port_id": (row and row.port_id) or (port and port.id) or None,
        "instance_id": (row and row.instance_id) or (port and port.instance_id) or None,
        "project_id": port.project_id if port else None,
        "present_host": (port and port.host) or None,
        "bound_elsewhere": bool(port and port.is_bound_elsewhere),
        "tag": row.tag if row else None,
        "first_seen": timestamp(finding.sighting.at) if finding.sighting else None,
        "flow_count": len(flows),
        "tables": {str(table): count for table, count in sorted(Counter(flow.table for flow in flows).items())},
        "steers_traffic": bool(steered_macs(finding)),
        "dropping_traffic": finding.dropping_traffic,
    }


def steered_macs(finding: Finding) -> List[str]:
    return [each.mac for each in finding.steering]


def _listed(findings: Sequence[Finding], limit: int, snapshot: Snapshot) -> Dict[str, Any]:
    worst_first = sorted(
        findings, key=lambda f: (not f.needs_action, not f.dropping_traffic, -len(f.hurts), not f.is_broken_port)
    )
    return {
        "findings": [describe(finding, snapshot) for finding in worst_first[:limit]],
        "findings_omitted": max(0, len(findings) - limit),
    }


def _subjects(findings: Sequence[Finding]) -> Dict[str, List[str]]:
    harmful = [finding for finding in findings if finding.needs_action]
    return {
        "stale_ids": [finding.id for finding in findings if finding.is_stale],
        "held_ids": [finding.id for finding in findings if not finding.is_stale],
        "miswired_ids": [finding.id for finding in findings if finding.is_broken_port],
        "action_ids": [finding.id for finding in harmful],
        "rewirable_ids": [finding.id for finding in harmful if finding.remedy.rewire],
        "stranded_ids": [finding.id for finding in harmful if finding.remedy.put_back],
        "macs": sorted({mac for finding in findings for mac in finding.macs}),
        "steered_macs": sorted({mac for finding in harmful for mac in steered_macs(finding)}),
        "dropping_macs": sorted({mac for f in harmful if f.dropping_traffic for mac in steered_macs(f)}),
        "dormant_macs": sorted({mac for f in findings if not f.needs_action for mac in steered_macs(f)}),
        "cut_off_macs": sorted({row.mac for finding in harmful for row in finding.hurts if row.mac}),
        "port_ids": sorted({finding.row.port_id for finding in findings if finding.row and finding.row.port_id}),
    }


def not_applicable(why: str) -> Dict[str, Any]:
    nothing = {"summary": summary([]), "subjects": _subjects([]), "findings": [], "findings_omitted": 0}
    return {"status": "not_applicable", "status_words": "not_applicable", "passed_over": why, **nothing}


def _verdicts(findings: Sequence[Finding]) -> Dict[str, Any]:
    return {
        "status": "findings" if findings else "clean",
        "summary": summary(findings),
        "subjects": _subjects(findings),
        "held_reasons": dict(Counter("accepted" if f.accepted else f.why.code for f in findings if not f.is_stale)),
        "stale_ports": stale_ports(list(findings)),
        "needs_action": sum(finding.needs_action for finding in findings),
    }


def report(survey: Survey, settings: SelectionSettings, notes: Sequence[str]) -> Dict[str, Any]:
    snapshot, findings, selection = survey.snapshot, survey.findings, Selection.of(settings)
    gaps = selection.not_checked + not_checked(survey.look)
    notes = [*gaps, *notes, *selection.notes(survey.judged, survey.look), *selection.lapsed(findings, survey.look)]
    notes += [LEFTOVER_OVN_REMOTE] if snapshot.has_ovn_remote and not snapshot.is_ovn else []
    live = [row for row in snapshot.rows if row.is_live and row.mac]
    return {
        **_verdicts(findings),
        **_listed(findings, settings.max_findings, snapshot),
        "status_words": "findings" if findings else "clean in part" if gaps else "clean",
        "narrowed": bool(settings.only),
        "not_checked": gaps,
        "unchecked_kinds": unchecked_kinds(survey.look),
        "unmatched": selection.unmatched(survey.judged, survey.look),
        "bridge": {
            "name": snapshot.bridge,
            "backend": snapshot.backend,
            "flows": len(snapshot.flows),
            "ports": len(snapshot.rows),
            "database": snapshot.database,
        },
        "live_macs": sorted({row.mac for row in live}),
        "live_ports": [_port(row) for row in live[:MAX_LIVE_PORTS]],
        "live_ports_omitted": max(0, len(live) - MAX_LIVE_PORTS),
        "hostname": snapshot.hostname,
        "observed_at": snapshot.taken_at,
        "notes": list(dict.fromkeys(notes)),
    }


def afterwards(before: Sequence[Finding], last: Survey, limit: int) -> Dict[str, Any]:
    """The last look. Of its findings, only those that are new or have a new reason are described again."""
    after = last.findings
    known = {(finding.id, finding.why.code) for finding in before}
    new = [finding for finding in after if (finding.id, finding.why.code) not in known]
    return {"remaining": summary(after), "after": {**_verdicts(after), **_listed(new, limit, last.snapshot)}}
