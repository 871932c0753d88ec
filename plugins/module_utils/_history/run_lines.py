"""Past runs for a terminal."""

from collections import defaultdict
from typing import Dict, Iterator, List, Mapping, Sequence

from .._base.text import amount, capped, counted, listed, plain
from .._results.runs import JournalRun
from .search import Event, PastRun

MAX_QUIET_RUNS = 30
MAX_EVENT_LINES = 10


def _signature(origin: Mapping[str, str]) -> str:
    parts = (("by", "user"), ("from", "controller"), ("on the approval", "approval"), ("with the note:", "note"))
    return " ".join(f"{words} {origin[key]}" for words, key in parts if origin.get(key))


def journalled(runs_by_host: Mapping[str, Sequence[JournalRun]]) -> List[str]:
    """The runs in the hosts' journals. Each is shown once, however many hosts have it."""
    parts: Dict[str, Dict[str, JournalRun]] = defaultdict(dict)
    for host, runs in runs_by_host.items():
        for run in runs:
            parts[run.run_id][host] = run
    lines = []
    for run_id, by_host in sorted(parts.items(), key=lambda pair: min(run.time for run in pair[1].values())):
        own = sorted(by_host.values(), key=lambda run: run.time)
        removed = amount(sum(run.flows for run in own), sum(run.rows for run in own)) or "nothing"
        lines.append(f"run {run_id} at {own[0].time} removed {removed} on {listed(by_host)}")
        cut_off = [host for host, run in by_host.items() if run.was_cut_off]
        if cut_off:
            lines.append(f"    It did not finish on {listed(cut_off)}. What the switch still has is not counted.")
        vms = [" ".join([vm.mac, *vm.ids[:2]]) for run in own for vm in run.vms]
        lines += [f"    VMs: {listed(vms)}"] if vms else []
        lines += [f"    {_signature(own[0].origin)}"] if own[0].origin else []
        undone_on = [host for host, run in by_host.items() if run.undos]
        if undone_on:
            undo = by_host[undone_on[-1]].undos[-1]
            part = f", only for {listed(undo['only'])}" if undo["only"] else ""
            where = f" on {listed(undone_on)}" if len(undone_on) < len(own) else ""
            lines.append(f"    undone at {undo['time']}{where} {_signature(undo)}{part}")
    return list(map(plain, lines))


def _events(events: Sequence[Event]) -> List[str]:
    grouped: Dict[str, List[str]] = defaultdict(list)
    for event in events:
        known = listed(event.names, 3)
        grouped[f"{event.host}: {event.what}"].append(f"{event.id} ({known})" if known else event.id)
    return capped([f"{what} {listed(subjects)}" for what, subjects in grouped.items()], MAX_EVENT_LINES)


def _run(past: PastRun) -> Iterator[str]:
    run, totals = past.facts, past.facts.totals
    title = [run.playbook, "--check"] if run.check_mode else [run.playbook]
    scope = {"fleet": run.fleet, "limit": run.limit, "only": listed(run.only or ())}
    title += [f"({key} {value})" for key, value in scope.items() if value]
    removed = amount(totals["removed_flows"], totals["removed_rows"])
    facts = [f"{counted(totals['hosts'], 'host')}, {totals['needs_action']} need action"] if "hosts" in totals else []
    facts += [f"{'would remove' if run.check_mode else 'removed'} {removed}"] if removed else []
    facts += [f"run {run.run_id}"] if run.run_id else []
    facts += [f"undone at {past.undone_at}"] if past.undone_at else []
    yield f"{past.time}  {' '.join(title)} {_signature(run.origin or {})}"
    yield from (f"    {line}" for line in ["; ".join(facts), *_events(past.events), *filter(None, [past.report])])


def lines(runs: Sequence[PastRun], vm: str) -> List[str]:
    if not runs:
        return [plain(f"No run in the history names {vm}. Try its MAC.") if vm else "The history has no run yet."]
    quiet = [run.facts.id for run in runs if all(event.what == "found" for event in run.events)]
    hidden = set(quiet[:-MAX_QUIET_RUNS])
    shown = [plain(line) for run in runs if run.facts.id not in hidden for line in _run(run)]
    older = f" {len(hidden)} older ones that changed nothing are not shown." if hidden else ""
    return [*shown, "", f"{counted(len(runs), 'run')}.{older}"]
