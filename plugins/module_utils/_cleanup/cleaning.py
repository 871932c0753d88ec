"""The work of ovs_stale, of the command's `cleanup` and of the watcher."""

import contextlib

from .._audit import result
from .._audit.presence import NotConcerned, switch_of
from .._audit.survey import Surveyor
from .._base.errors import Failure
from .._findings.selection import Selection
from .._settings.groups import CleanupSettings
from .._settings.task import Result, Task, as_failure
from .._state.journal import check_run_id, new_run_id
from .._switch.switch import NoSuchBridge
from .._system.files import locked
from . import change_result
from .cleanup import Cleanup
from .outcome import Outcome


def _tell(task: Task[CleanupSettings], cleanup: Cleanup, run_id: str) -> Result:
    before, outcome = cleanup.before, cleanup.outcome
    if before is None:
        return {}
    notes = task.warnings + outcome.notes
    was_leaked = any(each.remedy.remove_flows or each.kind.is_dead_row for each in outcome.removed)
    notes += [result.AGENT_REMEMBERS] if was_leaked and not before.snapshot.is_ovn else []
    answer = {**result.report(before, task.settings, notes), **change_result.removal(run_id, outcome)}
    if cleanup.after:
        answer.update(result.afterwards(before.findings, cleanup.after, task.settings.max_findings))
    if task.with_diff and answer["changed"]:
        answer["diff"] = change_result.removal_diff(before.snapshot.bridge, outcome)
    return answer


def clean(task: Task[CleanupSettings]) -> Result:
    settings = task.settings
    run_id = check_run_id(settings.run_id or new_run_id())
    try:
        with switch_of(settings) as switch, contextlib.ExitStack() as stack:
            if not task.rehearse:
                stack.enter_context(locked(settings.state_dir, settings.timeout))
            cleanup = Cleanup(Surveyor(switch, settings, Selection.of(settings), task.warnings), run_id, settings)
            try:
                cleanup.rehearse() if task.rehearse else cleanup.run()
            except Exception as error:  # Whatever went wrong, the operator must learn what has been removed.
                if isinstance(error, NoSuchBridge) and cleanup.before is None:
                    raise
                failure = as_failure(error)
                raise Failure(str(failure), **{**_tell(task, cleanup, run_id), **failure.result}) from error
    except NotConcerned as why:
        return {**result.not_applicable(str(why)), **change_result.removal(run_id, Outcome())}
    return _tell(task, cleanup, run_id)
