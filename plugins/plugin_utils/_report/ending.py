"""Why a run fails, and which hosts are to be marked as failed for it."""

from typing import Dict, Iterator, List, Sequence

from ...module_utils._base.text import plain
from . import document, queries
from .history import hurt_by_host
from .hosts import Json

MAX_BLAMED = 50
_EXCUSE = " (neutron_ovs_accept_risks=unreachable lets a run pass without such hosts.)"


def unfinished(report: Json, window_closed: bool) -> Iterator[str]:
    undone = [host["restore"] for host in report["hosts"] if "found" in (host["restore"] or ())]
    if report["stopped"]:
        yield report["stopped"]
    elif undone and not any(restore["found"] for restore in undone):
        yield "No host has a journal of this run. Run restore without neutron_ovs_run_id to list the runs."
    elif undone and not any(restore["matched"] for restore in undone):
        yield "Nothing that this run removed is named by neutron_ovs_only. Give the VM's MAC."
    waiting = [host for host in report["hosts"] if host["agent"] and host["agent"]["outcome"] == "waiting"]
    if waiting and window_closed:
        yield f"The change window closed before {len(waiting)} of the rollout's hosts. Run it again in the next one."
    elif waiting:
        yield f"The rollout stopped before {len(waiting)} of its hosts. Mend what stopped it, then run it again."


def merely_unreachable(report: Json) -> List[str]:
    return [host["name"] for host in report["hosts"] if host["status"] == "unreachable" and len(host["errors"]) == 1]


def errors(report: Json, excuse_unreachable: bool) -> Dict[str, str]:
    away = set(merely_unreachable(report))
    return {
        host["name"]: plain(" ".join(host["errors"])) + (_EXCUSE if host["name"] in away else "")
        for host in report["hosts"]
        if host["errors"] and not (excuse_unreachable and host["name"] in away)
    }


def _culprits(report: Json, fail_when: str) -> List[str]:
    """The hosts for each of which alone the condition holds."""
    hurt = hurt_by_host(report)

    def holds(hosts: Sequence[Json], vms: List[Json]) -> bool:
        trends = [finding.get("trend") for host in hosts for finding in host["findings"]]
        totals = {**dict.fromkeys(report["totals"], 0), **document.totals(list(hosts), vms)}
        totals.update((key, trends.count(key)) for key in ("new", "ongoing", "back"))
        try:
            return bool(queries.search("", fail_when, {**report, "totals": totals, "hosts": hosts, "hurt_vms": vms}))
        except queries.BadQuery:
            return False

    if holds([], []):
        return []  # It is about what the fleet lacks.
    return [host["name"] for host in report["hosts"] if holds([host], hurt[host["name"]])][:MAX_BLAMED]


def of(report: Json, options: Json, problems: Sequence[str], condition: str) -> Json:
    """`condition` is the one of the `problems` that fail_when caused, if any.

    Ansible stops after a play in which every host fails. So a host that is fine joins the last play, unless the job
    as a whole has failed. A problem of no host's goes to localhost, where a limit lets it.
    """
    in_play = options["hosts"]
    blamed = dict.fromkeys(_culprits(report, options["fail_when"]), condition) if condition else {}
    failures = {**blamed, **errors(report, options["excuse_unreachable"])}
    own = {name: failures[name] for name in in_play if name in failures}
    others = [f"{name}: {text}" for name, text in failures.items() if name not in own][:MAX_BLAMED]
    at_fault = list(own) or (in_play[:1] if report["limit"] else ["localhost"])
    fine = [next((name for name in in_play if name not in own), "localhost")]
    return {
        "failures": own,
        "problems": [] if own else [plain(each) for each in (*problems, *others)],
        "at_fault": at_fault,
        "hosts": at_fault if problems or others else [*own, *fine] if len(own) < len(in_play) else at_fault,
    }
