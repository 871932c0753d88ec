"""One host's gauges for node_exporter's textfile collector. No label names a port."""

from typing import Dict, Mapping, Sequence

from ...module_utils._base.prometheus import gauge
from ...module_utils._results.audit import CLEAN_IN_PART, AuditResult
from . import hurt_vms
from .document import Report
from .host_rows import HostRow
from .registered import HostResults

STATUSES = ("clean", CLEAN_IN_PART, "findings")
AGENT_STATES = ("not_needed", "missing", "on_disk", "running", "lost", "unrecognised")


def _textfile(host: HostRow, last: AuditResult, hurt: Sequence[hurt_vms.HurtVm]) -> str:
    left, bridge, subjects, state = host.remaining, last.seen.bridge, last.verdicts.subjects, host.agent_state
    dropping = set(subjects.dropping_macs).intersection(subjects.steered_macs)
    lines = [
        *gauge("status", "One for the host's status.", {s: s == host.status_words for s in STATUSES}, "status"),
        *gauge("bridge_ports", "Interface rows on the bridge.", bridge.ports),
        *gauge("bridge_flows", "Flows on the bridge. Zero under OVN, where they are not read.", bridge.flows),
        *gauge("stale_entries", "Stale entries left.", {"flows": left.stale_flows, "rows": left.stale_rows}, "kind"),
        *gauge("held_entries", "Entries that are held.", {"flows": left.held_flows, "rows": left.held_rows}, "kind"),
        *gauge("removed_entries", "Entries that the last run removed.", host.removed._asdict(), "kind"),
        *gauge("findings_needing_action", "Findings, stale or held, that need action.", host.needs_action),
        *gauge("too_open", "Findings of ports that let through what Neutron does not allow.", host.too_open),
        *gauge("dropping_macs", "MACs whose traffic leftover flows drop.", len(dropping)),
        *gauge("hurt_vms", "VMs that this host black-holes or cuts off.", hurt_vms.count(hurt)),
        *gauge("agent_fix", "One for the state of the agent's fixes.", {s: s == state for s in AGENT_STATES}, "state"),
        *gauge("last_success_timestamp_seconds", "When the host was last inspected.", last.seen.observed_at),
    ]
    return "\n".join(lines) + "\n"


def by_host(report: Report, fleet: Mapping[str, HostResults]) -> Dict[str, str]:
    """A host that failed or was seen only in part keeps its old file, whose age then raises the alert."""
    hurt, looks = report.hurt_by_host(), ((host, fleet[host.name].last) for host in report.hosts if not host.errors)
    whole = ((host, last) for host, last in looks if last.seen.bridge.name and not last.seen.narrowed)
    return {host.name: _textfile(host, last, hurt[host.name]) for host, last in whole}
