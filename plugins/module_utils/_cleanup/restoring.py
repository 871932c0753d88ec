"""The work of ovs_stale_restore and of the command's `restore`."""

import contextlib
from typing import Optional, Union

from .._base.errors import Failure
from .._model.snapshot import Snapshot
from .._results.changes import Diff, Restored, RunList, UndoResult
from .._settings.groups import UndoSettings
from .._settings.task import Task, as_failure
from .._state import runs
from .._state.cut_off import as_it_went
from .._state.journal import Journal, by_run
from .._switch.switch import find_switch
from . import change_result
from .undo import Undo


def _snapshot(settings: UndoSettings, bridge: str) -> Optional[Snapshot]:
    with contextlib.suppress(Failure):
        switch = find_switch(settings, bridge)
        return switch.look() if switch else None
    return None


def _list_runs(task: Task[UndoSettings]) -> RunList:
    journal = Journal(task.settings.state_dir)
    steps = journal.every_step(task.warnings)
    for bridge in {step.bridge for step in steps if step.is_open}:
        steps = as_it_went(steps, _snapshot(task.settings, bridge))
    listed = [runs.describe(own, journal.undos, task.warnings) for own in by_run(steps).values()]
    return RunList(listed, task.warnings)


def _result(task: Task[UndoSettings], undo: Undo) -> UndoResult:
    flows = [flow.text for restoration in undo.restorations for flow in restoration.change.added]
    rows = [f"row {name!r}" for restoration in undo.restorations for name in sorted(restoration.change.restored_rows)]
    restored = [record for restoration in undo.restorations for record in restoration.rows.values()]
    rows += [f"QoS row of {record.finding}" for record in restored if "qos" in record.extras]
    return UndoResult(
        found=undo.found,
        matched=undo.matched,
        proof=change_result.proof(undo.outcome),
        changed=bool(flows or rows),
        run_id=undo.run_id,
        restored=Restored(len(flows), len(restored)),
        restored_ids=[each for done in undo.restorations for each in (*done.flows, *done.rows)],
        skipped_entries=[each for restoration in undo.restorations for each in restoration.skipped],
        notes=task.warnings + undo.outcome.notes,
        diff=Diff("", change_result.diff_text(rows + flows)) if task.with_diff else None,
    )


def restore(task: Task[UndoSettings]) -> Union[UndoResult, RunList]:
    if not task.settings.run_id:
        return _list_runs(task)
    undo = Undo(task.settings, task.warnings)
    try:
        undo.run(task.rehearse)
    except Exception as error:  # Whatever went wrong, the operator must learn what has been restored.
        raise as_failure(error, _result(task, undo)) from error
    return _result(task, undo)
