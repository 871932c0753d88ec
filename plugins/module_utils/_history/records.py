"""What the history keeps of a run. The field names are those in its files."""

from typing import Mapping, NamedTuple, Optional, Sequence

from .._base.json_form import JsonForm
from .._results.runs import JournalRun


class RunFacts(NamedTuple):
    """What a list of runs shows of each."""

    id: str
    playbook: str
    fleet: str
    totals: Mapping[str, int]
    origin: Mapping[str, str] = {}
    run_id: Optional[str] = None
    inventory: Optional[str] = None
    limit: Optional[str] = None
    only: Optional[Sequence[str]] = None
    check_mode: Optional[bool] = None


@JsonForm(spliced=["facts"])
class RunHeader(NamedTuple):
    facts: RunFacts
    at: float
    changed: bool  # It changed a host, or heard of a change that was made there.
    stopped: bool = False
    ways: Sequence[str] = ()  # Those by which its news is to be delivered.


class Details(NamedTuple):
    macs: Sequence[str] = ()
    names: Sequence[str] = ()
    flows: int = 0


@JsonForm(spliced=["details"])
class RecordedFinding(NamedTuple):
    action: bool  # It needs action.
    details: Details = Details()  # Missing where max_findings left the finding's description out.


class RecordedLook(NamedTuple):
    findings: Mapping[str, RecordedFinding]  # By id.
    whole: bool = False  # Nothing narrowed the look, so what it lacks has gone.


@JsonForm(optional=["removed_ids", "run_id", "rewired", "restored_ids", "undid", "agent"])
class Done(NamedTuple):
    """What a run changed on a host."""

    removed_ids: Sequence[str] = ()
    run_id: Optional[str] = None
    rewired: Sequence[str] = ()
    restored_ids: Sequence[str] = ()
    undid: Optional[str] = None  # A run id.
    agent: Optional[str] = None  # The outcome of a rollout.


@JsonForm(spliced=["done", "look"], optional=["database", "unchecked_kinds", "local_runs", "watcher_trouble", "vms"])
class HostRecord(NamedTuple):
    name: str
    fleet: str
    status: str
    done: Done
    status_words: str = ""
    look: Optional[RecordedLook] = None
    database: Optional[str] = None
    unchecked_kinds: Sequence[str] = ()
    local_runs: Sequence[JournalRun] = ()
    watcher_trouble: Optional[str] = None
    vms: Mapping[str, Sequence[Optional[str]]] = {}  # By MAC, the ids of the port and the instance.


class RunRecord(NamedTuple):
    header: RunHeader
    hosts: Sequence[HostRecord]
