"""The report for a terminal."""

from collections import defaultdict
from typing import Iterable, Iterator, List, Sequence, Tuple

from ...module_utils._base.text import amount, capped, listed, plain
from ...module_utils._history.run_lines import journalled
from ...module_utils._results.changes import RunList, UndoResult
from .document import Report
from .host_rows import HostRow
from .hurt_vms import HurtVm

MAX_HOSTS = 40
MAX_DETAILS = 20
_IN_THE_FILES = "more in the report's files"
_OUTCOMES = {"unchanged": "", "waiting": "not reached", "rollback_failed": "ROLLBACK FAILED"}  # Others are their own.


def _agent(host: HostRow, check_mode: bool) -> str:
    agent = host.agent
    if not agent or agent.state == "no_agent":
        return "-"
    words = [f"{agent.release or 'unknown release'}: fix {agent.state.replace('_', ' ')}"]
    words += [] if agent.running else ["stopped"]
    outcome = agent.outcome and _OUTCOMES.get(agent.outcome, agent.outcome.replace("_", " "))
    if outcome:
        words.append(f"would be {outcome}" if check_mode and outcome in ("changed", "restarted") else outcome)
    return ", ".join(words)


def _hosts(hosts: Sequence[HostRow], check_mode: bool) -> List[str]:
    rows = [["HOST", "STATUS", "STALE", "WOULD REMOVE" if check_mode else "REMOVED", "HELD", "AGENT"]]
    for host in hosts[:MAX_HOSTS]:
        held = ", ".join(f"{count} {code}" for code, count in sorted(host.held_reasons.items()))
        found = amount(host.found.stale_flows, host.found.stale_rows) or "-"
        removed = amount(*host.removed) or "-"
        rows.append([host.name, host.status_words, found, removed, held or "-", _agent(host, check_mode)])
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = ["  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip() for row in rows]
    return lines + capped([host.name for host in hosts[MAX_HOSTS:]], 0, _IN_THE_FILES)


def hurt(vm: HurtVm) -> str:
    state = "was" if vm.cleared else "is"
    if vm.lives_on == vm.flows_on:
        cause = f" ({vm.cause})" if vm.cause else ""
        return f"VM {vm.instance_id or 'unknown'} ({vm.mac}) {state} cut off on {vm.flows_on}{cause}"
    home = f", lives on {vm.lives_on}" if vm.lives_on else ""
    now = ", dropping traffic now" if vm.dropping_traffic and not vm.cleared else ""
    return f"VM {vm.instance_id or 'unknown'} ({vm.mac}{home}) {state} black-holed by {vm.flows_on}{now}"


def _restores(hosts: Sequence[HostRow], check_mode: bool) -> Iterator[str]:
    listings = {host.name: host.restore.runs for host in hosts if isinstance(host.restore, RunList)}
    if listings:
        yield from journalled(listings) or ["No host has a run to undo."]
    for name, undo in ((host.name, host.restore) for host in hosts if isinstance(host.restore, UndoResult)):
        if undo.found:
            done = f"{'would restore' if check_mode else 'restored'} {amount(*undo.restored) or 'nothing'}"
            yield f"{name}: {done} of run {undo.run_id}"
        for skipped in undo.skipped_entries:
            yield f"{name}: skipped {skipped.id}: {skipped.reason}"


def shared(texts: Iterable[Tuple[str, str]], most: int = MAX_DETAILS) -> List[str]:
    """From pairs of a host and a text, a line for each text."""
    hosts = defaultdict(list)
    for name, text in texts:
        hosts[text].append(name)
    return capped([f"{listed(names, MAX_HOSTS)}: {text}" for text, names in hosts.items()], most, _IN_THE_FILES)


def _accepted(hosts: Sequence[HostRow]) -> List[str]:
    findings = ((host.name, row.finding.reason_code, row.finding.accepted) for host in hosts for row in host.findings)
    return shared((name, f"{code} is accepted until {by.until}: {by.why}") for name, code, by in findings if by)


def too_open(hosts: Sequence[HostRow], most: int = MAX_DETAILS) -> List[str]:
    rows = ((host.name, row) for host in hosts if host.too_open for row in host.findings if row.finding.too_open)
    return capped([f"TOO OPEN on {name}: {row.reason}" for name, row in rows], most, _IN_THE_FILES)


def _reasons(hosts: Sequence[HostRow]) -> List[str]:
    """One example for each reason to hold that needs action."""
    examples = {}
    for host in reversed(hosts[:MAX_HOSTS]):
        for row in host.findings:
            code, cure = row.finding.reason_code, row.finding.cure
            if row.finding.verdict == "held" and row.needs_action:
                examples[code] = [f"{code} on {host.name}: {row.reason}"]
                examples[code] += [f"    Trace, on {host.name}: {row.finding.trace}"] if row.finding.trace else []
                examples[code] += [f"    Cure: {cure}"] if cure else []
    return [line for example in sorted(examples.values()) for line in example]


def lines(report: Report) -> List[str]:
    hosts, check_mode = report.hosts, report.check_mode
    concerned = [host for host in hosts if host.status != "not_applicable"]
    passed = [host for host in hosts if host.status == "not_applicable"]
    whys = " ".join(dict.fromkeys(filter(None, (host.passed_over for host in passed))))
    sections = [
        too_open(hosts),
        _hosts(concerned, check_mode) if concerned else [],
        [f"Passed over: {listed(host.name for host in passed)}. {whys}"] if passed else [],
        shared((host.name, error) for host in hosts for error in host.errors),
        capped([hurt(vm) for vm in report.hurt_vms], MAX_DETAILS, _IN_THE_FILES),
        _reasons(hosts),
        _accepted(hosts),
        [f"No such VM on any host that was inspected: {name}" for name in report.unmatched],
        list(_restores(hosts, check_mode)),
        shared((host.name, note) for host in hosts for note in host.notes),
    ]
    return [plain(line) for section in sections if section for line in (*section, "")]
