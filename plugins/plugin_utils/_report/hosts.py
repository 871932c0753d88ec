"""One host's entry in the report, from the variables that the roles registered."""

from typing import Any, Dict, Iterable, List, Mapping, Optional, Set, Tuple

from ...module_utils._audit.result import AGENT_REMEMBERS
from ...module_utils._findings.selection import NO_SUCH_VM

Json = Dict[str, Any]

AGENT_VARIABLES = ("stale_cleanup_agent", "agent_patch_agent", "agent_patch_agent_after")
TASK_VARIABLES = ("stale_audit_result", "stale_cleanup_look", "stale_cleanup_result", "stale_restore_result")
NOTED_VARIABLES = (
    "stale_cleanup_rescue",
    "stale_audit_sightings",
    "agent_patch_outcome",
    "agent_patch_turn",
    "fleet_report_errors",
)
VARIABLES = (*TASK_VARIABLES, *AGENT_VARIABLES, *NOTED_VARIABLES)
NOTHING = {"stale_flows": 0, "stale_rows": 0, "held_flows": 0, "held_rows": 0}
NO_AGENT = "It has no OVS agent, so nothing was checked or changed."
CLEAN_IN_PART = "clean in part"
_NO_RESULT: Json = {}


def own_variables(hostvars: Any, name: str, wanted: Iterable[str]) -> Json:
    # raw_get skips templating, which would walk every finding of every host.
    variables = hostvars.raw_get(name) if hasattr(hostvars, "raw_get") else hostvars[name]
    own = {key: variables[key] for key in wanted if key in variables}
    return {
        key: hostvars[name][key] if isinstance(value, str) and "{" in value else value for key, value in own.items()
    }


def _result(results: Mapping[str, Any], name: str, proof: str) -> Json:
    found: Json = results.get(name) or _NO_RESULT
    return found if proof in found else _NO_RESULT


def first_look(results: Mapping[str, Any]) -> Json:
    return _result(results, "stale_cleanup_result", "status") or _result(results, "stale_audit_result", "status")


def last_look(results: Mapping[str, Any]) -> Json:
    audit, first = _result(results, "stale_audit_result", "status"), first_look(results)
    if audit and audit.get("observed_at", 0) >= first.get("observed_at", 0):
        return audit
    return {**first, **first["after"]} if "after" in first else first


def still_captured(results: Mapping[str, Any], key: str = "steered_macs") -> Set[str]:
    """The MACs of this list of subjects that the run has not freed."""
    last = last_look(results)
    freed = () if "after" in last else last.get("removed", _NO_RESULT).get("macs", ())
    return set(last["subjects"].get(key, ())).difference(freed)


def _agent(results: Mapping[str, Any]) -> Optional[Json]:
    seen = [results[name] for name in AGENT_VARIABLES if "found" in (results.get(name) or ())]
    seen += filter(None, [_result(results, "stale_audit_result", "agent").get("agent")])
    if not seen:
        return None
    latest = max(seen, key=lambda agent: agent.get("observed_at", 0))
    return {
        "state": latest["state"],
        "running": latest["running"],
        "release": latest.get("release"),
        "layout": latest.get("layout"),
        "fixes": {name: fix["state"] for name, fix in latest["fixes"].items()},
        "remembers_leaks": latest.get("remembers_leaks", False),
        "outcome": results.get("agent_patch_outcome"),
    }


def _restore(results: Mapping[str, Any]) -> Optional[Json]:
    result = _result(results, "stale_restore_result", "found") or _result(results, "stale_restore_result", "runs")
    kept = ("runs", "run_id", "found", "matched", "restored", "restored_ids", "skipped_entries")
    return {key: result[key] for key in kept if key in result} or None


def _errors(results: Mapping[str, Any], stopped: bool) -> Tuple[List[str], bool]:
    """And whether the host was unreachable."""
    tasks = [results[key] for key in TASK_VARIABLES + AGENT_VARIABLES if results.get(key)]
    unreachable = [str(task.get("msg", "")) for task in tasks if task.get("unreachable")]
    errors: List[str] = list(results.get("fleet_report_errors") or ())
    errors = unreachable[:1] + errors or [str(task.get("msg", "")) for task in tasks if task.get("failed")]
    return errors or ([] if tasks or stopped else ["No role ran on this host."]), bool(unreachable)


def _notes(results: Mapping[str, Any], check_mode: bool) -> List[str]:
    later = (
        results.get(name) or _NO_RESULT
        for name in ("stale_cleanup_rescue", "stale_audit_sightings", "stale_restore_result", "agent_patch_turn")
    )
    notes = dict.fromkeys(note for result in (first_look(results), *later) for note in result.get("notes", ()))
    restarted = results.get("agent_patch_outcome") == "restarted" and not check_mode
    # Most hosts lack any one VM, so the report says that only if all do.
    return [note for note in notes if not (restarted and note == AGENT_REMEMBERS) and not note.startswith(NO_SUCH_VM)]


def still_removed(results: Mapping[str, Any]) -> List[str]:
    """What the clean-up removed, less the rows that the role put back on Neutron's word."""
    removed = _result(results, "stale_cleanup_result", "removed").get("removed", _NO_RESULT)
    put_back = set((results.get("stale_cleanup_rescue") or _NO_RESULT).get("put_back", ()))
    return [identity for identity in removed.get("ids", ()) if identity not in put_back]


def host_entry(name: str, results: Mapping[str, Any], check_mode: bool, stopped: bool = False) -> Json:
    errors, unreachable = _errors(results, stopped)
    cleanup, first, last = _result(results, "stale_cleanup_result", "removed"), first_look(results), last_look(results)
    removed = cleanup.get("removed", _NO_RESULT)
    removed_ids = set(still_removed(results))
    rescued = set(removed.get("ids", ())) - removed_ids
    findings = {
        finding["id"]: {**finding, "removed": finding["id"] in removed_ids} for finding in first.get("findings", ())
    }
    if last is not first:
        findings.update((f["id"], {**f, "removed": False}) for f in last["findings"] if f["id"] not in removed_ids)
    subjects = last.get("subjects", _NO_RESULT)
    # Without a look after the delete, the first one stands, less what is known to be gone.
    gone = removed_ids if last is first and not check_mode else set()
    stale_ids = [identity for identity in subjects.get("stale_ids", []) if identity not in gone]
    undoable = cleanup["run_id"] if (removed_ids or cleanup.get("unconfirmed")) and not check_mode else None
    agent = _agent(results)
    lacks_agent = not last and agent is not None and agent["state"] == "no_agent"
    status = last.get("status", "not_applicable" if lacks_agent else "not_audited")
    status = "unreachable" if unreachable else "failed" if errors else status
    not_checked = [NO_AGENT] if lacks_agent else last.get("not_checked", [])
    return {
        "name": name,
        "fleet": str(results.get("neutron_ovs_fleet") or ""),
        "database": last.get("bridge", _NO_RESULT).get("database"),
        "status": status,
        "status_words": CLEAN_IN_PART if status == "clean" and not_checked else status,
        "passed_over": NO_AGENT if lacks_agent else last.get("passed_over"),
        "errors": errors,
        "backend": last.get("bridge", _NO_RESULT).get("backend"),
        "found": first.get("summary", NOTHING),
        "removed": {"flows": removed.get("flows", 0), "rows": removed.get("rows", 0) - len(rescued)},
        "remaining": last.get("summary", NOTHING),
        "rewired": cleanup.get("rewired", []),
        "outcome": (cleanup or results.get("stale_restore_result") or _NO_RESULT).get("outcome"),
        "needs_action": max(0, last.get("needs_action", 0) - len(gone)),
        "held_reasons": last.get("held_reasons", {}),
        "findings": list(findings.values()),
        "findings_omitted": first.get("findings_omitted", 0),
        "stale_ids": stale_ids,
        "miswired_ids": [*subjects.get("stranded_ids", ()), *subjects.get("rewirable_ids", ())],
        "not_checked": not_checked,
        "notes": list(dict.fromkeys([*last.get("not_checked", ()), *_notes(results, check_mode)])),
        "agent": agent,
        "watcher": last.get("watcher"),
        "watcher_trouble": last.get("watcher", _NO_RESULT).get("stuck") or None,
        "local_runs": last.get("local_runs", []),
        "restore": _restore(results),
        "run_id": undoable,
        "cleanup_command": None,
        "undo_command": None,
    }
