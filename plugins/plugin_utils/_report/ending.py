"""Why a run fails, and which hosts are to be marked as failed for it."""

from typing import Dict, Iterator, List, NamedTuple, Sequence, Tuple

from ...module_utils._base.errors import BadSetting
from ...module_utils._base.json_form import to_json
from ...module_utils._base.text import listed, plain
from ...module_utils._results.agent import WAITING
from ...module_utils._results.changes import UndoResult
from . import document, queries
from .document import Report
from .host_rows import HostRow
from .hurt_vms import HurtVm

MAX_BLAMED = 50
_EXCUSE = " (neutron_ovs_accept_risks=unreachable lets a run pass without such hosts.)"


class Ending(NamedTuple):
    failures: Dict[str, str]  # By host.
    problems: List[str]  # Those that are no host's.
    at_fault: List[str]
    hosts: List[str]  # Of the last play.


def unfinished(report: Report, window_closed: bool) -> Iterator[str]:
    undone = [host.restore for host in report.hosts if isinstance(host.restore, UndoResult)]
    if report.stopped:
        yield report.stopped
    elif undone and not any(restore.found for restore in undone):
        yield "No host has a journal of this run. Run restore without neutron_ovs_run_id to list the runs."
    elif undone and not any(restore.matched for restore in undone):
        yield "Nothing that this run removed is named by neutron_ovs_only. Give the VM's MAC."
    waiting = [host for host in report.hosts if host.agent and host.agent.outcome == "waiting"]
    if waiting and window_closed:
        yield f"The change window closed before {len(waiting)} of the rollout's hosts. Run it again in the next one."
    elif waiting:
        yield f"The rollout stopped before {len(waiting)} of its hosts. Mend what stopped it, then run it again."


def merely_unreachable(report: Report) -> List[str]:
    return [host.name for host in report.hosts if host.status == "unreachable" and len(host.errors) == 1]


def _uncured(report: Report) -> Iterator[Tuple[str, str]]:
    for host in report.hosts if report.playbook == "resync" and not report.check_mode else ():
        if host.restart_ids and host.agent and host.agent.outcome not in (None, WAITING):
            yield host.name, plain(f"The resync has not cured {listed(host.restart_ids)}. Read the agent's log.")


def errors(report: Report, excuse_unreachable: bool) -> Dict[str, str]:
    away = set(merely_unreachable(report))
    failed = {
        host.name: plain(" ".join(host.errors)) + (_EXCUSE if host.name in away else "")
        for host in report.hosts
        if host.errors and not (excuse_unreachable and host.name in away)
    }
    return {**dict(_uncured(report)), **failed}


def _culprits(report: Report, fail_when: str) -> List[str]:
    """The hosts for each of which alone the condition holds."""
    hurt, frame = report.hurt_by_host(), to_json(report._replace(hosts=(), hurt_vms=()))

    def holds(hosts: Sequence[HostRow], vms: Sequence[HurtVm]) -> bool:
        trends, totals = [row.trend for host in hosts for row in host.findings], document.Totals(hosts, vms)
        totals.trend = document.TrendCounts(*map(trends.count, ("new", "ongoing", "back")))
        part = {"totals": totals, "hosts": hosts, "hurt_vms": vms}
        try:
            return bool(queries.search("", fail_when, {**frame, **to_json(part)}))
        except BadSetting:
            return False

    if holds([], []):
        return []  # It is about what the fleet lacks.
    return [host.name for host in report.hosts if holds([host], hurt[host.name])][:MAX_BLAMED]


def of(report: Report, in_play: List[str], excuse_unreachable: bool, problems: Sequence[str], fail_when: str) -> Ending:
    """`fail_when` is the condition, if it holds. That is then among the `problems`.

    Ansible stops after a play in which every host fails. So a host that is fine joins the last play, unless the job
    as a whole has failed. A problem of no host's goes to localhost, where a limit lets it.
    """
    blamed = dict.fromkeys(_culprits(report, fail_when), queries.HOLDS + fail_when) if fail_when else {}
    failures = {**blamed, **errors(report, excuse_unreachable)}
    own = {name: failures[name] for name in in_play if name in failures}
    others = [f"{name}: {text}" for name, text in failures.items() if name not in own][:MAX_BLAMED]
    at_fault = list(own) or (in_play[:1] if report.scope.limit else ["localhost"])
    fine = [next((name for name in in_play if name not in own), "localhost")]
    return Ending(
        failures=own,
        problems=[] if own else [plain(each) for each in (*problems, *others)],
        at_fault=at_fault,
        hosts=at_fault if problems or others else [*own, *fine] if len(own) < len(in_play) else at_fault,
    )
