"""Reads the variables that the roles registered for a host. The rest of the report sees only typed results."""

from typing import Any, Dict, Iterable, List, Mapping, NamedTuple, Optional, Sequence, Set, Tuple, Union

from ...module_utils._audit.result import AGENT_REMEMBERS
from ...module_utils._base.json_form import from_json
from ...module_utils._findings.selection import NO_SUCH_VM
from ...module_utils._results.audit import AuditResult, LivePort, Verdicts
from ...module_utils._results.changes import CleanupResult, RunList, UndoResult
from .._run.roles import PREFIX

Json = Dict[str, Any]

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


class HostResults(NamedTuple):
    fleet: str
    errors: Sequence[str]
    is_unreachable: bool
    first: AuditResult  # Before any clean-up.
    last: AuditResult  # What is left at the end of the run.
    cleanup: CleanupResult
    removed_ids: Sequence[str]  # Without the rows that the role has put back since.
    restore: Union[UndoResult, RunList, None]
    agent: Optional[AgentSummary]
    notes: Sequence[str]
    unread_ports: Sequence[Json]  # A fleet has millions of live ports, of which the report names a few.

    @property
    def was_inspected(self) -> bool:
        return bool(self.first.seen.bridge.name)

    def live_ports(self, macs: Set[str]) -> Dict[str, LivePort]:
        return {port["mac"]: from_json(LivePort, port) for port in self.unread_ports if port["mac"] in macs}


def own_variables(hostvars: Any, name: str, wanted: Iterable[str]) -> Json:
    # raw_get skips templating, which would walk every finding of every host.
    variables = hostvars.raw_get(name) if hasattr(hostvars, "raw_get") else hostvars[name]
    own = {key: variables[key] for key in wanted if key in variables}
    return {
        key: hostvars[name][key] if isinstance(value, str) and "{" in value else value for key, value in own.items()
    }


def _result(variables: Json, name: str, key: str) -> Json:
    """Empty if the task was skipped, or failed before it had `key` to return."""
    found: Json = variables.get(name) or {}
    return found if key in found else {}


def _agent(variables: Json) -> Optional[AgentSummary]:
    seen = [_result(variables, name, "found") for name in AGENT_VARIABLES]
    seen.append(_result(variables, "stale_audit_result", "agent").get("agent", {}))
    if not any(seen):
        return None
    latest = max(filter(None, seen), key=lambda agent: agent.get("observed_at", 0))
    fixes = {name: fix["state"] for name, fix in latest["fixes"].items()}
    return from_json(AgentSummary, {**latest, "fixes": fixes, "outcome": variables.get("agent_patch_outcome")})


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
    restarted = variables.get("agent_patch_outcome") == "restarted" and not check_mode
    # Most hosts lack any one VM, so the report says that only if all do.
    notes = (note for note in (*first.seen.notes, *later) if not note.startswith(NO_SUCH_VM))
    return [note for note in notes if not (restarted and note == AGENT_REMEMBERS)]


def read(variables: Json, check_mode: bool, stopped: bool) -> HostResults:
    """If the run `stopped` early, a host on which no role ran has not failed."""
    audited, cleaned = (_result(variables, name, "status") for name in ("stale_audit_result", "stale_cleanup_result"))
    first = last = from_json(AuditResult, {**audited, "live_ports": ()}) if audited else NOT_AUDITED
    cleanup = from_json(CleanupResult, {**cleaned, "live_ports": ()}) if cleaned else _NO_CLEANUP
    put_back = set((variables.get("stale_cleanup_rescue") or {}).get("put_back", ()))
    if cleaned:
        first = cleanup.audit
        if not audited or last.seen.observed_at < first.seen.observed_at:
            last = first._replace(verdicts=cleanup.left(check_mode, put_back))
    errors, is_unreachable = _errors(variables, stopped)
    return HostResults(
        fleet=str(variables.get(FLEET) or ""),
        errors=errors,
        is_unreachable=is_unreachable,
        first=first,
        last=last,
        cleanup=cleanup,
        removed_ids=[identity for identity in cleanup.removed.ids if identity not in put_back],
        restore=_restore(variables),
        agent=_agent(variables),
        notes=_notes(variables, first, check_mode),
        unread_ports=(cleaned or audited).get("live_ports", ()),
    )
