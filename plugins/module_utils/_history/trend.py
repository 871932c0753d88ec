"""What is new, ongoing, back or gone, from the runs so far. No I/O."""

from collections import defaultdict
from typing import Dict, List, Mapping, NamedTuple, Optional, Sequence, Set, Tuple

from .._base.text import timestamp
from .._results.runs import JournalRun
from .records import HostRecord, RecordedFinding, RecordedLook, RunHeader, RunRecord

NEW, ONGOING, BACK = "new", "ongoing", "back"
LEAK_KINDS = ("flows", "row", "misdirected")
RATE_DAYS = 30
DAY = 86400


class Trend(NamedTuple):
    trend: str
    since: float
    news: bool  # It needs action, and did not at the last look.
    back_after: Optional[str] = None  # The run that had removed it.


class OpenFinding(NamedTuple):
    id: str
    action: bool
    macs: Sequence[str]
    since: float
    removed_by: Optional[str] = None


class Leaks(NamedTuple):
    per_day: float
    days: Sequence[int]


class HostChange(NamedTuple):
    """How a host differs from the runs before."""

    trends: Mapping[str, Trend] = {}
    gone: Sequence[OpenFinding] = ()
    local_runs: Sequence[str] = ()  # The ids of those that no earlier run had heard of.
    leaks: Optional[Leaks] = None
    newly_failing: bool = False

    @property
    def new_alarms(self) -> int:
        return sum(trend.news for trend in self.trends.values())


class Night(NamedTuple):
    """The totals of an audit of the whole fleet."""

    at: str
    new: int
    needs_action: int
    hurt_vms: int
    stale_flows: int


def kind_of(identity: str) -> str:
    return identity.partition(":")[0]


def _marks(identity: str, macs: Sequence[str]) -> List[str]:
    """What a finding is recognised by. A port that leaks again has the same MAC, but seldom the same number or row."""
    return [identity, *(f"{kind_of(identity)}/{mac}" for mac in macs)]


class HostPast:
    def __init__(self, first_at: float) -> None:
        self._first_at = first_at
        self._open: Dict[str, OpenFinding] = {}
        self._removed_by: Dict[str, Optional[str]] = {}  # By mark.
        self._leaks: List[float] = []
        self._local_runs: Set[str] = set()

    def _note_removal(self, identity: str, macs: Sequence[str], run_id: Optional[str]) -> None:
        self._removed_by.update(dict.fromkeys(_marks(identity, macs), run_id))
        if identity in self._open:
            self._open[identity] = self._open[identity]._replace(removed_by=run_id)

    def _take_local_runs(self, runs: Sequence[JournalRun], at: float) -> List[str]:
        fresh = [run for run in runs if run.run_id not in self._local_runs]
        for run in fresh:
            self._local_runs.add(run.run_id)
            for identity in run.ids:
                known = self._open.get(identity)
                self._leaks += [at] if not known and kind_of(identity) in LEAK_KINDS else []
                macs = [vm.mac for vm in run.vms if identity.endswith(vm.mac.replace(":", ""))]
                self._note_removal(identity, known.macs if known else macs, run.run_id)
        return [run.run_id for run in fresh]

    def _see(self, identity: str, finding: RecordedFinding, at: float) -> Trend:
        before, macs = self._open.get(identity), finding.details.macs
        if before and not before.removed_by:
            trend = Trend(ONGOING, before.since, finding.action and not before.action)
        else:
            run_id = next(filter(None, map(self._removed_by.get, _marks(identity, macs))), None)
            trend = Trend(BACK if run_id else NEW, at, finding.action, run_id)
            self._leaks += [at] if kind_of(identity) in LEAK_KINDS else []
        self._open[identity] = OpenFinding(identity, finding.action, macs, trend.since)
        return trend

    def take(self, host: HostRecord, look: RecordedLook, header: RunHeader) -> HostChange:
        """Only an audit closes a finding, so that each night's report lists all that went since the night before."""
        local_runs = self._take_local_runs(host.local_runs, header.at)
        absent = [each for each in self._open.values() if each.id not in look.findings] if look.whole else []
        gone = [each for each in absent if kind_of(each.id) not in host.unchecked_kinds]
        for each in gone if header.facts.playbook != "cleanup" else ():
            del self._open[each.id]
        trends = {identity: self._see(identity, finding, header.at) for identity, finding in look.findings.items()}
        for identity in host.done.removed_ids:
            macs = look.findings[identity].details.macs if identity in look.findings else ()
            self._note_removal(identity, macs, host.done.run_id)
        return HostChange(trends, gone, local_runs)

    def leaks(self, now: float) -> Leaks:
        """What the first look found had piled up for an unknown time, and so counts for no rate."""
        days = [int((now - at) // DAY) for at in self._leaks if self._first_at < at <= now]
        watched = min(RATE_DAYS, (now - self._first_at) / DAY)
        recent = [day for day in days if day < RATE_DAYS]
        by_day = [recent.count(day) for day in reversed(range(RATE_DAYS))] if recent else []
        return Leaks(round(len(recent) / max(1.0, watched), 2), by_day)


class Past:
    def __init__(self) -> None:
        self._hosts: Dict[Tuple[str, str, Optional[str]], HostPast] = {}
        self._failing: Set[Tuple[str, str]] = set()
        self.nights: Dict[str, List[Night]] = defaultdict(list)  # By fleet.

    def take(self, run: RunRecord, with_rates: bool = False) -> Dict[str, HostChange]:
        changes, header, facts = {}, run.header, run.header.facts
        for host in run.hosts:
            place, change = (host.fleet, host.name), HostChange()
            if host.look:
                key = (*place, host.database or None)
                past = self._hosts.get(key) or self._hosts.setdefault(key, HostPast(header.at))
                change = past.take(host, host.look, header)
                if with_rates:
                    change = change._replace(leaks=past.leaks(header.at))
            if host.status in ("failed", "unreachable"):
                change = change._replace(newly_failing=place not in self._failing)
                self._failing.add(place)
            elif host.status != "not_audited":
                self._failing.discard(place)
            changes[host.name] = change
        if facts.playbook in ("audit", "remediate") and not facts.limit and not facts.only:
            new = sum(each.trend != ONGOING for change in changes.values() for each in change.trends.values())
            counts = (facts.totals[key] for key in ("needs_action", "hurt_vms", "stale_flows"))
            self.nights[facts.fleet].append(Night(timestamp(header.at), new, *counts))
        return changes
