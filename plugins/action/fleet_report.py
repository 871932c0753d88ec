"""Builds the fleet report once, on the controller."""

from typing import Any, Dict, Iterator, List, Mapping, Optional

from ansible.plugins.action import ActionBase

from ..plugin_utils._report import artifacts, document, files, hosts, metrics, queries, table
from ..plugin_utils._report.commands import commands_of

OPTIONS = {
    "hosts": {"type": "list", "elements": "str", "default": []},
    "sosreports": {"type": "list", "elements": "dict", "default": []},
    "playbook": {"type": "str", "default": "audit"},
    "directory": {"type": "path"},
    "file_name": {"type": "str"},
    "select": {"type": "str"},
    "fail_when": {"type": "str"},
    "stopped": {"type": "str"},
    "with_metrics": {"type": "bool", "default": False},
}


def _report_name(item: Any) -> str:
    return str(item["name"] if isinstance(item, Mapping) else item.rpartition("/")[2])


def _metrics(report: hosts.Json, results: Mapping[str, Any]) -> Dict[str, str]:
    """A host that failed or was seen only in part keeps its old file, whose age then raises the alert."""
    looks = ((host, hosts.last_look(results[host["name"]])) for host in report["hosts"] if not host["errors"])
    return {
        host["name"]: metrics.textfile(host, results[host["name"]])
        for host, look in looks
        if "bridge" in look and not look.get("narrowed")
    }


def _unfinished(report: hosts.Json, window_closed: bool) -> Iterator[str]:
    undone = [host["restore"] for host in report["hosts"] if "found" in (host["restore"] or ())]
    if report["stopped"]:
        yield report["stopped"]
    elif undone and not any(restore["found"] for restore in undone):
        yield "No host has a journal of this run. Run restore without neutron_ovs_run_id to list the runs."
    elif undone and not any(restore["matched"] for restore in undone):
        yield "Nothing that this run removed is named by neutron_ovs_only. Give the VM's MAC."
    waiting = [host for host in report["hosts"] if host["agent"] and host["agent"]["outcome"] == "waiting"]
    if waiting and window_closed:
        yield f"The change window closed before {len(waiting)} of the rollout's hosts. Run it again in the next one."
    elif waiting:
        yield f"The rollout stopped before {len(waiting)} of its hosts. Mend what stopped it, then run it again."


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: Optional[Dict[str, Any]] = None) -> Dict[str, Any]:
        result = super().run(tmp, task_vars)
        options, variables = self.validate_argument_spec(OPTIONS)[1], task_vars or {}
        results = {name: hosts.own_variables(variables["hostvars"], name, hosts.VARIABLES) for name in options["hosts"]}
        results.update((_report_name(each["item"]), {"stale_audit_result": each}) for each in options["sosreports"])
        extra_vars = self._task.get_variable_manager().extra_vars
        commands = None if options["sosreports"] else commands_of(variables, extra_vars)
        report = document.build(
            results, options["playbook"], commands, bool(variables.get("ansible_check_mode")), options["stopped"] or ""
        )
        shown = report
        lines: List[str] = []
        rollout = hosts.own_variables(variables["hostvars"], "localhost", ["agent_patch_rollout"])
        problems, paths = list(_unfinished(report, rollout.get("agent_patch_rollout", {}).get("closed"))), []
        try:
            if options["select"]:
                shown, lines = queries.select(options["select"], report)
            if options["fail_when"] and queries.search("neutron_ovs_fail_when", options["fail_when"], report):
                problems.append(f"neutron_ovs_fail_when holds: {options['fail_when']}")
        except queries.BadQuery as error:
            problems.append(str(error))
        if options["directory"]:
            try:
                paths = files.write(
                    options["directory"], options["file_name"] or options["playbook"], files.render(report, shown)
                )
            except OSError as error:
                problems.append(f"The report cannot be written: {error}. Set neutron_ovs_report_dir.")
        return {
            **result,
            "changed": False,
            "lines": (lines or table.lines(shown)) + [f"Report: {path} (and .json, .csv)" for path in paths[-1:]],
            "files": paths,
            "totals": report["totals"],
            "host_errors": {host["name"]: " ".join(host["errors"]) for host in report["hosts"] if host["errors"]},
            "unreachable_hosts": [
                host["name"] for host in report["hosts"] if host["status"] == "unreachable" and len(host["errors"]) == 1
            ],
            "problems": problems,
            "artifacts": artifacts.of(report),
            "metrics": _metrics(report, results) if options["with_metrics"] else {},
        }
