"""Lists a folder's runs, or those that concern one VM."""

import os
from typing import Dict, Iterator, List, NamedTuple, Optional, Sequence, Set

from .._base import names
from .._base.json_form import JsonForm
from .._base.text import timestamp
from .._state.state_dir import DAMAGE
from .records import Details, RecordedFinding, RunFacts, RunRecord
from .store import Store


@JsonForm(spliced=["finding"])
class Event(NamedTuple):
    host: str
    what: str
    id: str
    finding: Optional[RecordedFinding] = None

    @property
    def names(self) -> List[str]:
        details = self.finding.details if self.finding else Details()
        return [*details.macs, *details.names]


@JsonForm(spliced=["facts"])
class PastRun(NamedTuple):
    facts: RunFacts
    time: str
    events: Sequence[Event]
    report: Optional[str] = None  # The path of its whole report, until that is pruned.
    undone_at: Optional[str] = None


def _widened(store: Store, vm: str) -> Set[str]:
    """Leftover flows have only a MAC. Some run may have seen it beside the VM's other names."""
    wanted = names.normal([vm])
    vms = (vm for run in store.runs() for host in run.hosts for vm in host.vms.items())
    return wanted | {mac for mac, others in vms if wanted & names.normal(filter(None, others))}


def _events(run: RunRecord, wanted: Set[str]) -> Iterator[Event]:
    for host in run.hosts:
        findings = host.look.findings if host.look else {}
        done = {**dict.fromkeys(host.done.restored_ids, "restored"), **dict.fromkeys(host.done.removed_ids, "removed")}
        for identity in {**findings, **done} if wanted else done:
            event = Event(host.name, done.get(identity, "found"), identity, findings.get(identity))
            of_mac = any(identity.endswith(":" + name.replace(":", "")) for name in wanted)
            if not wanted or of_mac or wanted & names.normal([identity, *event.names]):
                yield event
        if not wanted:
            yield from (Event(host.name, "rewired", name) for name in host.done.rewired)
            yield from [Event(host.name, host.done.agent, "agent")] if host.done.agent else []


def _local_runs(run: RunRecord, wanted: Set[str]) -> Iterator[PastRun]:
    for host in run.hosts:
        for local in host.local_runs:
            known = names.normal([*local.ids, *(name for vm in local.vms for name in (vm.mac, *vm.ids))])
            if not wanted or wanted & known:
                tool = local.origin.get("tool", "command")
                totals = {"removed_flows": local.flows, "removed_rows": local.rows}
                facts = RunFacts(f"{host.name}/{local.run_id}", tool, host.fleet, totals, local.origin, local.run_id)
                events = [Event(host.name, "removed", each) for each in local.ids]
                yield PastRun(facts, local.time, events, undone_at=local.undone_at)


def search(report_dir: str, vm: str, fleet: str, warnings: List[str]) -> List[PastRun]:
    """Oldest first."""
    store = Store(report_dir, warnings)
    wanted = _widened(Store(report_dir, []), vm) if vm else set()
    found: Dict[str, PastRun] = {}
    undone: Dict[Optional[str], str] = {}
    for run in store.runs():
        facts = run.header.facts
        if fleet and fleet not in {host.fleet for host in run.hosts}:
            continue
        try:
            events, when = list(_events(run, wanted)), timestamp(run.header.at)
            found.update((each.facts.id, each) for each in _local_runs(run, wanted))
        except DAMAGE as error:
            store.warn_of_damage(facts.id, "jsonl", error)
            continue
        if not facts.check_mode:
            undone.update((host.done.undid, when) for host in run.hosts if host.done.undid)
        if events or not vm:
            report = store.path(facts.id, "json")
            found[facts.id] = PastRun(facts, when, events, report if os.path.exists(report) else None)
    runs = [past._replace(undone_at=undone.get(past.facts.run_id, past.undone_at)) for past in found.values()]
    return sorted(runs, key=lambda past: past.time)
