"""Makes a host's row of the report, with a row for each of its findings. page/script.js draws them."""

from typing import List, Mapping, NamedTuple, Optional, Sequence, Union

from ...module_utils._base.json_form import JsonForm
from ...module_utils._history.trend import Leaks
from ...module_utils._results.audit import NOT_APPLICABLE, Counts, DescribedFinding, status_words
from ...module_utils._results.changes import RunList, UndoResult
from ...module_utils._results.runs import JournalRun, WatcherSummary
from .fleet_verdicts import FleetVerdict
from .registered import NOT_AUDITED, AgentSummary, HostResults

NO_AGENT = "It has no OVS agent, so nothing was checked or changed."


class Amount(NamedTuple):
    flows: int
    rows: int


@JsonForm(spliced=["finding", "fleet_verdict"])
class FindingRow(NamedTuple):
    finding: DescribedFinding
    removed: bool
    fleet_verdict: Optional[FleetVerdict] = None
    trend: Optional[str] = None
    since: Optional[str] = None
    back_after: Optional[str] = None

    @property
    def needs_action(self) -> bool:
        return (self.fleet_verdict or self.finding).needs_action

    @property
    def reason(self) -> str:
        return (self.fleet_verdict or self.finding).reason


class HostRow(NamedTuple):
    """docs/report.schema.json describes the fields."""

    name: str
    fleet: str
    database: Optional[str]
    status: str
    status_words: str
    passed_over: Optional[str]
    errors: Sequence[str]
    backend: Optional[str]
    found: Counts
    removed: Amount
    remaining: Counts
    rewired: Sequence[str]
    outcome: Optional[str]
    needs_action: int
    held_reasons: Mapping[str, int]
    findings: Sequence[FindingRow]
    findings_omitted: int
    stale_ids: Sequence[str]
    miswired_ids: Sequence[str]
    not_checked: Sequence[str]
    notes: Sequence[str]
    agent: Optional[AgentSummary]
    watcher: Optional[WatcherSummary]
    watcher_trouble: Optional[str]
    local_runs: Sequence[JournalRun]
    restore: Union[UndoResult, RunList, None]
    run_id: Optional[str]
    cleanup_command: Optional[str] = None
    undo_command: Optional[str] = None
    leaks: Optional[Leaks] = None

    @property
    def agent_state(self) -> Optional[str]:
        return self.agent.state if self.agent else None

    @property
    def agent_needs_work(self) -> bool:
        return self.agent_state in ("lost", "missing", "on_disk", "unrecognised")


def _finding_rows(host: HostResults, fleet_verdicts: Mapping[str, FleetVerdict]) -> List[FindingRow]:
    """All that the run found. What it did not remove is shown as the last look saw it."""
    removed = set(host.removed_ids)
    findings = {finding.id: finding for finding in host.first.verdicts.findings}
    findings.update((finding.id, finding) for finding in host.last.verdicts.findings if finding.id not in removed)
    return [FindingRow(each, each.id in removed, fleet_verdicts.get(each.id)) for each in findings.values()]


def host_row(name: str, host: HostResults, fleet_verdicts: Mapping[str, FleetVerdict], check_mode: bool) -> HostRow:
    last, left, cleanup = host.last, host.last.verdicts, host.cleanup
    status, not_checked, passed_over = left.status, last.seen.not_checked, last.passed_over
    if last is NOT_AUDITED and host.agent and host.agent.state == "no_agent":
        status, not_checked, passed_over = NOT_APPLICABLE, [NO_AGENT], NO_AGENT
    if host.errors:
        status = "unreachable" if host.is_unreachable else "failed"
    put_back = len(cleanup.removed.ids) - len(host.removed_ids)
    undo_outcome = host.restore.proof.outcome if isinstance(host.restore, UndoResult) else None
    return HostRow(
        name=name,
        fleet=host.fleet,
        database=last.seen.bridge.database,
        status=status,
        status_words=status_words(status, not_checked),
        passed_over=passed_over,
        errors=host.errors,
        backend=last.seen.bridge.backend,
        found=host.first.verdicts.summary,
        removed=Amount(cleanup.removed.flows, cleanup.removed.rows - put_back),
        remaining=left.summary,
        rewired=cleanup.proof.rewired,
        outcome=cleanup.proof.outcome or undo_outcome,
        needs_action=left.tally.needs_action + len(fleet_verdicts),
        held_reasons=left.tally.held_reasons,
        findings=_finding_rows(host, fleet_verdicts),
        findings_omitted=host.first.verdicts.findings_omitted,
        stale_ids=left.subjects.stale_ids,
        miswired_ids=[*left.subjects.stranded_ids, *left.subjects.rewirable_ids],
        not_checked=not_checked,
        notes=list(dict.fromkeys([*last.seen.not_checked, *host.notes])),
        agent=host.agent,
        watcher=last.watcher,
        watcher_trouble=(last.watcher.stuck or None) if last.watcher else None,
        local_runs=last.local_runs,
        restore=host.restore,
        run_id=cleanup.run_id if (host.removed_ids or cleanup.unconfirmed) and not check_mode else None,
    )
