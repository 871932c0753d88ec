"""The work of ovs_stale, of the command's `cleanup` and of the watcher."""

import contextlib

from .._core import settings
from .._core.errors import Failure
from .._core.outcome import Outcome
from .._core.selection import Selection
from .._engine.cleanup import Cleanup
from .._engine.presence import NotConcerned, switch_of
from .._engine.survey import Surveyor
from .._host.files import locked
from .._host.journal import check_run_id, new_run_id
from .._host.switch import NoSuchBridge
from . import result
from .task import Result, Task, as_failure


def _tell(task: Task[settings.Cleanup], cleanup: Cleanup, run_id: str) -> Result:
    before, outcome = cleanup.before, cleanup.outcome
    if before is None:
        return {}
    notes = task.warnings + outcome.notes
    was_leaked = any(each.remedy.remove_flows or each.kind.is_dead_row for each in outcome.removed)
    notes += [result.AGENT_REMEMBERS] if was_leaked and not before.snapshot.is_ovn else []
    answer = {**result.report(before, task.settings, notes), **result.removal(run_id, outcome)}
    if cleanup.after:
        answer.update(result.afterwards(before.findings, cleanup.after, task.settings.max_findings))
    if task.with_diff and answer["changed"]:
        answer["diff"] = result.removal_diff(before.snapshot.bridge, outcome)
    return answer


def clean(task: Task[settings.Cleanup]) -> Result:
    chosen = task.settings
    run_id = check_run_id(chosen.run_id or new_run_id())
    try:
        with switch_of(chosen) as switch, contextlib.ExitStack() as stack:
            if not task.rehearse:
                stack.enter_context(locked(chosen.state_dir, chosen.timeout))
            cleanup = Cleanup(Surveyor(switch, chosen, Selection.of(chosen), task.warnings), run_id, chosen)
            try:
                cleanup.rehearse() if task.rehearse else cleanup.run()
            except Exception as error:  # Whatever went wrong, the operator must learn what has been removed.
                if isinstance(error, NoSuchBridge) and cleanup.before is None:
                    raise
                failure = as_failure(error)
                raise Failure(str(failure), **{**_tell(task, cleanup, run_id), **failure.result}) from error
    except NotConcerned as why:
        return {**result.not_applicable(str(why)), **result.removal(run_id, Outcome())}
    return _tell(task, cleanup, run_id)
