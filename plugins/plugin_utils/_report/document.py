"""The fleet report, from which every other form is made. docs/report.schema.json describes its JSON."""

import time
from collections import Counter, defaultdict
from typing import Dict, List, Mapping, NamedTuple, Optional, Sequence, Tuple

from ...module_utils._base.json_form import JsonForm, Written
from ...module_utils._base.text import timestamp
from ...module_utils._history.store import new_id
from ...module_utils._history.trend import Night
from ...module_utils._results.audit import CLEAN_IN_PART, Counts
from . import fleet_verdicts, hurt_vms
from .commands import Commands
from .host_rows import HostRow
from .hurt_vms import HurtVm
from .registered import HostResults

VERSION = 1
STATUSES = ("unreachable", "failed", "findings", "clean", "not_audited", "not_applicable")  # The worst first.


class Scope(NamedTuple):
    inventory: str = ""
    hosts_pattern: Sequence[str] = "all"
    limit: Optional[str] = None
    only: Sequence[str] = ()
    origin: Mapping[str, str] = {}


class TrendCounts(NamedTuple):
    new: int = 0
    ongoing: int = 0
    back: int = 0
    gone: int = 0
    news: int = 0  # What people have not been told yet.


@JsonForm(spliced=["remaining", "trend"])
class Totals(Written):
    def __init__(self, hosts: Sequence[HostRow], hurt: Sequence[HurtVm]) -> None:
        statuses = Counter(host.status_words for host in hosts)
        self.hosts = len(hosts)
        self.unreachable = statuses["unreachable"]
        self.failed = statuses["failed"]
        self.findings = statuses["findings"]
        self.clean = statuses["clean"]
        self.not_audited = statuses["not_audited"]
        self.not_applicable = statuses["not_applicable"]
        self.clean_in_part = statuses[CLEAN_IN_PART]
        self.remaining = Counts(*map(sum, zip(*(host.remaining for host in hosts))))
        self.removed_flows = sum(host.removed.flows for host in hosts)
        self.removed_rows = sum(host.removed.rows for host in hosts)
        self.needs_action = sum(host.needs_action for host in hosts)
        self.too_open = sum(host.too_open for host in hosts)
        self.accepted = sum(host.held_reasons.get("accepted", 0) for host in hosts)
        self.hurt_vms = hurt_vms.count(hurt)
        self.agents_to_fix = sum(host.agent_needs_work for host in hosts)
        self.watchers_in_trouble = sum(bool(host.watcher_trouble) for host in hosts)
        self.trend = TrendCounts()


class GoneFinding(NamedTuple):
    host: str
    id: str
    kind: str
    macs: Sequence[str]
    since: str
    removed_by: Optional[str]


@JsonForm(spliced=["scope"])
class Report(NamedTuple):
    version: int
    id: str
    generated_at: str
    generated_at_seconds: float
    fleet: str
    scope: Scope
    playbook: str
    check_mode: bool
    stopped: Optional[str]
    run_id: Optional[str]
    unmatched: Sequence[str]
    totals: Totals
    hurt_vms: Sequence[HurtVm]
    hosts: Sequence[HostRow]
    undo_command: Optional[str] = None
    gone: Sequence[GoneFinding] = ()
    nights: Sequence[Night] = ()

    def hurt_by_host(self) -> Dict[str, List[HurtVm]]:
        hurt = defaultdict(list)
        for vm in self.hurt_vms:
            hurt[vm.flows_on].append(vm)
        return hurt


def _worst_first(hosts: Sequence[HostRow], hurt: Sequence[HurtVm]) -> List[HostRow]:
    hurting = Counter(vm.flows_on for vm in hurt if not vm.cleared)
    dropping = {vm.flows_on for vm in hurt if vm.dropping_traffic and not vm.cleared}

    def rank(host: HostRow) -> Tuple[Sequence[int], str]:
        found = host.found.stale_flows + host.found.stale_rows
        harm = (host.name not in dropping, -hurting[host.name], -found, -host.needs_action)
        doubts = (not host.watcher_trouble, host.status_words != CLEAN_IN_PART, not host.agent_needs_work)
        return (not host.too_open, STATUSES.index(host.status), *harm, *doubts), host.name

    return sorted(hosts, key=rank)


def build(fleet: Mapping[str, HostResults], playbook: str, check_mode: bool, stopped: str, scope: Scope) -> Report:
    """`stopped` says why the run stopped early, if it did."""
    homes = fleet_verdicts.homes(fleet)
    hosts = [HostRow(name, host, fleet_verdicts.judge(name, host, homes), check_mode) for name, host in fleet.items()]
    hurt = [vm for row in hosts if row.findings or row.findings_omitted for vm in hurt_vms.hurt_by(row, fleet, homes)]
    for vm in hurt if check_mode else ():
        vm.cleared = False
    unmatched = [set(host.first.seen.unmatched) for host in fleet.values() if host.was_inspected]
    run_ids = {host.run_id for host in hosts} - {None}
    now = time.time()
    return Report(
        version=VERSION,
        id=new_id(playbook, now),
        generated_at=timestamp(now),
        generated_at_seconds=now,
        fleet=", ".join(sorted({host.fleet for host in hosts} - {""})),
        scope=scope,
        playbook=playbook,
        check_mode=check_mode,
        stopped=stopped or None,
        run_id=run_ids.pop() if len(run_ids) == 1 else None,
        unmatched=sorted(set.intersection(*unmatched)) if unmatched else [],
        totals=Totals(hosts, hurt),
        hurt_vms=sorted(hurt, key=lambda vm: (vm.cleared, not vm.dropping_traffic, vm.mac)),
        hosts=_worst_first(hosts, hurt),
    )


def with_commands(report: Report, commands: Commands, kept_as: str = "") -> Report:
    """Words the cures, clean-ups and undos for this run. `kept_as` is the path at which this very report stays."""
    for host in report.hosts:
        for index, row in enumerate(host.findings):
            cure = row.finding.cure_data and commands.cure(row.finding.cure_data, host.name)
            host.findings[index] = row._replace(finding=row.finding._replace(cure=cure or row.finding.cure))
        host.cleanup_command = commands.cleanup(host.name, host.stale_ids, kept_as) if host.stale_ids else None
        host.undo_command = commands.on_host("restore", host.name, run_id=host.run_id) if host.run_id else None
    undo = commands.playbook("restore", report.scope.limit, run_id=report.run_id) if report.run_id else None
    return report._replace(undo_command=undo)
