"""What is new, ongoing, back or gone, from the runs so far. No I/O."""

from typing import Any, Dict, Iterator, List, Set, Tuple

Json = Dict[str, Any]

NEW, ONGOING, BACK = "new", "ongoing", "back"
LEAK_KINDS = ("flows", "row", "misdirected")
RATE_DAYS = 30
DAY = 86400


def _kind(identity: str) -> str:
    return identity.partition(":")[0]


def _marks(identity: str, finding: Json) -> Iterator[str]:
    """A port that leaks again has the same MAC, but seldom the same number or row."""
    yield identity
    yield from (f"{_kind(identity)}/{mac}" for mac in finding.get("macs", ()))


class HostPast:
    def __init__(self, first_at: float) -> None:
        self._first_at = first_at
        self._open: Dict[str, Json] = {}
        self._removed_by: Dict[str, str] = {}  # By mark.
        self._leaks: List[float] = []
        self._local_runs: Set[str] = set()

    def _removing(self, identity: str, finding: Json, run_id: str) -> None:
        self._removed_by.update(dict.fromkeys(_marks(identity, finding), run_id))
        if identity in self._open:
            self._open[identity] = {**self._open[identity], "removed_by": run_id}

    def _take_local_runs(self, runs: List[Json], at: float) -> List[str]:
        fresh = [run for run in runs if run["run_id"] not in self._local_runs]
        for run in fresh:
            self._local_runs.add(run["run_id"])
            for identity in run["ids"]:
                self._leaks += [at] if identity not in self._open and _kind(identity) in LEAK_KINDS else []
                macs = [vm["mac"] for vm in run["vms"] if identity.endswith(vm["mac"].replace(":", ""))]
                self._removing(identity, self._open.get(identity, {"macs": macs}), run["run_id"])
        return [run["run_id"] for run in fresh]

    def _see(self, identity: str, finding: Json, at: float) -> Json:
        before = self._open.get(identity)
        if before and not before.get("removed_by"):
            trend = {"trend": ONGOING, "since": before["since"], "news": finding["action"] and not before["action"]}
        else:
            run_id = next(filter(None, map(self._removed_by.get, _marks(identity, finding))), None)
            trend = {"trend": BACK if run_id else NEW, "since": at, "back_after": run_id, "news": finding["action"]}
            self._leaks += [at] if _kind(identity) in LEAK_KINDS else []
        self._open[identity] = {**finding, "since": trend["since"]}
        return trend

    def take(self, host: Json, header: Json) -> Json:
        """Only an audit closes a finding, so that each night's report lists all that went since the night before."""
        at, findings, unchecked = header["at"], host.get("findings", {}), host.get("unchecked_kinds", ())
        local_runs = self._take_local_runs(host.get("local_runs", []), at)
        absent = [each for each in self._open if each not in findings and _kind(each) not in unchecked]
        gone = [{"id": identity, **self._open[identity]} for identity in absent] if host.get("whole") else []
        for each in gone if header["playbook"] != "cleanup" else ():
            del self._open[each["id"]]
        trends = {identity: self._see(identity, finding, at) for identity, finding in findings.items()}
        for identity in host.get("removed_ids", ()):
            self._removing(identity, findings.get(identity, {}), host["run_id"])
        return {"trends": trends, "gone": gone, "local_runs": local_runs}

    def leaks(self, now: float) -> Json:
        """What the first look found had piled up for an unknown time, and so counts for no rate."""
        days = [int((now - at) // DAY) for at in self._leaks if self._first_at < at <= now]
        watched = min(RATE_DAYS, (now - self._first_at) / DAY)
        recent = [day for day in days if day < RATE_DAYS]
        return {
            "per_day": round(len(recent) / max(1.0, watched), 2),
            "days": [recent.count(day) for day in reversed(range(RATE_DAYS))] if recent else [],
        }


class Past:
    def __init__(self) -> None:
        self._hosts: Dict[Tuple[str, str, str], HostPast] = {}
        self._failing: Set[Tuple[str, str]] = set()
        self._nights: Dict[str, List[Json]] = {}

    def take(self, header: Json, hosts: Iterator[Json], with_rates: bool = False) -> Dict[str, Json]:
        changes = {}
        for host in hosts:
            place, change = (host["fleet"], host["name"]), {}
            if "findings" in host:
                key = (*place, host.get("database", ""))
                past = self._hosts.get(key) or self._hosts.setdefault(key, HostPast(header["at"]))
                change = {**past.take(host, header), **({"leaks": past.leaks(header["at"])} if with_rates else {})}
            if host["status"] in ("failed", "unreachable"):
                change["newly_failing"] = place not in self._failing
                self._failing.add(place)
            elif host["status"] != "not_audited":
                self._failing.discard(place)
            changes[host["name"]] = change
        if header["playbook"] in ("audit", "remediate") and not header.get("limit") and not header.get("only"):
            trends = [t["trend"] for change in changes.values() for t in change.get("trends", {}).values()]
            night = {"at": header["at"], "new": len(trends) - trends.count(ONGOING)}
            night.update((key, header["totals"][key]) for key in ("needs_action", "hurt_vms", "stale_flows"))
            self._nights.setdefault(header["fleet"], []).append(night)
        return changes

    def nights(self, fleet: str) -> List[Json]:
        """The totals of each audit of the whole fleet."""
        return self._nights.get(fleet, [])
