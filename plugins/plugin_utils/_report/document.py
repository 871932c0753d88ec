"""The fleet report: one versioned document from which every other form is made. See docs/report.schema.json."""

import time
from collections import Counter
from typing import Any, Dict, Iterator, List, Mapping, Optional, Set, Tuple

from ...module_utils._base.json_form import from_json
from ...module_utils._base.text import timestamp
from ...module_utils._findings.cures import Cure
from ...module_utils._history.store import new_id
from .commands import Commands
from .hosts import CLEAN_IN_PART, NOTHING, Json, first_look, host_entry, last_look, still_captured

VERSION = 1
NO_SCOPE: Json = {"inventory": "", "hosts_pattern": "all", "limit": None, "only": [], "origin": {}}
STATUSES = ("unreachable", "failed", "findings", "clean", "not_audited", "not_applicable")
AGENT_NEEDS_WORK = ("lost", "missing", "on_disk", "unrecognised")
DORMANT = ("vm_stopped", "vm_defined")
RUNS_ELSEWHERE = (
    "{} is live on {}, and these flows capture it. This host holds them as {}. Let a clean-up ask Neutron "
    "(neutron_ovs_cloud), or undefine the domain that was left here."
)


def _seen(results: Mapping[str, Any], key: str) -> Set[str]:
    return {mac for look in (first_look(results), last_look(results)) if look for mac in look["subjects"].get(key, ())}


def _dormant(look: Json) -> List[str]:
    """MACs that are steered to the port of a VM which is stopped or arriving."""
    return list(look.get("subjects", {}).get("dormant_macs", ()))


def _homes(looks: Mapping[str, Json], captured: Set[str]) -> Dict[str, List[str]]:
    """For each MAC that some host captures, the hosts on which it is live."""
    homes: Dict[str, List[str]] = {}
    for name, look in looks.items():
        for mac in captured.intersection(look.get("live_macs", ())).difference(_dormant(look)):
            homes.setdefault(mac, []).append(name)
    return homes


def _hurt_on(
    host: Json, results: Mapping[str, Any], looks: Mapping[str, Json], homes: Mapping[str, List[str]], woken: Set[str]
) -> List[Json]:
    by_mac = {mac: f for f in host["findings"] if f["steers_traffic"] and f["needs_action"] for mac in f["macs"]}
    dropping, captured = _seen(results, "dropping_macs"), still_captured(results) | woken
    hurt = []
    for mac in _seen(results, "steered_macs") | woken:
        finding = by_mac.get(mac, {})
        miswired = finding.get("kind") == "miswired"
        home = next((name for name in homes.get(mac, ()) if (name == host["name"]) == miswired), None)
        port: Json = next((p for p in looks[home]["live_ports"] if p["mac"] == mac), {}) if home else {}
        # A port that Neutron still binds to the host that lost it is stopped or shelved, and has no traffic to lose.
        elsewhere = finding.get("present_host") if finding.get("bound_elsewhere") else None
        if home or elsewhere or miswired or mac in dropping:
            hurt.append(
                {
                    "mac": mac,
                    "port_id": port.get("port_id") or finding.get("port_id"),
                    "instance_id": port.get("instance_id") or finding.get("instance_id"),
                    "project_id": finding.get("project_id"),
                    "flows_on": host["name"],
                    "lives_on": host["name"] if miswired else home or elsewhere,
                    "cause": finding.get("reason_code"),
                    "dropping_traffic": mac in dropping,
                    "cleared": mac not in captured or (miswired and finding["port_name"] in host["rewired"]),
                }
            )
    return hurt


def _cut_off_on(host: Json, results: Mapping[str, Any], listed: Set[str]) -> Iterator[Json]:
    """A finding names only its first ports, so the rest of a large host's have no cause here."""
    alarms = [finding for finding in reversed(host["findings"]) if finding["needs_action"]]
    causes = {port["mac"]: (port, finding) for finding in alarms for port in finding.get("hurts", ())}
    ports = {port["mac"]: port for port in first_look(results)["live_ports"]}
    still = still_captured(results, "cut_off_macs")
    for mac in _seen(results, "cut_off_macs") - listed:
        port, finding = causes.get(mac) or (ports.get(mac, {}), {})
        yield {
            "mac": mac,
            "port_id": port.get("port_id") or None,
            "instance_id": port.get("instance_id") or None,
            "project_id": finding.get("project_id"),
            "flows_on": host["name"],
            "lives_on": host["name"],
            "cause": finding.get("reason_code"),
            "dropping_traffic": False,
            "cleared": mac not in still,
        }


def _wake_dormant(host: Json, results: Mapping[str, Any], homes: Mapping[str, List[str]]) -> Set[str]:
    """A host holds a stopped domain's flows as harmless. Returns the MACs among them that are live elsewhere."""
    woken = {mac for mac in _dormant(last_look(results)) if set(homes.get(mac, ())) - {host["name"]}}
    for finding in host["findings"] if woken else ():
        if finding["reason_code"] in DORMANT and finding["steers_traffic"] and not finding.get("accepted"):
            for mac in sorted(woken.intersection(finding["macs"]))[:1]:
                host["needs_action"] += 1
                finding["needs_action"] = True
                finding["reason"] = RUNS_ELSEWHERE.format(mac, homes[mac][0], finding["reason_code"])
    return woken & {mac for finding in host["findings"] if finding["needs_action"] for mac in finding["macs"]}


def _agent_needs_work(host: Json) -> bool:
    return bool(host["agent"]) and host["agent"]["state"] in AGENT_NEEDS_WORK


def totals(hosts: List[Json], hurt: List[Json]) -> Dict[str, int]:
    statuses = Counter(host["status_words"] for host in hosts)
    return {
        "hosts": len(hosts),
        **{status: statuses[status] for status in STATUSES},
        "clean_in_part": statuses[CLEAN_IN_PART],
        **{key: sum(host["remaining"][key] for host in hosts) for key in NOTHING},
        **{f"removed_{key}": sum(host["removed"][key] for host in hosts) for key in ("flows", "rows")},
        "needs_action": sum(host["needs_action"] for host in hosts),
        "accepted": sum(host["held_reasons"].get("accepted", 0) for host in hosts),
        "hurt_vms": len({vm["instance_id"] or vm["mac"] for vm in hurt if not vm["cleared"]}),
        "agents_to_fix": sum(map(_agent_needs_work, hosts)),
        "watchers_in_trouble": sum(bool(host["watcher_trouble"]) for host in hosts),
    }


def build(
    results: Mapping[str, Mapping[str, Any]],
    playbook: str,
    commands: Optional[Commands],
    check_mode: bool,
    stopped: str = "",
    scope: Optional[Json] = None,
) -> Json:
    """`results` holds, for each host, the variables that the roles registered. `stopped` says why the run did."""
    hosts = [host_entry(name, own, check_mode, bool(stopped)) for name, own in results.items()]
    looks = {name: first_look(own) for name, own in results.items()}
    affected = [host for host in hosts if host["findings"] or host["findings_omitted"]]
    keys = ("steered_macs", "dormant_macs")
    homes = _homes(looks, {mac for host in affected for key in keys for mac in _seen(results[host["name"]], key)})
    hurt: List[Json] = []
    for host in affected:
        own = results[host["name"]]
        captured = _hurt_on(host, own, looks, homes, _wake_dormant(host, own, homes))
        hurt += [*captured, *_cut_off_on(host, own, {vm["mac"] for vm in captured})]
    inspected = [set(look["unmatched"]) for look in looks.values() if "unmatched" in look]
    for vm in hurt if check_mode else ():
        vm["cleared"] = False
    hurting = Counter(vm["flows_on"] for vm in hurt if not vm["cleared"])
    dropping = {vm["flows_on"] for vm in hurt if vm["dropping_traffic"] and not vm["cleared"]}

    def worst_first(host: Json) -> Tuple[Any, ...]:
        found = host["found"]["stale_flows"] + host["found"]["stale_rows"]
        harm = (host["name"] not in dropping, -hurting[host["name"]], -found, -host["needs_action"])
        doubts = (not host["watcher_trouble"], host["status_words"] != CLEAN_IN_PART, not _agent_needs_work(host))
        return (STATUSES.index(host["status"]), *harm, *doubts, host["name"])

    run_ids = {host["run_id"] for host in hosts} - {None}
    run_id = run_ids.pop() if len(run_ids) == 1 else None
    now = time.time()
    report = {
        "version": VERSION,
        "id": new_id(playbook, now),
        "generated_at": timestamp(now),
        "generated_at_seconds": now,
        "fleet": ", ".join(sorted({host["fleet"] for host in hosts} - {""})),
        **NO_SCOPE,
        **(scope or {}),
        "playbook": playbook,
        "check_mode": check_mode,
        "stopped": stopped or None,
        "run_id": run_id,
        "undo_command": None,
        "unmatched": sorted(set.intersection(*inspected)) if inspected else [],
        "totals": totals(hosts, hurt),
        "hurt_vms": sorted(hurt, key=lambda vm: (vm["cleared"], not vm["dropping_traffic"], vm["mac"])),
        "hosts": sorted(hosts, key=worst_first),
    }
    if commands:
        add_commands(report, commands)
    return report


def add_commands(report: Json, commands: Commands, kept_as: str = "") -> None:
    """`kept_as` is the path at which this very report stays."""
    for host in report["hosts"]:
        name = host["name"]
        for finding in (finding for finding in host["findings"] if finding.get("cure_data")):
            finding["cure"] = commands.cure(from_json(Cure, finding["cure_data"]), name)
        if host["stale_ids"]:
            host["cleanup_command"] = commands.cleanup(name, host["stale_ids"], kept_as)
        if host["run_id"]:
            host["undo_command"] = commands.on_host("restore", name, run_id=host["run_id"])
    if report["run_id"]:
        report["undo_command"] = commands.playbook("restore", report["limit"], run_id=report["run_id"])
