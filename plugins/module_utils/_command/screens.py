"""A job's result for a person, and as an exit status. The first line is what a monitoring check shows."""

from typing import Iterable, Iterator, List, NamedTuple, Sequence

from .._base.json_form import from_json
from .._base.text import amount, counted, listed
from .._cleanup.change_result import done_by
from .._cleanup.outcome import HARMED
from .._findings.cures import Cure
from .._findings.finding import STALE
from .._history import run_lines
from .._results.why import Explanation
from .._settings.task import Result
from .._why import explanation
from .advice import Advice

CLEAN, NEEDS_ACTION, CANNOT_TELL = 0, 2, 3
_CUT = ("incomplete_report", "cut_dump")


class Screen(NamedTuple):
    status: int
    lines: Sequence[str]


def _finding(finding: Result, advice: Advice) -> Iterator[str]:
    known = filter(None, [finding["port_name"], *finding["macs"][:3], finding["instance_id"]])
    size = [counted(finding["flow_count"], "flow")] if finding["flow_count"] else []
    size += ["DROPPING TRAFFIC NOW"] if finding["dropping_traffic"] else []
    yield ""
    yield "  ".join([f"{finding['verdict']:<5}", finding["id"], *known, *size])
    yield f"       {finding['reason']}"
    if finding["accepted"]:
        yield f"       Accepted until {finding['accepted']['until']}: {finding['accepted']['why']}"
    if finding["hurts"]:
        yield f"       Cuts off: {listed(each['instance_id'] or each['port_name'] for each in finding['hurts'])}"
    if finding["cure"] and finding["needs_action"]:
        yield f"       Cure: {advice.cure(from_json(Cure, finding['cure_data']))}"


def _findings(findings: Iterable[Result], result: Result, advice: Advice) -> List[str]:
    lines = [line for finding in findings for line in _finding(finding, advice)]
    omitted = result.get("findings_omitted")
    return lines + (["", f"... and {omitted} more. Raise --max-findings to see them."] if omitted else [])


def _notes(result: Result) -> List[str]:
    notes = [*result.get("notes", ()), *result.get("warnings", ())]
    notes += filter(None, [result.get("watcher", {}).get("stuck")])
    return ["", *dict.fromkeys(notes)] if notes else []


def _diff(result: Result) -> List[str]:
    sides = (("-", "before"), ("+", "after"))
    return [f"{sign} {line}" for sign, key in sides for line in result.get("diff", {}).get(key, "").splitlines()]


def _action(count: int) -> str:
    return f"{counted(count, 'finding')} {'needs' if count == 1 else 'need'} action"


def failure(result: Result, advice: Advice) -> Screen:
    is_harm = result.get("outcome") == HARMED
    lines = [f"{'HARM' if is_harm else 'COULD NOT TELL'}: {result['msg']}"]
    removed = result.get("removed")
    if removed and (removed["ids"] or result["unconfirmed"]):
        lines.append(
            f"Run {result['run_id']} removed {amount(removed['flows'], removed['rows']) or 'nothing for sure'}."
        )
        lines.append(f"Undo: {advice.restore(result['run_id'])}")
    return Screen(NEEDS_ACTION if is_harm else CANNOT_TELL, lines + _notes(result))


def audit(result: Result, advice: Advice, strict: bool = False) -> Screen:
    if result["status"] == "not_applicable":
        return Screen(CANNOT_TELL, [f"COULD NOT TELL: there is nothing to judge here. {result['passed_over']}"])
    findings, bridge = result["findings"], result["bridge"]
    seen = f"{bridge['name']} has {counted(bridge['ports'], 'port')} and {counted(bridge['flows'], 'flow')}."
    cut = sum(finding["reason_code"] in _CUT for finding in findings)
    held = len(result["subjects"]["held_ids"])
    if result["needs_action"] > cut:
        status, verdict = NEEDS_ACTION, f"NEEDS ACTION: {_action(result['needs_action'])}."
    elif cut:
        status, verdict = CANNOT_TELL, "COULD NOT TELL: the evidence is cut."
    elif result["narrowed"] and result["unmatched"] and not findings:
        status, verdict = CANNOT_TELL, f"COULD NOT TELL: nothing here is known as {listed(result['unmatched'])}."
    else:
        in_part = bool(result["not_checked"])
        status = CANNOT_TELL if in_part and strict else CLEAN
        word = "OK" if result["status"] != "clean" else "CLEAN"
        verdict = f"{word}{' IN PART' if in_part else ''}: nothing needs action{f' ({held} held)' if held else ''}."
    lines = [f"{verdict} {seen}", *_findings(findings, result, advice), *_notes(result)]
    shown = [finding["id"] for finding in findings if finding["verdict"] == STALE]
    if shown[1:] and not result["narrowed"]:
        which = "all that is stale" if len(shown) == len(result["subjects"]["stale_ids"]) else "what is stale above"
        lines += ["", f"Remove {which}: {advice.cleanup(approved=shown)}"]
    return Screen(status, lines)


def why(result: Result, advice: Advice) -> Screen:
    explained = from_json(Explanation, result)
    status = {"fine": CLEAN, "broken": NEEDS_ACTION, "security_group": NEEDS_ACTION}.get(explained.verdict, CANNOT_TELL)
    return Screen(status, [*explanation.worded(explained, advice.cure).lines, *_notes(result)])


def cleanup(result: Result, advice: Advice, rehearsed: bool) -> Screen:
    if not result["changed"]:
        status, (first, *rest) = audit(result, advice)
        return Screen(status, [f"{first} Nothing was removed.", *rest])
    if rehearsed:
        first = f"NEEDS ACTION: a clean-up would have {done_by(result)}. Nothing was changed."
        return Screen(
            NEEDS_ACTION, [first, *_findings(result["findings"], result, advice), *_diff(result), *_notes(result)]
        )
    after = result.get("after", result)
    latest = {finding["id"]: finding for finding in [*result["findings"], *after["findings"]]}
    left = [latest[each] for each in after["subjects"]["action_ids"] if each in latest]
    verdict = f"NEEDS ACTION: {_action(after['needs_action'])}." if after["needs_action"] else "DONE:"
    lines = [f"{verdict} Run {result['run_id']} {done_by(result)}. Every live port still has what it had."]
    lines += [f"VMs: {listed(result['removed']['macs'], 20)}"] if result["removed"]["macs"] else []
    lines += [f"Undo: {advice.restore(result['run_id'])}"] if result["removed"]["ids"] else []
    lines += [*_diff(result), *_findings(left, after, advice), *_notes(result)]
    return Screen(NEEDS_ACTION if after["needs_action"] else CLEAN, lines)


def restore(result: Result, advice: Advice, rehearsed: bool) -> Screen:
    if "runs" in result:
        runs = run_lines.journalled({"this host": result["runs"]})
        if not runs:
            return Screen(CLEAN, ["No run can be undone.", *_notes(result)])
        newest = result["runs"][-1]["run_id"]  # By the time it is pasted, "last" may be a run of the watcher.
        return Screen(CLEAN, [*runs, "", f"Undo the newest: {advice.restore(newest)}", *_notes(result)])
    if not result["matched"]:
        cause = "removed nothing that --only names" if result["found"] else "is not in this host's journal"
        first = f"COULD NOT TELL: run {result['run_id']} {cause}. List the runs: {advice.restore()}"
        return Screen(CANNOT_TELL, [first, *_notes(result)])
    skipped = [f"Skipped {each['id']}: {each['reason']}" for each in result["skipped_entries"]]
    size = amount(result["restored"]["flows"], result["restored"]["rows"]) or "nothing"
    verb = "would put" if rehearsed else "put"
    first = f"{'NEEDS ACTION' if skipped else 'DONE'}: the undo of run {result['run_id']} {verb} back {size}."
    return Screen(NEEDS_ACTION if skipped else CLEAN, [first, *skipped, *_diff(result), *_notes(result)])
