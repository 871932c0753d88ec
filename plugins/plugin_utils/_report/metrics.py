"""One host's gauges for node_exporter's textfile collector. No label names a port."""

from typing import Any, Iterator, Mapping, Union

from .hosts import Json, last_look, still_captured

AGENT_STATES = ("not_needed", "missing", "on_disk", "running", "lost", "unrecognised")


def _gauge(name: str, meaning: str, values: Union[float, Mapping[str, float]], label: str = "") -> Iterator[str]:
    yield f"# HELP neutron_ovs_{name} {meaning}"
    yield f"# TYPE neutron_ovs_{name} gauge"
    if isinstance(values, Mapping):
        yield from (f'neutron_ovs_{name}{{{label}="{key}"}} {int(value)}' for key, value in values.items())
    else:
        yield f"neutron_ovs_{name} {int(values)}"


def textfile(host: Json, results: Mapping[str, Any]) -> str:
    remaining, state = host["remaining"], host["agent"] and host["agent"]["state"]
    look, dropping = last_look(results), still_captured(results, "dropping_macs")
    lines = [
        *_gauge("bridge_ports", "Interface rows on the bridge.", look["bridge"]["ports"]),
        *_gauge(
            "bridge_flows", "Flows on the bridge. Zero under OVN, where they are not read.", look["bridge"]["flows"]
        ),
        *_gauge("stale_entries", "Stale entries left.", {k: remaining[f"stale_{k}"] for k in host["removed"]}, "kind"),
        *_gauge("held_entries", "Entries that are held.", {k: remaining[f"held_{k}"] for k in host["removed"]}, "kind"),
        *_gauge("removed_entries", "Entries that the last run removed.", host["removed"], "kind"),
        *_gauge("findings_needing_action", "Findings, stale or held, that need action.", host["needs_action"]),
        *_gauge(
            "dropping_macs",
            "MACs whose traffic leftover flows drop.",
            len(dropping),
        ),
        *_gauge("agent_fix", "One for the state of the agent's fixes.", {s: s == state for s in AGENT_STATES}, "state"),
        *_gauge("last_success_timestamp_seconds", "When the host was last inspected.", look["observed_at"]),
    ]
    return "\n".join(lines) + "\n"
