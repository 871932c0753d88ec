"""The report for a terminal."""

from collections import Counter
from typing import Iterator, List, Sequence

from ...module_utils._front.explanation import plain
from .hosts import Json

MAX_HOSTS = 40
MAX_DETAILS = 20
OUTCOMES = {
    "changed": "changed",
    "restarted": "restarted",
    "waiting": "not reached",
    "skipped": "skipped",
    "failed": "failed",
    "rolled_back": "rolled back",
    "rollback_failed": "ROLLBACK FAILED",
}


def _amount(flows: int, rows: int) -> str:
    return ", ".join(f"{n} {noun}{'s' * (n != 1)}" for n, noun in ((flows, "flow"), (rows, "row")) if n) or "-"


def _agent(host: Json, check_mode: bool) -> str:
    agent = host["agent"]
    if not agent or agent["state"] == "no_agent":
        return "-"
    words = [f"{agent['release'] or 'unknown release'}: fix {agent['state'].replace('_', ' ')}"]
    words += [] if agent["running"] else ["stopped"]
    outcome = OUTCOMES.get(agent["outcome"])
    if outcome:
        words.append(f"would be {outcome}" if check_mode and outcome in ("changed", "restarted") else outcome)
    return ", ".join(words)


def _columns(rows: Sequence[Sequence[str]]) -> List[str]:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip() for row in rows]


def _capped(lines: List[str], limit: int) -> List[str]:
    return (
        lines if len(lines) <= limit else [*lines[:limit], f"... and {len(lines) - limit} more in the report's files"]
    )


def _hosts(hosts: List[Json], check_mode: bool) -> List[str]:
    rows = [["HOST", "STATUS", "STALE", "WOULD REMOVE" if check_mode else "REMOVED", "HELD", "AGENT"]]
    for host in hosts[:MAX_HOSTS]:
        held = ", ".join(f"{count} {code}" for code, count in sorted(host["held_reasons"].items()))
        found = _amount(host["found"]["stale_flows"], host["found"]["stale_rows"])
        status = host["status"] + " in part" * (host["status"] == "clean" and bool(host.get("not_checked")))
        rows.append([host["name"], status, found, _amount(**host["removed"]), held or "-", _agent(host, check_mode)])
    return _columns(rows) + (
        [f"... and {len(hosts) - MAX_HOSTS} more in the report's files"] if hosts[MAX_HOSTS:] else []
    )


def _hurt(vm: Json) -> str:
    state = "was" if vm["cleared"] else "is"
    if vm["lives_on"] == vm["flows_on"]:
        cause = f" ({vm['cause']})" if vm.get("cause") else ""
        return f"VM {vm['instance_id'] or 'unknown'} ({vm['mac']}) {state} cut off on {vm['flows_on']}{cause}"
    home = f", lives on {vm['lives_on']}" if vm["lives_on"] else ""
    now = ", dropping traffic now" if vm["dropping_traffic"] and not vm["cleared"] else ""
    return f"VM {vm['instance_id'] or 'unknown'} ({vm['mac']}{home}) {state} black-holed by {vm['flows_on']}{now}"


def _restores(host: Json, check_mode: bool) -> Iterator[str]:
    restore, name = host["restore"] or {}, host["name"]
    for run in restore.get("runs", ()):
        yield f"{name}: run {run['run_id']} at {run['time']} removed {_amount(run['flows'], run['rows'])}"
    if restore.get("runs") == []:
        yield f"{name}: no run to undo"
    if restore.get("found"):
        amount = _amount(**restore["restored"])
        yield f"{name}: {'would restore' if check_mode else 'restored'} {'nothing' if amount == '-' else amount}"
    for skipped in restore.get("skipped_entries", ()):
        yield f"{name}: skipped {skipped['id']}: {skipped['reason']}"


def _reasons(hosts: List[Json]) -> List[str]:
    """One example for each reason to hold that needs action."""
    examples = {}
    for host in reversed(hosts[:MAX_HOSTS]):
        for finding in host["findings"]:
            if finding["verdict"] == "held" and finding["needs_action"]:
                examples[finding["reason_code"]] = [f"{finding['reason_code']} on {host['name']}: {finding['reason']}"]
                examples[finding["reason_code"]] += [f"    Cure: {finding['cure']}"] if finding.get("cure") else []
    return [line for example in sorted(examples.values()) for line in example]


def lines(document: Json) -> List[str]:
    hosts, totals, check_mode = document["hosts"], document["totals"], document["check_mode"]
    notes = Counter(note for host in hosts for note in host["notes"])
    restores = [line for host in hosts if host["restore"] for line in _restores(host, check_mode)]
    counts = ", ".join(
        f"{totals[s]} {s}" for s in ("clean", "findings", "failed", "unreachable", "not_audited") if totals[s]
    )
    sections = [
        _hosts(hosts, check_mode),
        _capped([f"{host['name']}: {error}" for host in hosts for error in host["errors"]], MAX_DETAILS),
        _capped([_hurt(vm) for vm in document["hurt_vms"]], MAX_DETAILS),
        _reasons(hosts),
        [f"No such VM on any host that was inspected: {name}" for name in document.get("unmatched", ())],
        restores,
        [document["stopped"]] if document["stopped"] else [],
        _capped([f"Note ({count} of the hosts): {note}" for note, count in notes.items()], MAX_DETAILS),
        [
            f"Hosts: {totals['hosts']}"
            + (f" ({counts})" if counts else "")
            + (". Check mode: nothing was changed." * check_mode)
        ],
        [f"Run id: {document['run_id']}", f"Undo: {document['undo_command']}"] if document["undo_command"] else [],
    ]
    return [plain(line) for section in sections if section for line in (*section, "")][:-1]
