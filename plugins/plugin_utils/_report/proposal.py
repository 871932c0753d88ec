"""What a clean-up would cure, if somebody approved this audit."""

from typing import Any, Dict, List, Mapping, NamedTuple

from ...module_utils._base.text import amount, counted, listed, plain
from ...module_utils._settings.groups import CleanupSettings
from .history import hurt_by_host
from .hosts import Json, last_look

MAX_HOSTS = 15


class Share(NamedTuple):
    host: Json
    ids: List[str]
    over_the_limit: int  # Its stale ports, if they are more than max_ports.


def shares(report: Json, results: Mapping[str, Any], settings: CleanupSettings) -> List[Share]:
    found = []
    for host in (host for host in report["hosts"] if host["needs_action"] and not host["errors"]):
        look = last_look(results[host["name"]])
        ids = [each for each in host["stale_ids"] if each.partition(":")[0] in settings.kinds]
        ports = min(len(ids), look.get("stale_ports", 0))
        stranded = look["subjects"].get("stranded_ids", ())
        ids += [each for each in host["miswired_ids"] if settings.rewire or each in stranded]
        found += [Share(host, ids, ports if ports > settings.max_ports else 0)] if ids else []
    return found


def ids_by_host(report: Json, results: Mapping[str, Any], settings: CleanupSettings) -> Dict[str, List[str]]:
    return {share.host["name"]: share.ids for share in shares(report, results, settings) if not share.over_the_limit}


def _line(share: Share, hurt: List[Json]) -> str:
    wanted = set(share.ids)
    findings = [finding for finding in share.host["findings"] if finding["id"] in wanted]
    if len(findings) == len(wanted):
        stale = [finding for finding in findings if finding["verdict"] == "stale"]
        flows = sum(finding["flow_count"] for finding in stale)
        removed = amount(flows, sum(not finding["flow_count"] for finding in stale))
    else:
        removed = "up to " + amount(share.host["remaining"]["stale_flows"], share.host["remaining"]["stale_rows"])
    owners = {vm["mac"]: vm["instance_id"] for vm in hurt}
    vms = [" ".join(filter(None, [f["instance_id"] or owners.get(m), m])) for f in findings for m in f["macs"]]
    return (
        f"{share.host['name']}: {counted(len(wanted), 'finding')} ({removed or 'ports to mend'}); VMs: {listed(vms, 4)}"
    )


def of(report: Json, results: Mapping[str, Any], settings: CleanupSettings) -> Json:
    every, hurt = shares(report, results, settings), hurt_by_host(report)
    curable = [share for share in every if not share.over_the_limit]
    findings, hosts = counted(sum(len(share.ids) for share in curable), "finding"), counted(len(curable), "host")
    lines = [f"Approving cures {findings} on {hosts}:" if curable else "A clean-up would cure nothing."]
    lines += [_line(share, hurt[share.host["name"]]) for share in curable[:MAX_HOSTS]]
    lines += [f"... and {len(curable) - MAX_HOSTS} more hosts in the report"] if curable[MAX_HOSTS:] else []
    refused = [f"{share.host['name']} ({share.over_the_limit})" for share in every if share.over_the_limit]
    lines += [f"Left out, with more stale ports than neutron_ovs_max_ports: {listed(refused)}."] if refused else []
    return {"curable": bool(curable), "lines": list(map(plain, lines))}
