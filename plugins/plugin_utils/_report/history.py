"""A report as a record for the history, and the history's answer put into the report."""

from collections import Counter
from typing import Dict, Mapping, Optional, Sequence

from ...module_utils._base.json_form import to_json
from ...module_utils._base.text import timestamp
from ...module_utils._history import records
from ...module_utils._history.keeping import Comparison
from ...module_utils._history.trend import BACK, NEW, ONGOING, HostChange, kind_of
from ...module_utils._results.agent import CHANGES
from ...module_utils._results.changes import UndoResult
from .document import GoneFinding, Report, TrendCounts
from .host_rows import HostRow
from .hurt_vms import HurtVm
from .registered import HostResults


def _look(row: HostRow, host: HostResults) -> records.RecordedLook:
    """Its ids are whole even where max_findings left a finding's description out."""
    found: Dict[str, records.RecordedFinding] = {}
    for subjects in (host.first.verdicts.subjects, host.last.verdicts.subjects):
        acute = {*subjects.stale_ids, *subjects.action_ids}
        for identity in (*subjects.stale_ids, *subjects.held_ids):
            found[identity] = records.RecordedFinding(identity in acute)
    for each in row.findings:
        finding = each.finding
        known = [finding.port_name, finding.port_id, finding.instance_id]
        for hurt in finding.hurts:
            known += [hurt.port_name, hurt.port.mac, hurt.port.port_id, hurt.port.instance_id]
        details = records.Details(finding.macs, list(filter(None, known)), finding.flow_count)
        found[finding.id] = records.RecordedFinding(each.needs_action, details)
    return records.RecordedLook(found, whole=not host.first.seen.narrowed and not row.errors)


def _done(row: HostRow, host: HostResults) -> records.Done:
    outcome = row.agent.outcome if row.agent and row.agent.outcome in CHANGES else None
    done = records.Done(host.removed_ids, row.run_id, row.rewired, agent=outcome)
    if isinstance(row.restore, UndoResult) and row.restore.restored_ids:
        return done._replace(restored_ids=row.restore.restored_ids, undid=row.restore.run_id)
    return done


def _host_record(row: HostRow, host: HostResults, hurt: Sequence[HurtVm], check_mode: bool) -> records.HostRecord:
    links = [(vm.mac, vm.port_id, vm.instance_id) for vm in hurt]
    links += [(mac, f.finding.port_id, f.finding.instance_id) for f in row.findings for mac in f.finding.macs]
    return records.HostRecord(
        name=row.name,
        fleet=row.fleet,
        status=row.status,
        status_words=row.status_words,
        done=records.Done() if check_mode else _done(row, host),
        look=_look(row, host) if host.was_inspected else None,
        database=row.database,
        unchecked_kinds=host.first.seen.unchecked_kinds,
        local_runs=row.local_runs,
        watcher_trouble=row.watcher_trouble,
        vms={mac: ids for mac, *ids in links if any(ids)},
    )


def record_of(report: Report, fleet: Mapping[str, HostResults], ways: Sequence[str] = ()) -> records.RunRecord:
    """`ways` are those by which its news is to be delivered."""
    hurt, scope = report.hurt_by_host(), report.scope
    hosts = [_host_record(row, fleet[row.name], hurt[row.name], report.check_mode) for row in report.hosts]
    changed = any(h.done.run_id or h.done.rewired or h.done.undid or h.done.agent or h.local_runs for h in hosts)
    facts = records.RunFacts(
        id=report.id,
        playbook=report.playbook,
        fleet=report.fleet,
        totals=to_json(report.totals),
        origin=scope.origin,
        run_id=report.run_id,
        inventory=scope.inventory,
        limit=scope.limit,
        only=scope.only,
        check_mode=report.check_mode,
    )
    header = records.RunHeader(facts, report.generated_at_seconds, changed, bool(report.stopped), ways)
    return records.RunRecord(header, hosts)


def _add_change(host: HostRow, change: HostChange) -> None:
    for index, row in enumerate(host.findings):
        trend = change.trends[row.finding.id]
        since = timestamp(trend.since)
        host.findings[index] = row._replace(trend=trend.trend, since=since, back_after=trend.back_after)
    host.local_runs = [run for run in host.local_runs if run.run_id in change.local_runs]
    host.leaks = change.leaks


def with_trends(report: Report, past: Optional[Comparison]) -> Report:
    """With no history, nothing has a trend, and all that needs attention is news."""
    changes = past.hosts if past else {}
    if past:
        for host in report.hosts:
            _add_change(host, changes[host.name])
        news = sum(change.new_alarms + change.newly_failing for change in changes.values())
        news += len({notice.run for notice in past.notices} - {report.id})
    else:
        news = sum(host.needs_action + bool(host.errors) for host in report.hosts)
    news += sum(len(host.local_runs) + bool(host.watcher_trouble) for host in report.hosts)
    gone = [
        GoneFinding(name, each.id, kind_of(each.id), each.macs, timestamp(each.since), each.removed_by)
        for name, change in changes.items()
        for each in change.gone
    ]
    trends = Counter(each.trend for change in changes.values() for each in change.trends.values())
    report.totals.trend = TrendCounts(trends[NEW], trends[ONGOING], trends[BACK], len(gone), news)
    return report._replace(gone=gone, nights=past.nights if past else ())
