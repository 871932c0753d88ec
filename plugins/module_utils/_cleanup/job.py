"""The work of ovs_stale, of the command's `cleanup` and of the watcher."""

from typing import List

from .._audit import result
from .._audit.presence import NotConcerned, switch_of
from .._audit.survey import Survey, Surveyor
from .._findings.finding import Finding
from .._findings.selection import Selection
from .._results.changes import CleanupResult, Diff, Removed
from .._settings.groups import CleanupSettings
from .._settings.task import Task, as_failure
from .._state.journal import check_run_id, new_run_id
from .._switch.switch import NoSuchBridge
from .._system.files import locked
from .cleanup import Cleanup
from .outcome import Outcome


def _removed(findings: List[Finding]) -> Removed:
    counts, macs = result.summary(findings), sorted({mac for finding in findings for mac in finding.steered_macs})
    port_ids = [row.port_id for finding in findings for row in finding.remedy.rows if row.port_id]
    return Removed(counts.stale_flows, counts.stale_rows, [finding.id for finding in findings], macs, port_ids)


def _diff(bridge: str, outcome: Outcome) -> Diff:
    remedies = [finding.remedy for finding in outcome.removed]
    lines = [f"row {row.name!r} of port {row.port_id!r}" for remedy in remedies for row in remedy.rows]
    lines += [f"bridge {remedy.remove_extras.bridge!r}" for remedy in remedies if remedy.remove_extras.bridge]
    lines += [f"QoS row {remedy.remove_extras.qos}" for remedy in remedies if remedy.remove_extras.qos]
    lines += [each.flow.text for remedy in remedies for each in remedy.remove_flows]
    after = [f"rewired {name!r}" for name in outcome.rewired] + [f"put back {each}" for each in outcome.put_back]
    return Diff.of(lines, after, bridge)


def _result(task: Task[CleanupSettings], cleanup: Cleanup, before: Survey, run_id: str) -> CleanupResult:
    outcome = cleanup.outcome
    notes = task.warnings + outcome.notes
    was_leaked = any(each.remedy.remove_flows or each.kind.is_dead_row for each in outcome.removed)
    if was_leaked and not before.snapshot.is_ovn:
        notes.append(result.AGENT_REMEMBERS)
    changed = bool(outcome.removed or outcome.unconfirmed or outcome.rewired or outcome.put_back)
    return CleanupResult(
        audit=result.report(before, task.settings, notes),
        proof=outcome.proof,
        changed=changed,
        run_id=run_id,
        removed=_removed(outcome.removed),
        unconfirmed=[finding.id for finding in outcome.unconfirmed],
        put_back=outcome.put_back,
        after=result.afterwards(before, cleanup.after, task.settings.max_findings) if cleanup.after else None,
        diff=_diff(before.snapshot.bridge, outcome) if task.with_diff and changed else None,
    )


def clean(task: Task[CleanupSettings]) -> CleanupResult:
    settings = task.settings
    run_id = check_run_id(settings.run_id or new_run_id())
    try:
        with switch_of(settings) as switch, locked(settings.state_dir, settings.timeout, task.rehearse):
            cleanup = Cleanup(Surveyor(switch, settings, Selection.of(settings), task.warnings), run_id, settings)
            try:
                before = cleanup.rehearse() if task.rehearse else cleanup.run()
            except Exception as error:  # Whatever went wrong, the operator must learn what has been removed.
                if isinstance(error, NoSuchBridge) and cleanup.before is None:
                    raise
                raise as_failure(error, cleanup.before and _result(task, cleanup, cleanup.before, run_id)) from error
    except NotConcerned as why:
        return CleanupResult(result.not_applicable(str(why)), Outcome().proof, run_id=run_id)
    return _result(task, cleanup, before, run_id)
