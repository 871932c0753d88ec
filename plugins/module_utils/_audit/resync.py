"""Restarts this host's agent if only that cures a finding, with a rollout's checks, and looks again."""

from .._agent.rollout import Rollout
from .._base.errors import Failure
from .._results.agent import RESTARTED
from .._results.changes import ResyncResult
from .._settings.groups import AgentPlaceSettings, AgentRolloutSettings, AuditSettings, ResyncSettings
from .._settings.task import Task
from .auditing import audit_and_note


def resync(task: Task[ResyncSettings]) -> ResyncResult:
    settings = task.settings
    place = {name: settings.values[name] for name in AgentPlaceSettings.declared()}
    looking = Task(AuditSettings({**settings.values, "agent": place}), task.rehearse)
    looking.warnings = task.warnings
    before = audit_and_note(looking)
    if not before.verdicts.subjects.restart_ids and settings.restart != "always":
        return ResyncResult(before, changed=False)
    # An agent that is unhealthy is what a resync is for.
    only_restart = {"fixes": [], "restart": "always", "accept_risks": [*settings.accept_risks, "unhealthy"]}
    rollout = Rollout(AgentRolloutSettings({**settings.values, **only_restart}), task.warnings)
    rollout.run(task.rehearse)
    if rollout.outcome != RESTARTED:
        raise Failure("No OVS agent was found on this host. Name it with --service or --container.")
    return ResyncResult(before if task.rehearse else audit_and_note(looking), changed=True)
