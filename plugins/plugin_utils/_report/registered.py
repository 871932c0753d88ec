"""Reads the variables that the roles registered for a host. The rest of the report sees only typed results."""

from typing import Dict, List, Mapping, NamedTuple, Optional, Sequence, Set, Tuple, Union

from ...module_utils._audit.result import AGENT_REMEMBERS
from ...module_utils._base.json_form import Json, from_json
from ...module_utils._findings.selection import NO_SUCH_VM
from ...module_utils._results.audit import AuditResult, LivePort, Verdicts
from ...module_utils._results.changes import CleanupResult, RunList, UndoResult
from .._run.roles import PREFIX

AGENT_VARIABLES = ("stale_cleanup_agent", "agent_patch_agent", "agent_patch_agent_after")
TASK_VARIABLES = ("stale_audit_result", "stale_cleanup_look", "stale_cleanup_result", "stale_restore_result")
WITH_NOTES = ("stale_cleanup_rescue", "stale_audit_sightings", "stale_restore_result", "agent_patch_turn")
VARIABLES = {*TASK_VARIABLES, *AGENT_VARIABLES, *WITH_NOTES, "agent_patch_outcome", "fleet_report_errors"}
FLEET = PREFIX + "fleet"
NOT_AUDITED = AuditResult(Verdicts("not_audited"))
_NO_CLEANUP = CleanupResult(NOT_AUDITED)


class AgentSummary(NamedTuple):
    state: str
    running: bool
    fixes: Mapping[str, str]  # The state of each.
    outcome: Optional[str]  # Of a rollout.
    release: Optional[str] = None
    layout: Optional[str] = None
    remembers_leaks: bool = False


def _result(variables: Json, name: str, key: str) -> Json:
    """Empty if the task was skipped, or failed before it had `key` to return."""
    found: Json = variables.get(name) or {}
    return found if key in found else {}


def _latest_agent(variables: Json) -> Json:
    seen = [_result(variables, name, "found") for name in AGENT_VARIABLES]
    seen.append(_result(variables, "stale_audit_result", "agent").get("agent", {}))
    return max(filter(None, seen), key=lambda agent: agent.get("observed_at", 0), default={})


def _agent(variables: Json) -> Optional[AgentSummary]:
    latest = _latest_agent(variables)
    fixes = {name: fix["state"] for name, fix in latest.get("fixes", {}).items()}
    summary = {**latest, "fixes": fixes, "outcome": variables.get("agent_patch_outcome")}
    return from_json(AgentSummary, summary) if latest else None


def _restore(variables: Json) -> Union[UndoResult, RunList, None]:
    result = variables.get("stale_restore_result") or {}
    if "found" in result:
        return from_json(UndoResult, result)._replace(diff=None)
    return from_json(RunList, result) if "runs" in result else None


def _errors(variables: Json, stopped: bool) -> Tuple[List[str], bool]:
    """The host's errors, and whether it was unreachable."""
    tasks = [variables[key] for key in TASK_VARIABLES + AGENT_VARIABLES if variables.get(key)]
    unreachable = [str(task.get("msg", "")) for task in tasks if task.get("unreachable")]
    errors: List[str] = list(variables.get("fleet_report_errors") or ())
    errors = unreachable[:1] + errors or [str(task.get("msg", "")) for task in tasks if task.get("failed")]
    return errors or ([] if tasks or stopped else ["No role ran on this host."]), bool(unreachable)


def _notes(variables: Json, first: AuditResult, check_mode: bool) -> List[str]:
    later = (note for name in WITH_NOTES for note in (variables.get(name) or {}).get("notes", ()))
    of_agent = _latest_agent(variables).get("notes", ())
    restarted = variables.get("agent_patch_outcome") == "restarted" and not check_mode
    # Most hosts lack any one VM, so the report says that only if all do.
    notes = (note for note in (*first.seen.notes, *later, *of_agent) if not note.startswith(NO_SUCH_VM))
    return [note for note in notes if not (restarted and note == AGENT_REMEMBERS)]


class HostResults:
    def __init__(self, variables: Json, check_mode: bool, stopped: bool) -> None:
        """If the run `stopped` early, a host on which no role ran has not failed."""
        audited, cleaned = (_result(variables, f"stale_{job}_result", "status") for job in ("audit", "cleanup"))
        put_back = set((variables.get("stale_cleanup_rescue") or {}).get("put_back", ()))
        # A fleet has millions of live ports, of which the report names a few. So these are read when asked for.
        self._live_ports: Sequence[Json] = (cleaned or audited).get("live_ports", ())
        self.cleanup = from_json(CleanupResult, {**cleaned, "live_ports": ()}) if cleaned else _NO_CLEANUP
        self.removed_ids = [identity for identity in self.cleanup.removed.ids if identity not in put_back]
        # What is left at the end of the run, and what there was before any clean-up.
        self.last = from_json(AuditResult, {**audited, "live_ports": (), "agent": None}) if audited else NOT_AUDITED
        self.first = self.cleanup.audit if cleaned else self.last
        if cleaned and (not audited or self.last.seen.observed_at < self.first.seen.observed_at):
            self.last = self.first._replace(verdicts=self.cleanup.left(check_mode, put_back))
        self.was_inspected = bool(self.first.seen.bridge.name)
        self.fleet = str(variables.get(FLEET) or "")
        self.errors, self.is_unreachable = _errors(variables, stopped)
        self.restore = _restore(variables)
        self.agent = _agent(variables)
        self.notes = _notes(variables, self.first, check_mode)

    def live_ports(self, macs: Set[str]) -> Dict[str, LivePort]:
        return {port["mac"]: from_json(LivePort, port) for port in self._live_ports if port["mac"] in macs}
