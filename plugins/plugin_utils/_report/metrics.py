"""One host's gauges for node_exporter's textfile collector. No label names a port."""

from typing import Any, Dict, Mapping, Sequence

from ...module_utils._base.prometheus import gauge
from .history import hurt_by_host
from .hosts import CLEAN_IN_PART, Json, last_look, still_captured

STATUSES = ("clean", CLEAN_IN_PART, "findings")
AGENT_STATES = ("not_needed", "missing", "on_disk", "running", "lost", "unrecognised")


def textfile(host: Json, results: Mapping[str, Any], hurt: Sequence[Json] = ()) -> str:
    remaining, state = host["remaining"], host["agent"] and host["agent"]["state"]
    look, dropping = last_look(results), still_captured(results, "dropping_macs")
    hurt_now = {vm["instance_id"] or vm["mac"] for vm in hurt if not vm["cleared"]}
    lines = [
        *gauge("status", "One for the host's status.", {s: s == host["status_words"] for s in STATUSES}, "status"),
        *gauge("bridge_ports", "Interface rows on the bridge.", look["bridge"]["ports"]),
        *gauge(
            "bridge_flows", "Flows on the bridge. Zero under OVN, where they are not read.", look["bridge"]["flows"]
        ),
        *gauge("stale_entries", "Stale entries left.", {k: remaining[f"stale_{k}"] for k in host["removed"]}, "kind"),
        *gauge("held_entries", "Entries that are held.", {k: remaining[f"held_{k}"] for k in host["removed"]}, "kind"),
        *gauge("removed_entries", "Entries that the last run removed.", host["removed"], "kind"),
        *gauge("findings_needing_action", "Findings, stale or held, that need action.", host["needs_action"]),
        *gauge(
            "dropping_macs",
            "MACs whose traffic leftover flows drop.",
            len(dropping),
        ),
        *gauge("hurt_vms", "VMs that this host black-holes or cuts off.", len(hurt_now)),
        *gauge("agent_fix", "One for the state of the agent's fixes.", {s: s == state for s in AGENT_STATES}, "state"),
        *gauge("last_success_timestamp_seconds", "When the host was last inspected.", look["observed_at"]),
    ]
    return "\n".join(lines) + "\n"


def by_host(report: Json, results: Mapping[str, Any]) -> Dict[str, str]:
    """A host that failed or was seen only in part keeps its old file, whose age then raises the alert."""
    looks = ((host, last_look(results[host["name"]])) for host in report["hosts"] if not host["errors"])
    hurt = hurt_by_host(report)
    return {
        host["name"]: textfile(host, results[host["name"]], hurt[host["name"]])
        for host, look in looks
        if "bridge" in look and not look.get("narrowed")
    }
