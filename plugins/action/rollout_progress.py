"""Carries the decisions of plugin_utils/_run/rollout.py into a play."""

import time
from typing import Mapping, Sequence

from ..module_utils._base.json_form import Json, from_json, to_json
from ..module_utils._results.agent import UNCHANGED, DueHost, RolloutResult
from ..plugin_utils._run import rollout
from ..plugin_utils._run.action import ControllerAction, show
from ..plugin_utils._run.rollout import Progress


def _planned(turns: Mapping[str, RolloutResult], due: Sequence[DueHost], max_batch: int, not_after: str) -> Progress:
    plan = rollout.plan(due, max_batch)
    done = sum(turn.outcome == UNCHANGED and turn.msg is None for turn in turns.values())
    notes = [f"{name}: {note}" for name, turn in turns.items() for note in turn.notes]
    to_do = f"{len(plan.hosts)} are due, in {len(plan.sizes)} batches."
    show([*notes, f"{done} of {len(turns)} hosts need nothing. {to_do}"])
    return plan._replace(closes=rollout.deadline(not_after, time.time()) if not_after else None)


def _after_pause(progress: Progress, pause: int) -> Progress:
    closed = progress.closes is not None and time.time() + pause > progress.closes
    if pause and not closed:
        show([f"Pausing for {pause} seconds"])
        time.sleep(pause)
    return progress._replace(stopped=closed, closed=closed)


class ActionModule(ControllerAction):
    OPTIONS = {
        "step": {"type": "str", "required": True, "choices": ["plan", "before_batch", "after_batch"]},
        "progress": {"type": "dict", "default": {}},
        "max_batch": {"type": "int", "default": 10},
        "max_failures": {"type": "int", "default": 0},
        "batch_pause": {"type": "int", "default": 0},
        "not_after": {"type": "str", "default": ""},
    }

    def answer(self, options: Json, variables: Json) -> Json:
        batch = {name: variables["hostvars"].raw_get(name) for name in variables["ansible_play_batch"]}
        turns = {name: from_json(RolloutResult, own.get("agent_patch_turn", {})) for name, own in batch.items()}
        due = [from_json(DueHost, own["agent_patch_due"]) for own in batch.values() if own.get("agent_patch_due")]
        progress = from_json(Progress, options["progress"])
        if options["step"] == "plan":
            progress = _planned(turns, due, options["max_batch"], options["not_after"])
        elif options["step"] == "before_batch":
            is_later_restart = any(host.restart for host in due) and progress.hosts[0] not in batch
            pauses = is_later_restart and not variables.get("ansible_check_mode")
            progress = _after_pause(progress, options["batch_pause"] if pauses else 0)
        else:
            progress = rollout.gate(turns, progress, options["max_failures"])
        return {"progress": to_json(progress)}
