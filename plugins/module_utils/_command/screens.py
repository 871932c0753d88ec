"""A job's result for a person, and as an exit status. The first line is what a monitoring check shows."""

import argparse
import os
from typing import Iterator, List, NamedTuple, Optional, Sequence, Union

from .._base.text import amount, counted, listed
from .._cleanup.outcome import HARMED
from .._findings.finding import STALE
from .._history import run_lines
from .._results.audit import FINDINGS, NOT_APPLICABLE, WITHOUT_NEUTRON, AuditResult, Verdicts
from .._results.changes import CleanupResult, Diff, ResyncResult, RunList, UndoResult
from .._results.why import WhyResult
from .._settings.task import Failed
from .._why import wording
from .advice import Advice

JobResult = Union[AuditResult, WhyResult, CleanupResult, ResyncResult, UndoResult, RunList, Failed]

CLEAN, NEEDS_ACTION, CANNOT_TELL = 0, 2, 3
_CUT = ("incomplete_report", "cut_dump")
_STATUS_OF_WHY = {"fine": CLEAN, "broken": NEEDS_ACTION, "security_group": NEEDS_ACTION, "no_route": NEEDS_ACTION}


class Screen(NamedTuple):
    status: int
    lines: Sequence[str]


def _findings(verdicts: Verdicts, advice: Advice) -> Iterator[str]:
    for finding in verdicts.findings:
        known = filter(None, [finding.port_name, *finding.macs[:3], finding.instance_id])
        size = [counted(finding.flow_count, "flow")] if finding.flow_count else []
        size += ["TOO OPEN"] if finding.too_open else []
        size += ["DROPPING TRAFFIC NOW"] if finding.dropping_traffic else []
        yield ""
        yield "  ".join([f"{finding.verdict:<5}", finding.id, *known, *size])
        yield f"       {finding.reason}"
        if finding.accepted:
            yield f"       Accepted until {finding.accepted.until}: {finding.accepted.why}"
        if finding.hurts:
            yield f"       Cuts off: {listed(each.port.instance_id or each.port_name for each in finding.hurts)}"
        if finding.trace:
            yield f"       Trace: {finding.trace}"
        if finding.cure_data and finding.needs_action:
            yield f"       Cure: {advice.cure(finding.cure_data)}"
        yield f"       Help: {finding.help}"
    if verdicts.findings_omitted:
        yield from ["", f"... and {verdicts.findings_omitted} more. Raise --max-findings to see them."]


def _diff(diff: Optional[Diff]) -> List[str]:
    sides = [("-", diff.before), ("+", diff.after)] if diff else []
    return [f"{sign} {line}" for sign, text in sides for line in text.splitlines()]


def _action(count: int) -> str:
    return f"NEEDS ACTION: {counted(count, 'finding')} {'needs' if count == 1 else 'need'} action."


def _notes(result: object) -> Sequence[str]:
    if isinstance(result, Failed):
        return _notes(result.partial)
    if isinstance(result, (CleanupResult, ResyncResult)):
        return _notes(result.audit)
    if isinstance(result, AuditResult):
        return result.seen.notes
    return result.notes if isinstance(result, (UndoResult, RunList)) else []


def _failure(result: Failed, advice: Advice) -> Screen:
    done = result.partial
    is_harm = isinstance(done, (CleanupResult, UndoResult)) and done.proof.outcome == HARMED
    lines = [f"{'HARM' if is_harm else 'COULD NOT TELL'}: {result.msg}"]
    if isinstance(done, CleanupResult) and (done.removed.ids or done.unconfirmed):
        size = amount(done.removed.flows, done.removed.rows) or "nothing for sure"
        lines += [f"Run {done.run_id} removed {size}.", f"Undo: {advice.restore(done.run_id)}"]
    if os.geteuid() and "ermission denied" in result.msg:
        lines.append("Run it as root.")
    return Screen(NEEDS_ACTION if is_harm else CANNOT_TELL, lines)


def _audit(result: AuditResult, advice: Advice, strict: bool = False) -> Screen:
    verdicts, seen = result.verdicts, result.seen
    if verdicts.status == NOT_APPLICABLE:
        return Screen(CANNOT_TELL, [f"COULD NOT TELL: there is nothing to judge here. {result.passed_over}"])
    cut = sum(finding.reason_code in _CUT for finding in verdicts.findings)
    held = len(verdicts.subjects.held_ids)
    if verdicts.tally.needs_action > cut:
        status, first = NEEDS_ACTION, _action(verdicts.tally.needs_action)
    elif cut:
        status, first = CANNOT_TELL, "COULD NOT TELL: the evidence is cut."
    elif seen.narrowed and seen.unmatched and not verdicts.findings:
        status, first = CANNOT_TELL, f"COULD NOT TELL: nothing here is known as {listed(seen.unmatched)}."
    else:
        status = CANNOT_TELL if seen.not_checked and strict else CLEAN
        all_held = "OK IN PART" if seen.not_checked else "OK"
        words = all_held if verdicts.status == FINDINGS else result.status_words.upper()
        first = f"{words}: nothing needs action{f' ({held} held)' if held else ''}."
    size = f"{seen.bridge.name} has {counted(seen.bridge.ports, 'port')} and {counted(seen.bridge.flows, 'flow')}."
    return Screen(status, [f"{first} {size}", *_findings(verdicts, advice)])


def _removal_of_all(result: AuditResult, advice: Advice) -> List[str]:
    shown = [finding.id for finding in result.verdicts.findings if finding.verdict == STALE]
    if len(shown) < 2 or result.seen.narrowed:
        return []
    which = "all that is stale" if len(shown) == len(result.verdicts.subjects.stale_ids) else "what is stale above"
    return ["", f"Remove {which}: {advice.cleanup(approved=shown)}"]


def _cleanup(result: CleanupResult, advice: Advice, rehearsed: bool) -> Screen:
    if not result.changed:
        status, (first, *rest) = _audit(result.audit, advice)
        return Screen(status, [f"{first} Nothing was removed.", *rest])
    left = result.left(rehearsed)
    if rehearsed:
        first = f"NEEDS ACTION: a clean-up would have {result.done}. Nothing was changed."
        return Screen(NEEDS_ACTION, [first, *_findings(left, advice), *_diff(result.diff)])
    status, first = (NEEDS_ACTION, _action(left.tally.needs_action)) if left.tally.needs_action else (CLEAN, "DONE:")
    lines = [f"{first} Run {result.run_id} {result.done}. Every live port still has what it had."]
    if result.removed.macs:
        lines.append(f"VMs: {listed(result.removed.macs, 20)}")
    if result.removed.ids:
        lines.append(f"Undo: {advice.restore(result.run_id)}")
    alarms = left._replace(findings=[finding for finding in left.findings if finding.needs_action])
    return Screen(status, [*lines, *_diff(result.diff), *_findings(alarms, advice)])


def _resync(result: ResyncResult, advice: Advice, rehearsed: bool) -> Screen:
    status, (first, *rest) = _audit(result.audit, advice)
    done = "The agent would be restarted." if rehearsed else "The agent was restarted."
    return Screen(status, [f"{first} {done if result.changed else 'No finding needs a restart.'}", *rest])


def _runs(result: RunList, advice: Advice) -> Screen:
    if not result.runs:
        return Screen(CLEAN, ["No run can be undone."])
    newest = result.runs[-1].run_id  # By the time it is pasted, "last" may be a run of the watcher.
    lines = run_lines.journalled({"this host": result.runs})
    return Screen(CLEAN, [*lines, "", f"Undo the newest: {advice.restore(newest)}"])


def _undo(result: UndoResult, advice: Advice, rehearsed: bool) -> Screen:
    if not result.matched:
        cause = "removed nothing that --only names" if result.found else "is not in this host's journal"
        return Screen(CANNOT_TELL, [f"COULD NOT TELL: run {result.run_id} {cause}. List the runs: {advice.restore()}"])
    skipped = [f"Skipped {each.id}: {each.reason}" for each in result.skipped_entries]
    size = amount(result.restored.flows, result.restored.rows) or "nothing"
    verb = "would put" if rehearsed else "put"
    first = f"{'NEEDS ACTION' if skipped else 'DONE'}: the undo of run {result.run_id} {verb} back {size}."
    return Screen(NEEDS_ACTION if skipped else CLEAN, [first, *skipped, *_diff(result.diff)])


def _why(result: WhyResult, advice: Advice) -> Screen:
    status = _STATUS_OF_WHY.get(result.explanation.verdict, CANNOT_TELL)
    return Screen(status, wording.worded(result.explanation, advice.cure).lines)


def screen(result: JobResult, arguments: argparse.Namespace, warnings: Sequence[str]) -> Screen:
    notes, last_lines = [*_notes(result), *warnings], []
    if isinstance(result, AuditResult):
        advice = Advice(arguments, result.seen.hostname)
        status, lines = _audit(result, advice, arguments.strict)
        last_lines = _removal_of_all(result, advice)
        if result.seen.bridge.backend == "ovs_agent" and not result.seen.asked_neutron:
            notes.append(WITHOUT_NEUTRON)
        if result.watcher and result.watcher.stuck:
            notes.append(result.watcher.stuck)
    elif isinstance(result, WhyResult):
        status, lines = _why(result, Advice(arguments, result.answer.hostname if result.answer else ""))
    elif isinstance(result, CleanupResult):
        status, lines = _cleanup(result, Advice(arguments), arguments.check)
        last_lines = [] if result.changed else _removal_of_all(result.audit, Advice(arguments))
    elif isinstance(result, ResyncResult):
        status, lines = _resync(result, Advice(arguments), arguments.check)
    elif isinstance(result, UndoResult):
        status, lines = _undo(result, Advice(arguments), arguments.check)
    elif isinstance(result, RunList):
        status, lines = _runs(result, Advice(arguments))
    else:
        status, lines = _failure(result, Advice(arguments))
    if notes:
        lines = [*lines, "", *dict.fromkeys(notes)]
    return Screen(status, [*lines, *last_lines])
