"""Lists the runs in a host's journal, and undoes one of them."""

import contextlib
from typing import Any, Dict, List

from .._core.errors import Failure
from .._front.result import diff_text, timestamp
from .._host.files import locked
from .._host.journal import Journal, Step
from .._host.switch import find_switch
from .restore import Restoration


def list_runs(journal: Journal) -> List[Dict[str, Any]]:
    runs = []
    for run_id in journal.run_ids():
        steps = journal.steps(run_id)
        records = [record for step in steps for record in step.records]
        runs.append(
            {
                "run_id": run_id,
                "time": timestamp(steps[0].created),
                "flows": sum(len(record.get("flows", ())) for record in records),
                "rows": sum("row" in record for record in records),
            }
        )
    return runs


def _restore(step: Step, options: Dict[str, Any], rehearse: bool) -> Restoration:
    switch = find_switch(options, step.bridge)
    if switch is None:
        raise Failure("This host has a journal of the run, but Open vSwitch is not running. Start it and run again.")
    restoration = Restoration(switch, step.records)
    if not rehearse:
        restoration.apply()
    return restoration


def undo(journal: Journal, options: Dict[str, Any], rehearse: bool, with_diff: bool) -> Dict[str, Any]:
    with contextlib.ExitStack() as stack:
        if journal.steps(options["run_id"]) and not rehearse:
            stack.enter_context(locked(options["state_dir"], options["timeout"]))
        steps = journal.steps(options["run_id"])
        done = [_restore(step, options, rehearse) for step in reversed(steps) if step.records]
    flows = [each.flow.text for restoration in done for added in restoration.flows.values() for each in added]
    rows = [f"row {copy['interface']['name']!r}" for restoration in done for copy in restoration.rows]
    answer: Dict[str, Any] = {
        "changed": bool(flows or rows),
        "found": bool(steps),
        "restored": {"flows": len(flows), "rows": len(rows)},
        "skipped_entries": [entry for restoration in done for entry in restoration.skipped],
    }
    if with_diff:
        answer["diff"] = {"before": "", "after": diff_text(rows + flows)}
    damage = "; ".join(step.damage for step in steps if step.damage)
    if damage:
        raise Failure(
            f"The journal is damaged: {damage}. Every whole record was restored; the rest needs a backup.", **answer
        )
    return answer
