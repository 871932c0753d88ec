"""The few lines with which a run ends, and the same as Markdown."""

import re
from collections import Counter
from typing import Iterator, List, Mapping, NamedTuple, Optional, Sequence

from ...module_utils._base.text import amount, counted, listed, plain
from ...module_utils._results.audit import CLEAN_IN_PART, WITHOUT_NEUTRON
from ...module_utils._results.changes import RunList
from . import proposal, table
from .commands import Commands, pattern_of
from .document import Report

MAX_VMS = 5
MAX_REMARKS = 5
_STATUSES = ("clean", CLEAN_IN_PART, "findings", "failed", "unreachable", "not_audited")
_MARKUP = re.compile(r"([\\`*\[\]<>|&@~]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9]))")


class NextStep(NamedTuple):
    why: str
    command: str = ""


def _counted(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {words}" for words, count in counts.items() if count)


def _facts(report: Report) -> Iterator[str]:
    hosts, totals, trend = report.hosts, report.totals, report.totals.trend
    statuses = Counter(host.status_words for host in hosts)
    by_words = {status.replace("findings", "with findings"): statuses[status] for status in _STATUSES}
    counts = _counted({**by_words, "passed over": totals.not_applicable})
    fleet = f" of {report.fleet}" if report.fleet else ""
    mode = ". Check mode: nothing was changed." if report.check_mode else ""
    if totals.too_open:
        where = listed(host.name for host in hosts if host.too_open)
        yield f"Too open: {counted(totals.too_open, 'finding')}, on {where}."
    yield f"Hosts{fleet}: {totals.hosts}{f' ({counts})' if counts else ''}{mode}"
    scope = {"limit": report.scope.limit, "only": listed(report.scope.only)}
    narrowed = [f"{key} {value}" for key, value in scope.items() if value]
    if narrowed:
        yield f"This run covers only part of the fleet: {', '.join(narrowed)}."
    blind = [host.name for host in hosts if host.errors]
    if blind:
        yield f"Failed or unreachable: {listed(blind)}."
    if totals.needs_action:
        acute = [f"{host.name} ({host.needs_action})" for host in hosts if host.needs_action]
        stale = amount(totals.remaining.stale_flows, totals.remaining.stale_rows)
        of_them = f" Stale: {stale}." if stale else ""
        yield f"Findings that need action: {totals.needs_action}, on {listed(acute)}.{of_them}"
    partly = [host.name for host in hosts if host.status_words == CLEAN_IN_PART]
    if partly:
        yield f"Only {CLEAN_IN_PART}, since not all could be checked: {listed(partly, table.MAX_HOSTS)}."
    troubles = ((host.name, host.watcher_trouble) for host in hosts if host.watcher_trouble)
    yield from table.shared(troubles, MAX_REMARKS)
    trends = _counted({"new": trend.new, "back": trend.back, "ongoing": trend.ongoing, "gone": trend.gone})
    if trends:
        back = [row.back_after for host in hosts for row in host.findings if row.back_after]
        yield f"Trend: {trends}." + (f" Back since run {listed(back)}." if back else "")
    if totals.accepted:
        yield f"Accepted: {counted(totals.accepted, 'finding')}."
    if totals.hurt_vms:
        yield f"Hurt: {counted(totals.hurt_vms, 'VM')}."
    removed = amount(totals.removed_flows, totals.removed_rows)
    if removed:
        yield f"{'Would remove' if report.check_mode else 'Removed'}: {removed}."
    local = [(host.name, run) for host in hosts for run in host.local_runs]
    if local:
        removed = amount(sum(run.flows for _name, run in local), sum(run.rows for _name, run in local))
        where = listed(name for name, _run in local)
        yield f"Since the last report, the watcher or the command removed {removed} on {where}."
    audited = [host for host in hosts if host.backend == "ovs_agent"]
    if audited and report.playbook != "cleanup" and not any(host.asked_neutron for host in audited):
        yield WITHOUT_NEUTRON
    if report.run_id:
        yield f"Run id: {report.run_id}"


def _cleanup(report: Report, shares: Sequence[proposal.Share], commands: Commands, kept_as: str) -> NextStep:
    """A clean-up of no more than this report shows: the report is its approval, or else its ids are named."""
    if kept_as:
        # An approved clean-up in check mode leads to that clean-up.
        approval = commands.approval if commands.approval and report.playbook != "audit" else kept_as
        command = commands.playbook("cleanup", report.scope.limit, approved_from=approval)
        return NextStep("Remove what is stale", command)
    name = shares[0].host.name
    return NextStep(f"Remove what is stale on {name}", commands.cleanup(name, shares[0].ids, ""))


def _steps(report: Report, shares: Sequence[proposal.Share], commands: Commands, kept_as: str) -> Iterator[NextStep]:
    """The most pressing first."""
    hosts, playbook = report.hosts, report.playbook
    runs = [run for host in hosts if isinstance(host.restore, RunList) for run in host.restore.runs]
    for run in sorted((run for run in runs if not run.undone_at), key=lambda run: run.time)[-1:]:
        yield NextStep("To undo the newest run", commands.playbook("restore", report.scope.limit, run_id=run.run_id))
    for host in (host for host in hosts if host.too_open and not host.errors):
        for row in (row for row in host.findings if row.finding.too_open and row.finding.cure):
            yield NextStep(f"Close what is too open on {host.name}", row.finding.cure or "")
    if shares and not report.stopped and playbook != "restore" and (playbook == "audit" or report.check_mode):
        yield _cleanup(report, shares, commands, kept_as)
    blind = [host.name for host in hosts if host.errors]
    if report.stopped or blind:
        limit = pattern_of(*blind) if 0 < len(blind) <= 10 and not report.stopped else report.scope.limit
        yield NextStep("Mend what the errors name, then look again", commands.playbook("audit", limit))
    for host in hosts:
        for row in host.findings:
            if row.needs_action and not row.removed and row.finding.cure:
                yield NextStep(f"Cure {row.finding.reason_code} on {host.name}", row.finding.cure)
    if report.totals.needs_action:
        yield NextStep("Do what the findings' reasons say, or list them in neutron_ovs_accepted.")
    if report.totals.watchers_in_trouble:
        yield NextStep("Mend the watchers that are named above.")
    if report.totals.agents_to_fix and playbook != "unpatch_agent":
        yield NextStep("Stop the leak, which restarts agents", commands.playbook("patch_agent", report.scope.limit))
    if playbook not in ("audit", "remediate", "resync"):
        yield NextStep("See how the fleet stands", commands.playbook("audit", report.scope.limit))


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


def next_step(report: Report, shares: Sequence[proposal.Share], commands: Optional[Commands], kept_as: str) -> NextStep:
    """`kept_as` is the path at which this very report stays. Without `commands`, the report is of sosreports."""
    if commands:
        return next(_steps(report, shares, commands, kept_as), NextStep("Nothing to do."))
    return NextStep("Confirm on the live host." if report.totals.needs_action else "Nothing to do.")


def of(report: Report, step: NextStep, remarks: Sequence[str]) -> Summary:
    return Summary([plain(line) for line in (*_facts(report), *remarks)], step, report.undo_command)


def title(report: Report) -> str:
    return plain(f"Neutron OVS: {report.playbook}, {report.generated_at}")


def details(report: Report) -> List[str]:
    """What is too open, the hurt VMs and what was not checked, for readers who do not get the table."""
    partly = (host for host in report.hosts if host.status_words == CLEAN_IN_PART)
    gaps = table.shared(((host.name, gap) for host in partly for gap in host.not_checked), MAX_REMARKS)
    hurt = [table.hurt(vm) for vm in report.hurt_vms[:MAX_VMS] if not vm.cleared]
    return list(map(plain, table.too_open(report.hosts, MAX_VMS) + hurt + gaps))


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\1", text)


def as_markdown(summary: Summary, report: Report) -> str:
    """Commands are indented, since a fence could be closed by a host's name."""
    parts = [f"# {_escaped(title(report))}"]
    parts.append("\n".join(f"- {_escaped(line)}" for line in (*summary.facts, *details(report))))
    parts += ["Undo:", f"    {plain(summary.undo)}"] if summary.undo else []
    why, command = summary.next_step
    parts += [f"Next: {_escaped(plain(why))}", *([f"    {plain(command)}"] if command else [])]
    return "\n\n".join(parts) + "\n"
