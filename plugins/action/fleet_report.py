"""Builds the fleet report once, on the controller."""

import os
from typing import List, Optional, Tuple

from ansible.errors import AnsibleConnectionFailure

from ..module_utils._base.json_form import Json, from_json, to_json
from ..module_utils._history import keeping
from ..module_utils._history.records import RunRecord
from ..module_utils._settings.groups import CleanupSettings
from ..plugin_utils._report import (
    artifacts,
    document,
    ending,
    files,
    gathering,
    history,
    messages,
    metrics,
    proposal,
    queries,
    summary,
    table,
)
from ..plugin_utils._report.document import Report
from ..plugin_utils._report.registered import HostResults
from ..plugin_utils._report.run_settings import commands_of
from ..plugin_utils._run import extra_vars as _extra_vars
from ..plugin_utils._run import fleet, needs
from ..plugin_utils._run.action import ControllerAction
from ..plugin_utils._run.roles import ROLES
from ..plugin_utils._run.variables import Reader

_OPTIONS = {
    "hosts": {"type": "list", "elements": "str", "default": []},
    "sosreports": {"type": "list", "elements": "dict", "default": []},
    "playbook": {"type": "str", "default": "audit"},
    "directory": {"type": "path"},
    "file_name": {"type": "str"},
    "select": {"type": "str"},
    "fail_when": {"type": "str"},
    "stopped": {"type": "str"},
    "with_metrics": {"type": "bool", "default": False},
    "excuse_unreachable": {"type": "bool", "default": False},
    "keep_days": {"type": "int", "default": 90},
    "history_dir": {"type": "str"},
    "from_slices": {"type": "dict"},
}
CORRECT_AND_RUN_AGAIN = summary.NextStep("Correct the setting, and run the same command again.")
NO_HISTORY = "This job's folder goes with it, so there is no history. Set neutron_ovs_report_host."


class ActionModule(ControllerAction):
    OPTIONS = _OPTIONS

    def _keep(self, record: RunRecord) -> keeping.Comparison:
        """On the host to which the task is delegated, or else here."""
        options = self._options
        if not options["history_dir"]:
            return keeping.keep(options["directory"], record, options["keep_days"], self._remarks)
        arguments = {"directory": options["history_dir"], "add": to_json(record), "keep_days": options["keep_days"]}
        answer = self._execute_module("fleetops.neutron_ovs.report_history", arguments, task_vars=self._variables)
        if "changes" not in answer:
            raise OSError(answer.get("msg"))
        self._remarks += answer["notes"]
        return from_json(keeping.Comparison, answer["changes"])

    def _compare(self, report: Report) -> Optional[keeping.Comparison]:
        """Adds the run to the history, if one is kept."""
        options = self._options
        if not options["directory"] or options["sosreports"]:
            return None
        if self._under_awx and not options["history_dir"] and not os.path.isabs(options["directory"]):
            self._remarks.append(NO_HISTORY)
            return None
        try:
            return self._keep(history.record_of(report, self._results, list(self._ways)))
        except (OSError, AnsibleConnectionFailure) as error:
            self._problems.append(f"The history cannot be kept: {error}. Check neutron_ovs_report_dir or its host.")
            return None

    def _where(self, name: str) -> List[str]:
        options = self._options
        if options["history_dir"]:
            return [f"Report: {self._task.delegate_to}:{options['history_dir']}/{name}.html"]
        is_lasting = options["directory"] and not self._under_awx
        return [f"Report: {os.path.abspath(options['directory'])}/{name}.html (.json, .csv, .md)"] if is_lasting else []

    def _artifacts(self, report: Report, gathered: gathering.Gathered, told: summary.Summary, where: List[str]) -> Json:
        options, variables = self._options, self._variables
        if self._is_slice:
            scope = {**to_json(gathered.scope), **({"stopped": gathered.stopped} if gathered.stopped else {})}
            return artifacts.of_slice(variables.get("awx_job_id"), options["playbook"], gathered.results, scope)
        entries = artifacts.of(report)
        extra = {**gathered.spent_artifacts, artifacts.SUMMARY: "\n".join([*told.facts, *summary.details(report)])}
        if options["from_slices"] is not None and options["playbook"] == "audit":
            shares = proposal.shares(report, self._results, CleanupSettings(options["from_slices"]))
            curable = {share.host.name: share.ids for share in shares if not share.over_the_limit}
            artifacts.narrow(entries, curable)
            lines, workflow = proposal.lines(report, shares) + where, variables.get("awx_workflow_job_id")
            extra[artifacts.PROPOSAL] = {"curable": bool(curable), "lines": lines, "workflow": workflow}
            extra[artifacts.RESYNC] = proposal.of_resync(report)
        has_template = options["from_slices"] is not None or "awx_job_template_id" in variables
        return {**entries, **extra} if has_template else entries  # Only a template's notifications read the extras.

    def _with_commands(self, report: Report, kept_as: str) -> Tuple[Report, summary.NextStep]:
        extra_vars = self._task.get_variable_manager().extra_vars
        if _extra_vars.problems(self._loader, self._reader.among(extra_vars), extra_vars):
            return report, CORRECT_AND_RUN_AGAIN  # A command that repeated only the other settings could remove more.
        if self._options["sosreports"]:
            return report, summary.next_step(report, [], None, "")
        commands = commands_of(self, self._variables, self._options["playbook"])
        report = document.with_commands(report, commands, kept_as)
        settings = {name: gathering.setting(self._reader, "cleanup", name) for name in ("kinds", "rewire")}
        shares = proposal.shares(report, self._results, CleanupSettings(settings))
        step = summary.next_step(report, shares, commands, kept_as)
        self._remarks += commands.remarks if step.command else []
        return report, step

    def _prepare(self, options: Json, variables: Json) -> None:
        self._options, self._variables = options, variables
        self._under_awx = "awx_job_id" in variables
        self._is_slice = bool(variables.get(fleet.SLICE)) and self._options["from_slices"] is None
        self._problems: List[str] = []
        self._remarks: List[str] = []
        self._reader = Reader.of_task(self._templar, variables)
        wrong: List[str] = []
        own = self._reader.values(ROLES["fleet_report"].variables, wrong)
        unmet = {way: list(needs.unmet({way: own[way]})) for way in messages.WAYS}
        if not self._options["stopped"]:  # A playbook has said so already.
            self._problems += wrong + [problem for problems in unmet.values() for problem in problems]
        self._tells = not variables.get("ansible_check_mode") and not self._is_slice
        self._ways = {way: own[way] for way in messages.WAYS if own[way] and not unmet[way] and self._tells}
        if self._is_slice:  # The job that reviews the slices does these for the whole fleet.
            self._options.update(directory="", history_dir="", fail_when="")

    def answer(self, options: Json, variables: Json) -> Json:
        self._prepare(options, variables)
        problems = self._problems
        if options["from_slices"] is None:
            gathered = gathering.of_this_run(options, self._reader)
        else:
            gathered = gathering.of_slices(options["hosts"], options["playbook"], self._reader)
        check_mode, stopped = bool(variables.get("ansible_check_mode")), gathered.stopped
        self._results = {name: HostResults(own, check_mode, bool(stopped)) for name, own in gathered.results.items()}
        report = document.build(self._results, options["playbook"], check_mode, stopped, gathered.scope)
        rollout = variables["hostvars"].raw_get("localhost").get("agent_patch_rollout", {})
        problems += ending.unfinished(report, rollout.get("closed"))
        past = self._compare(report)
        report = history.with_trends(report, past)
        kept_as = os.path.abspath(f"{options['directory']}/history/{report.id}.json") if past else ""
        report, step = self._with_commands(report, "" if self._under_awx else kept_as)
        asked = queries.ask(report, options["select"], options["fail_when"])
        failed_condition = options["fail_when"] if asked.fails else ""
        problems += filter(None, [failed_condition and queries.HOLDS + failed_condition, asked.error])

        name, paths = options["file_name"] or options["playbook"], []
        where = self._where(name)
        told = summary.of(report, step, problems + self._remarks + where)
        markdown = summary.as_markdown(told, report)
        try:
            if options["directory"]:
                texts = {"md": markdown, **files.render(report, asked.shown)}
                paths = files.publish(options["directory"], name, report, texts, bool(past))
        except OSError as error:
            problems.append(f"The report cannot be written: {error}. Set neutron_ovs_report_dir.")
            told.facts.append(problems[-1])
        has_news = bool(report.totals.trend.news or stopped) and self._tells
        history_files = [kept_as] if past and paths else []
        history_files += [past.record] if past and paths and not options["history_dir"] else []
        for_awx = self._artifacts(report, gathered, told, where)
        end = ending.of(report, options["hosts"], options["excuse_unreachable"], problems, failed_condition)
        return {
            "lines": (asked.lines or table.lines(asked.shown)) + told.lines,
            "markdown": markdown,
            "has_news": has_news,
            # With a history, its notices say what each way is owed.
            "messages": messages.by_way(told, report, has_news and not past, past.notices if past else (), self._ways),
            "files": paths,
            "history_files": history_files,
            "totals": to_json(report.totals),
            "host_errors": {host.name: " ".join(host.errors) for host in report.hosts if host.errors},
            "unreachable_hosts": ending.merely_unreachable(report),
            "problems": problems,
            "ending": to_json(end),
            "artifacts": for_awx,
            # As set_stats returns it. That task would take longer over a large fleet than all of this one.
            "ansible_stats": {"data": for_awx, "per_host": False, "aggregate": False},
            "metrics": metrics.by_host(report, self._results) if options["with_metrics"] else {},
        }
