"""Lists a folder's runs, or those that concern one VM."""

import os
import time
from typing import Dict, Iterator, List, Set

from .._base import names
from .._state.state_dir import DAMAGE
from .store import Json, Run, Store, damaged

_SHOWN = ("id", "playbook", "fleet", "inventory", "limit", "only", "check_mode", "origin", "run_id", "totals")


def _names_of(identity: str, finding: Json) -> Set[str]:
    return names.normal([identity, *finding.get("macs", ()), *finding.get("names", ())])


def _widened(store: Store, vm: str) -> Set[str]:
    """Leftover flows have only a MAC. Some run may have seen it beside the VM's other names."""
    wanted, macs = names.normal([vm]), set()
    for host in (host for run in store.runs() for host in run.hosts):
        for mac, others in host.get("vms", {}).items():
            macs |= {mac} if wanted & names.normal(others) else set()
    return wanted | macs


def _events(run: Run, wanted: Set[str]) -> Iterator[Json]:
    for host in run.hosts:
        findings, removed = host.get("findings", {}), set(host.get("removed_ids", ()))
        done = {**dict.fromkeys(host.get("restored_ids", ()), "restored"), **dict.fromkeys(removed, "removed")}
        for identity in {**findings, **done} if wanted else done:
            finding = findings.get(identity, {})
            of_mac = any(identity.endswith(":" + name.replace(":", "")) for name in wanted)
            if not wanted or of_mac or wanted & _names_of(identity, finding):
                yield {"host": host["name"], "what": done.get(identity, "found"), "id": identity, **finding}
        if not wanted:
            yield from ({"host": host["name"], "what": "rewired", "id": name} for name in host.get("rewired", ()))
            yield from [{"host": host["name"], "what": host["agent"], "id": "agent"}] if host.get("agent") else []


def _local_runs(run: Run, wanted: Set[str]) -> Iterator[Json]:
    for host in run.hosts:
        for local in host.get("local_runs", ()):
            known = names.normal([*local["ids"], *(name for vm in local["vms"] for name in (vm["mac"], *vm["ids"]))])
            if not wanted or wanted & known:
                yield {
                    **dict.fromkeys(_SHOWN),
                    **{key: local[key] for key in ("time", "origin", "run_id", "undone_at")},
                    "id": f"{host['name']}/{local['run_id']}",
                    "playbook": local["origin"].get("tool", "command"),
                    "fleet": host["fleet"],
                    "totals": {"removed_flows": local["flows"], "removed_rows": local["rows"]},
                    "events": [{"host": host["name"], "what": "removed", "id": each} for each in local["ids"]],
                }


def search(report_dir: str, vm: str, fleet: str, warnings: List[str]) -> List[Json]:
    """Oldest first."""
    store = Store(report_dir, warnings)
    wanted = _widened(Store(report_dir, []), vm) if vm else set()
    found: Dict[str, Json] = {}
    undone: Dict[str, str] = {}
    for run in store.runs():
        header = run.header
        if fleet and fleet not in {host.get("fleet") for host in run.hosts}:
            continue
        try:
            events, when = list(_events(run, wanted)), time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(header["at"]))
            found.update((each["id"], each) for each in _local_runs(run, wanted))
        except DAMAGE as error:
            warnings.append(damaged(store.path(header["id"], "jsonl"), error))
            continue
        if not header.get("check_mode"):
            undone.update((host["undid"], when) for host in run.hosts if host.get("undid"))
        if events or not vm:
            report = store.path(header["id"], "json")
            found[header["id"]] = {
                **{key: header.get(key) for key in _SHOWN},
                "time": when,
                "events": events,
                "report": report if os.path.exists(report) else None,
            }
    runs = [{**run, "undone_at": undone.get(run["run_id"], run.get("undone_at"))} for run in found.values()]
    return sorted(runs, key=lambda run: str(run["time"]))
