"""Carries the decisions of plugin_utils/_run/rollout.py into a play."""

import time
from typing import Any, Dict, Optional

from ansible.plugins.action import ActionBase

from ..plugin_utils._report.hosts import own_variables
from ..plugin_utils._run import rollout, terminal

OPTIONS = {
    "step": {"type": "str", "required": True, "choices": ["plan", "before_batch", "after_batch"]},
    "progress": {"type": "dict", "default": {}},
    "max_batch": {"type": "int", "default": 10},
    "max_failures": {"type": "int", "default": 0},
    "batch_pause": {"type": "int", "default": 0},
    "not_after": {"type": "str", "default": ""},
}
Json = Dict[str, Any]


def _planned(batch: Json, options: Json) -> Json:
    plan = rollout.plan(
        [own["agent_patch_due"] for own in batch.values() if own.get("agent_patch_due")], options["max_batch"]
    )
    done = sum(
        own.get("agent_patch_outcome") == "unchanged" and "msg" not in own.get("agent_patch_turn", ())
        for own in batch.values()
    )
    notes = [
        f"{name}: {note}" for name, own in batch.items() for note in own.get("agent_patch_turn", {}).get("notes", ())
    ]
    due = f"{len(plan['hosts'])} are due, in {len(plan['sizes'])} batches."
    terminal.show([*notes, f"{done} of {len(batch)} hosts need nothing. {due}"])
    closes = rollout.deadline(options["not_after"], time.time()) if options["not_after"] else None
    return {**plan, "failed": [], "stopped": False, "closed": False, "closes": closes}


def _before(batch: Json, options: Json, check_mode: bool) -> Json:
    progress = options["progress"]
    restarts = any(own["agent_patch_due"]["restart"] for own in batch.values())
    pause = options["batch_pause"] if restarts and progress["hosts"][0] not in batch and not check_mode else 0
    closed = progress["closes"] is not None and time.time() + pause > progress["closes"]
    if pause and not closed:
        terminal.show([f"Pausing for {pause} seconds"])
        time.sleep(pause)
    return {**progress, "stopped": closed, "closed": closed}


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: Optional[Json] = None) -> Json:
        result = super().run(tmp, task_vars)
        options, variables = self.validate_argument_spec(OPTIONS)[1], task_vars or {}
        wanted = ("agent_patch_due", "agent_patch_outcome", "agent_patch_turn")
        batch = {name: own_variables(variables["hostvars"], name, wanted) for name in variables["ansible_play_batch"]}
        if options["step"] == "plan":
            progress = _planned(batch, options)
        elif options["step"] == "before_batch":
            progress = _before(batch, options, bool(variables.get("ansible_check_mode")))
        else:
            turns = {name: own.get("agent_patch_turn", {}) for name, own in batch.items()}
            progress = rollout.gate(turns, options["progress"], options["max_failures"])
        return {**result, "changed": False, "progress": progress}
