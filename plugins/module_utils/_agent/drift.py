"""Tells apart what is needed, what is on disk, and what the running process has loaded."""

from typing import Any, Dict, List, NamedTuple, Optional

from .._host.agent_record import checksum
from .._host.runner import CommandFailed
from .fixes import FIXES, Fix, Source
from .locate import Agent
from .process import Process

WORST_FIRST = ("lost", "missing", "unrecognised", "on_disk", "running", "not_needed")


def on_disk(text: str) -> List[str]:
    return [name for name, fix in FIXES.items() if fix.is_present(text)]


class Loaded(NamedTuple):
    """What the running process is known to have."""

    is_this_source: bool
    fixes: List[str]


def _is_older_than_process(agent: Agent, process: Process) -> bool:
    try:
        return agent.place.changed_at(agent.source_file) < process.started_at
    except CommandFailed:
        return False  # Its container has just stopped.


def loaded(agent: Agent, source: Source, record: Dict[str, Any]) -> Loaded:
    if agent.process is None:
        return Loaded(False, [])
    if record.get("process") == agent.process.identity:
        if record.get("process_checksum") != checksum(source.agent):
            return Loaded(False, list(record["process_fixes"]))
    elif not _is_older_than_process(agent, agent.process):
        return Loaded(False, [])
    return Loaded(True, on_disk(source.agent))


def _state(fix: Fix, source: Source, needed: Optional[bool], running: bool, applied: bool) -> str:
    if fix.is_present(source.agent):
        if needed or fix.is_ours(source.agent):
            return "running" if running else "on_disk"
        return "not_needed"
    if needed is False:
        return "not_needed"
    if needed is None or not fix.fits(source.agent):
        return "unrecognised"
    return "lost" if applied else "missing"


def describe(source: Source, running: List[str], record: Dict[str, Any]) -> Dict[str, Any]:
    fixes: Dict[str, Dict[str, Any]] = {}
    for name, fix in FIXES.items():
        needed = fix.is_needed(source)
        fixes[name] = {
            "needed": bool(needed),
            "on_disk": fix.is_present(source.agent),
            "running": name in running,
            "state": _state(fix, source, needed, name in running, name in record.get("applied", ())),
        }
    return {"fixes": fixes, "state": min((fix["state"] for fix in fixes.values()), key=WORST_FIRST.index)}
