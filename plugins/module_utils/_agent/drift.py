"""Tells apart what is needed, what is on disk, and what the running process has loaded."""

from typing import Dict, List, NamedTuple, Optional

from .._results.agent import FixStatus
from .._state.agent_record import AppliedFixes, checksum
from .._system.runner import CommandFailed
from .fixes import FIXES, Fix, Source, relabelled
from .locate import Agent
from .process import Process

WORST_FIRST = ("lost", "missing", "unrecognised", "on_disk", "running", "not_needed")


def on_disk(text: str) -> List[str]:
    present = [fix.label for fix in FIXES.values() if fix.is_present(text)]
    return present + [name for name, fix in FIXES.items() if fix.has_withdrawn(text)]


class Loaded(NamedTuple):
    """What the running process is known to have."""

    is_this_source: bool
    fixes: List[str]  # By their labels.


def _is_older_than_process(agent: Agent, process: Process) -> bool:
    try:
        return agent.place.changed_at(agent.source_file) < process.started_at
    except CommandFailed:
        return False  # Its container has just stopped.


def loaded(agent: Agent, source: Source, record: AppliedFixes) -> Loaded:
    if agent.process is None:
        return Loaded(False, [])
    if record.process == agent.process.identity:
        if record.process_checksum != checksum(source.agent):
            return Loaded(False, list(record.process_fixes))
    elif not _is_older_than_process(agent, agent.process):
        # Its code is unknown. It is given credit for no fix, and may have any withdrawn form that has been here.
        seen = {*on_disk(source.agent), *record.applied}
        return Loaded(False, [name for name, fix in FIXES.items() if fix.withdrawn and name in seen])
    return Loaded(True, on_disk(source.agent))


def _state(fix: Fix, source: Source, needed: Optional[bool], running: bool, applied: bool) -> str:
    if fix.has_withdrawn(source.agent):
        return "missing"
    if fix.is_present(source.agent):
        if needed or fix.is_ours(source.agent):
            return "running" if running else "on_disk"
        return "not_needed"
    if needed is False:
        return "not_needed"
    if needed is None or not fix.fits(source.agent):
        return "unrecognised"
    return "lost" if applied else "missing"


def describe(source: Source, running: List[str], record: AppliedFixes) -> Dict[str, FixStatus]:
    fixes = {}
    for name, fix in FIXES.items():
        needed = fix.is_needed(source)
        runs_withdrawn = bool(fix.withdrawn) and name in running
        runs = fix.label in running and not runs_withdrawn
        fixes[name] = FixStatus(
            state=_state(fix, source, needed, runs, fix.label in relabelled(record.applied)),
            needed=bool(needed),
            on_disk=fix.is_present(source.agent),
            running=runs,
            withdrawn_form=runs_withdrawn or fix.has_withdrawn(source.agent),
        )
    return fixes
