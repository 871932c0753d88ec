"""A report as a record for the history, and the history's answer put into the report."""

from collections import Counter, defaultdict
from typing import Any, Dict, List, Mapping, Sequence

from ...module_utils._base.text import timestamp
from ...module_utils._history.store import Run
from ...module_utils._history.trend import BACK, NEW, ONGOING
from .hosts import Json, first_look, last_look, still_removed

_OF_THE_RUN = ("id", "playbook", "fleet", "inventory", "limit", "only", "check_mode", "origin", "run_id", "totals")
_AGENT_CHANGES = ("changed", "restarted", "rolled_back", "rollback_failed")


def _findings(host: Json, looks: List[Json]) -> Json:
    """Ids are whole even where max_findings left a finding's description out."""
    found: Json = {}
    for subjects in (look["subjects"] for look in looks):
        acute = {*subjects["stale_ids"], *subjects.get("action_ids", ())}
        found.update((each, {"action": each in acute}) for each in (*subjects["stale_ids"], *subjects["held_ids"]))
    for finding in host["findings"]:
        known = [finding[key] for key in ("port_name", "port_id", "instance_id")]
        known += [name for port in finding.get("hurts", ()) for name in port.values()]
        described = {"macs": finding["macs"], "names": list(filter(None, known)), "flows": finding["flow_count"]}
        found[finding["id"]] = {"action": finding["needs_action"], **described}
    return found


def _line(host: Json, results: Mapping[str, Any], hurt: List[Json], rehearsed: bool) -> Json:
    line = {key: host[key] for key in ("name", "fleet", "status", "status_words")}
    first, restore = first_look(results), host["restore"] or {}
    if "bridge" in first:
        line["findings"] = _findings(host, [first, last_look(results)])
        line["whole"] = not first.get("narrowed") and not host["errors"]
    links = [*hurt, *({**finding, "mac": mac} for finding in host["findings"] for mac in finding["macs"])]
    changes = {
        "removed_ids": still_removed(results),
        "run_id": host["run_id"],
        "rewired": host["rewired"],
        "restored_ids": restore.get("restored_ids"),
        "undid": restore.get("restored_ids") and restore["run_id"],
        "agent": host["agent"] and host["agent"]["outcome"] in _AGENT_CHANGES and host["agent"]["outcome"],
    }
    optional = {
        **({} if rehearsed else changes),
        "database": host["database"],
        "unchecked_kinds": first.get("unchecked_kinds"),
        "local_runs": host["local_runs"],
        "watcher_trouble": host["watcher_trouble"],
        "vms": {vm["mac"]: [vm["port_id"], vm["instance_id"]] for vm in links if vm["port_id"] or vm["instance_id"]},
    }
    return {**line, **{key: value for key, value in optional.items() if value}}


def hurt_by_host(report: Json) -> Dict[str, List[Json]]:
    hurt = defaultdict(list)
    for vm in report["hurt_vms"]:
        hurt[vm["flows_on"]].append(vm)
    return hurt


def record_of(report: Json, results: Mapping[str, Mapping[str, Any]], ways: Sequence[str] = ()) -> Run:
    """`ways` are those by which its news is to be delivered."""
    hurt = hurt_by_host(report)
    lines = [_line(host, results[host["name"]], hurt[host["name"]], report["check_mode"]) for host in report["hosts"]]
    changed = any(key in line for line in lines for key in ("run_id", "rewired", "undid", "agent", "local_runs"))
    header = {"at": report["generated_at_seconds"], "changed": changed, "stopped": bool(report["stopped"])}
    return Run({**{key: report[key] for key in _OF_THE_RUN}, **header, "ways": list(ways)}, lines)


def _gone(host: str, finding: Json) -> Json:
    kept = {"id": finding["id"], "macs": finding.get("macs", []), "removed_by": finding.get("removed_by")}
    return {"host": host, "kind": finding["id"].partition(":")[0], "since": timestamp(finding["since"]), **kept}


def annotate(report: Json, changes: Json) -> None:
    """With no history, `changes` is empty, and nothing has a trend."""
    counts: Dict[str, int] = Counter()
    report["gone"] = []
    for host in report["hosts"]:
        change = changes.get("hosts", {}).get(host["name"], {})
        trends, gone = change.get("trends", {}), [_gone(host["name"], each) for each in change.get("gone", ())]
        for finding in host["findings"]:
            trend = trends.get(finding["id"], {})
            since = timestamp(trend["since"]) if trend else None
            finding.update(trend=trend.get("trend"), since=since, back_after=trend.get("back_after"))
        if "local_runs" in change:
            host["local_runs"] = [run for run in host["local_runs"] if run["run_id"] in change["local_runs"]]
        host["leaks"] = change.get("leaks")
        report["gone"] += gone
        for trend in trends.values():
            counts[trend["trend"]] += 1
        alarms = sum(trend["news"] for trend in trends.values()) if changes else host["needs_action"]
        counts["news"] += alarms + change.get("newly_failing", bool(host["errors"]))
        counts["news"] += len(host["local_runs"]) + bool(host["watcher_trouble"])
    counts["news"] += len({notice["run"] for notice in changes.get("notices", ())} - {report["id"]})
    report["totals"].update({key: counts[key] for key in (NEW, ONGOING, BACK, "news")}, gone=len(report["gone"]))
    report["nights"] = [{**night, "at": timestamp(night["at"])} for night in changes.get("nights", ())]
