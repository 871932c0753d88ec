"""The few lines with which a run ends, and the same as Markdown."""

import re
from typing import Iterator, List, NamedTuple, Optional, Sequence

from ...module_utils._base.text import amount, counted, listed, plain
from . import proposal, table
from .commands import Commands, pattern_of
from .hosts import CLEAN_IN_PART, Json

MAX_VMS = 5
MAX_REMARKS = 5
_STATUSES = {
    "clean": "clean",
    "clean_in_part": CLEAN_IN_PART,
    "findings": "findings",
    "failed": "failed",
    "unreachable": "unreachable",
    "not_audited": "not_audited",
    "not_applicable": "passed over",
}
_MARKUP = re.compile(r"([\\`*\[\]<>|&@~]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9]))")


class NextStep(NamedTuple):
    why: str
    command: str = ""


def _trend(totals: Json) -> str:
    return ", ".join(f"{totals[key]} {key}" for key in ("new", "back", "ongoing", "gone") if totals.get(key))


def _facts(report: Json) -> Iterator[str]:
    hosts, totals, rehearsed = report["hosts"], report["totals"], report["check_mode"]
    counts = ", ".join(f"{totals[key]} {words}" for key, words in _STATUSES.items() if totals[key])
    fleet = f" of {report['fleet']}" if report["fleet"] else ""
    mode = ". Check mode: nothing was changed." if rehearsed else ""
    yield f"Hosts{fleet}: {totals['hosts']}{f' ({counts})' if counts else ''}{mode}"
    narrowed = [
        f"{key} {report[key] if key == 'limit' else listed(report[key])}" for key in ("limit", "only") if report[key]
    ]
    if narrowed:
        yield f"This run covers only part of the fleet: {', '.join(narrowed)}."
    blind = [host["name"] for host in hosts if host["errors"]]
    if blind:
        yield f"Failed or unreachable: {listed(blind)}."
    if totals["needs_action"]:
        acute = [f"{host['name']} ({host['needs_action']})" for host in hosts if host["needs_action"]]
        stale = amount(totals["stale_flows"], totals["stale_rows"])
        of_them = f" Stale: {stale}." if stale else ""
        yield f"Findings that need action: {totals['needs_action']}, on {listed(acute)}.{of_them}"
    partly = [host["name"] for host in hosts if host["status_words"] == CLEAN_IN_PART]
    if partly:
        yield f"Only {CLEAN_IN_PART}, since not all could be checked: {listed(partly, table.MAX_HOSTS)}."
    troubles = ((host["name"], host["watcher_trouble"]) for host in hosts if host["watcher_trouble"])
    yield from table.shared(troubles, MAX_REMARKS)
    if _trend(totals):
        back = [finding["back_after"] for host in hosts for finding in host["findings"] if finding.get("back_after")]
        yield f"Trend: {_trend(totals)}." + (f" Back since run {listed(back)}." if back else "")
    if totals["accepted"]:
        yield f"Accepted: {counted(totals['accepted'], 'finding')}."
    if totals["hurt_vms"]:
        yield f"Hurt: {counted(totals['hurt_vms'], 'VM')}."
    removed = amount(totals["removed_flows"], totals["removed_rows"])
    if removed:
        yield f"{'Would remove' if rehearsed else 'Removed'}: {removed}."
    local = [(host["name"], run) for host in hosts for run in host["local_runs"]]
    if local:
        removed = amount(sum(run["flows"] for _name, run in local), sum(run["rows"] for _name, run in local))
        where = listed(name for name, _run in local)
        yield f"Since the last report, the watcher or the command removed {removed} on {where}."
    if report["run_id"]:
        yield f"Run id: {report['run_id']}"


def _cleanup(report: Json, shares: Sequence[proposal.Share], commands: Commands, kept_as: str) -> NextStep:
    """Never of more than this report shows: it is the approval, or else its ids are named."""
    if kept_as:
        # A rehearsal of an approved clean-up leads to that clean-up.
        approval = commands.approval if commands.approval and report["playbook"] != "audit" else kept_as
        return NextStep("Remove what is stale", commands.playbook("cleanup", report["limit"], approved_from=approval))
    name = shares[0].host["name"]
    return NextStep(f"Remove what is stale on {name}", commands.cleanup(name, shares[0].ids, ""))


def _steps(report: Json, shares: Sequence[proposal.Share], commands: Commands, kept_as: str) -> Iterator[NextStep]:
    """The most pressing first."""
    hosts, playbook = report["hosts"], report["playbook"]
    runs = [run for host in hosts for run in (host["restore"] or {}).get("runs", ()) if not run.get("undone_at")]
    for run in sorted(runs, key=lambda each: str(each["time"]))[-1:]:
        yield NextStep("To undo the newest run", commands.playbook("restore", report["limit"], run_id=run["run_id"]))
    if shares and not report["stopped"] and playbook != "restore" and (playbook == "audit" or report["check_mode"]):
        yield _cleanup(report, shares, commands, kept_as)
    blind = [host["name"] for host in hosts if host["errors"]]
    if report["stopped"] or blind:
        limit = pattern_of(*blind) if 0 < len(blind) <= 10 and not report["stopped"] else report["limit"]
        yield NextStep("Mend what the errors name, then look again", commands.playbook("audit", limit))
    for host in hosts:
        for finding in host["findings"]:
            if finding["needs_action"] and not finding["removed"] and finding.get("cure"):
                yield NextStep(f"Cure {finding['reason_code']} on {host['name']}", finding["cure"])
    if report["totals"]["needs_action"]:
        yield NextStep("Do what the findings' reasons say, or list them in neutron_ovs_accepted.")
    if report["totals"]["watchers_in_trouble"]:
        yield NextStep("Mend the watchers that are named above.")
    if report["totals"]["agents_to_fix"] and playbook != "unpatch_agent":
        yield NextStep("Stop the leak, which restarts agents", commands.playbook("patch_agent", report["limit"]))
    if playbook not in ("audit", "remediate"):
        yield NextStep("See how the fleet stands", commands.playbook("audit", report["limit"]))


class Summary(NamedTuple):
    facts: List[str]
    next_step: NextStep
    undo: Optional[str]

    def with_facts(self, facts: Sequence[str]) -> "Summary":
        return self._replace(facts=[*self.facts, *map(plain, facts)])

    @property
    def lines(self) -> List[str]:
        why, command = self.next_step
        last = [f"{why}:", f"Next: {command}"] if command else [f"Next: {why}"]
        return [*self.facts, *([f"Undo: {self.undo}"] if self.undo else []), *map(plain, last)]


def next_step(report: Json, shares: Sequence[proposal.Share], commands: Optional[Commands], kept_as: str) -> NextStep:
    """`kept_as` is the path at which this very report stays. Without `commands`, the report is of sosreports."""
    if commands:
        return next(_steps(report, shares, commands, kept_as), NextStep("Nothing to do."))
    return NextStep("Confirm on the live host." if report["totals"]["needs_action"] else "Nothing to do.")


def of(report: Json, step: NextStep, remarks: Sequence[str]) -> Summary:
    return Summary([plain(line) for line in (*_facts(report), *remarks)], step, report["undo_command"])


def title(report: Json) -> str:
    return plain(f"Neutron OVS: {report['playbook']}, {report['generated_at']}")


def hurt_lines(report: Json) -> List[str]:
    return [plain(table.hurt(vm)) for vm in report["hurt_vms"][:MAX_VMS] if not vm["cleared"]]


def details(report: Json) -> List[str]:
    """For those who do not see the table."""
    partly = (host for host in report["hosts"] if host["status_words"] == CLEAN_IN_PART)
    gaps = table.shared(((host["name"], gap) for host in partly for gap in host["not_checked"]), MAX_REMARKS)
    return [*hurt_lines(report), *map(plain, gaps)]


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\1", text)


def as_markdown(summary: Summary, report: Json) -> str:
    """Commands are indented, since a fence could be closed by a host's name."""
    parts = [f"# {_escaped(title(report))}"]
    parts.append("\n".join(f"- {_escaped(line)}" for line in (*summary.facts, *details(report))))
    parts += ["Undo:", f"    {plain(summary.undo)}"] if summary.undo else []
    why, command = summary.next_step
    parts += [f"Next: {_escaped(plain(why))}", *([f"    {plain(command)}"] if command else [])]
    return "\n\n".join(parts) + "\n"
