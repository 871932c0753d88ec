"""Makes a host's row of the report, with a row for each of its findings. page/script.js draws them."""

from typing import List, Mapping, NamedTuple, Optional

from ...module_utils._base.json_form import JsonForm, Written
from ...module_utils._history.trend import Leaks
from ...module_utils._results.audit import NOT_APPLICABLE, DescribedFinding, status_words
from ...module_utils._results.changes import Amount, UndoResult
from .fleet_verdicts import FleetVerdict
from .registered import NOT_AUDITED, HostResults

NO_AGENT = "It has no OVS agent, so nothing was checked or changed."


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


def _finding_rows(host: HostResults, fleet_verdicts: Mapping[str, FleetVerdict]) -> List[FindingRow]:
    """All that the run found. What it did not remove is shown as the last look saw it."""
    removed = set(host.removed_ids)
    findings = {finding.id: finding for finding in host.first.verdicts.findings}
    findings.update((finding.id, finding) for finding in host.last.verdicts.findings if finding.id not in removed)
    return [FindingRow(each, each.id in removed, fleet_verdicts.get(each.id)) for each in findings.values()]


class HostRow(Written):
    """docs/report.schema.json describes the fields."""

    def __init__(self, name: str, host: HostResults, verdicts: Mapping[str, FleetVerdict], check_mode: bool) -> None:
        last, left, cleanup = host.last, host.last.verdicts, host.cleanup
        status, not_checked, passed_over = left.status, last.seen.not_checked, last.passed_over
        if last is NOT_AUDITED and host.agent and host.agent.state == "no_agent":
            status, not_checked, passed_over = NOT_APPLICABLE, [NO_AGENT], NO_AGENT
        if host.errors:
            status = "unreachable" if host.is_unreachable else "failed"
        put_back = len(cleanup.removed.ids) - len(host.removed_ids)
        undo_outcome = host.restore.proof.outcome if isinstance(host.restore, UndoResult) else None
        self.name = name
        self.fleet = host.fleet
        self.database = last.seen.bridge.database
        self.status = status
        self.status_words = status_words(status, not_checked)
        self.passed_over = passed_over
        self.errors = host.errors
        self.backend = last.seen.bridge.backend
        self.found = host.first.verdicts.summary
        self.removed = Amount(cleanup.removed.flows, cleanup.removed.rows - put_back)
        self.remaining = left.summary
        self.rewired = cleanup.proof.rewired
        self.outcome = cleanup.proof.outcome or undo_outcome
        self.needs_action = left.tally.needs_action + len(verdicts)
        self.too_open = len(left.subjects.too_open_ids)
        self.restart_ids = left.subjects.restart_ids
        self.asked_neutron = last.seen.asked_neutron
        self.held_reasons = left.tally.held_reasons
        self.findings = _finding_rows(host, verdicts)
        self.findings_omitted = host.first.verdicts.findings_omitted
        self.stale_ids = left.subjects.stale_ids
        self.miswired_ids = [*left.subjects.stranded_ids, *left.subjects.rewirable_ids]
        self.not_checked = not_checked
        self.notes = list(dict.fromkeys([*last.seen.not_checked, *host.notes]))
        self.agent = host.agent
        self.watcher = last.watcher
        self.watcher_trouble = (last.watcher.stuck or None) if last.watcher else None
        self.local_runs = last.local_runs
        self.restore = host.restore
        self.run_id = cleanup.run_id if (host.removed_ids or cleanup.unconfirmed) and not check_mode else None
        # The run's commands and the history fill these in.
        self.cleanup_command: Optional[str] = None
        self.undo_command: Optional[str] = None
        self.leaks: Optional[Leaks] = None

    @property
    def agent_state(self) -> Optional[str]:
        return self.agent.state if self.agent else None

    @property
    def agent_needs_work(self) -> bool:
        return self.agent_state in ("lost", "missing", "on_disk", "unrecognised")
