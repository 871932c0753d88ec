"""The work of ovs_stale, of the command's `cleanup` and of the watcher."""

import contextlib

from .._audit import result
from .._audit.presence import NotConcerned, switch_of
from .._audit.survey import Survey, Surveyor
from .._findings.selection import Selection
from .._results.changes import CleanupResult
from .._settings.groups import CleanupSettings
from .._settings.task import Task, as_failure
from .._state.journal import check_run_id, new_run_id
from .._switch.switch import NoSuchBridge
from .._system.files import locked
from . import change_result
from .cleanup import Cleanup
from .outcome import Outcome


def _result(task: Task[CleanupSettings], cleanup: Cleanup, before: Survey, run_id: str) -> CleanupResult:
    outcome = cleanup.outcome
    notes = task.warnings + outcome.notes
    was_leaked = any(each.remedy.remove_flows or each.kind.is_dead_row for each in outcome.removed)
    if was_leaked and not before.snapshot.is_ovn:
        notes.append(result.AGENT_REMEMBERS)
    changed = bool(outcome.removed or outcome.unconfirmed or outcome.rewired or outcome.put_back)
    return CleanupResult(
        audit=result.report(before, task.settings, notes),
        proof=change_result.proof(outcome),
        changed=changed,
        run_id=run_id,
        removed=change_result.removed(outcome),
        unconfirmed=[finding.id for finding in outcome.unconfirmed],
        put_back=outcome.put_back,
        after=result.afterwards(before, cleanup.after, task.settings.max_findings) if cleanup.after else None,
        diff=change_result.removal_diff(before.snapshot.bridge, outcome) if task.with_diff and changed else None,
    )


def clean(task: Task[CleanupSettings]) -> CleanupResult:
    settings = task.settings
    run_id = check_run_id(settings.run_id or new_run_id())
    try:
        with switch_of(settings) as switch, contextlib.ExitStack() as stack:
            if not task.rehearse:
                stack.enter_context(locked(settings.state_dir, settings.timeout))
            cleanup = Cleanup(Surveyor(switch, settings, Selection.of(settings), task.warnings), run_id, settings)
            try:
                before = cleanup.rehearse() if task.rehearse else cleanup.run()
            except Exception as error:  # Whatever went wrong, the operator must learn what has been removed.
                if isinstance(error, NoSuchBridge) and cleanup.before is None:
                    raise
                raise as_failure(error, cleanup.before and _result(task, cleanup, cleanup.before, run_id)) from error
    except NotConcerned as why:
        return CleanupResult(result.not_applicable(str(why)), change_result.proof(Outcome()), run_id=run_id)
    return _result(task, cleanup, before, run_id)
