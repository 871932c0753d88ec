"""What the bridge shows of the agent's work."""

from typing import List

from .._model import ovsdb
from .._model.flow import ENTRY_FLOWS, Flow, marker_cookie
from .._model.snapshot import Row, Snapshot
from .._model.tables import BASE_EGRESS, CANARY, LOCAL_SWITCHING, TRANSIENT
from .._model.topology import Topology
from .._model.wiring import Wiring as PortFlows
from .._paths.blame import UNROUTED
from .._paths.proof import Proof, Scope, Untraceable, prove
from .._results.agent import Wiring
from .._switch.switch import Switch
from .process import Process

# The agent sweeps these tables of its predecessor's flows as the last step of its first sync.
SWEPT_TABLES = (LOCAL_SWITCHING, TRANSIENT, BASE_EGRESS)
CLOCK_SLACK = 0.5
_PATHS, _ROUTED, _UNTRACED = "paths", "DVR flows", "not traced"


def source_sweeps_late(agent_source: str) -> bool:
    """From 29.0.0, agents delete their predecessor's flows only at the first port event after their sync."""
    return "if need_clean_stale_flow and ports:" in agent_source


def neutron_ports(switch: Switch) -> List[Row]:
    tables = switch.select({table: ovsdb.COLUMNS[table] for table in ("Bridge", "Port", "Interface")})
    rows = (row for row in ovsdb.rows_of(tables) if row.bridge == switch.bridge)
    return [row for row in rows if row.is_live and row.mac and row.port_id]


def _are_mere_leftovers(switch: Switch, old_flows: List[Flow], sweeps_late: bool) -> bool:
    """Whether the predecessor's flows can outlast a finished sync."""
    ports = neutron_ports(switch) if old_flows else []
    if not ports:
        return True  # An agent without ports may never sweep.
    numbers = {str(row.ofport) for row in ports if row.is_enabled}
    rewritten = (flow for flow in old_flows if flow[:2] in ENTRY_FLOWS or flow.table == BASE_EGRESS)
    return sweeps_late and not any(flow.fields.get("in_port") in numbers for flow in rewritten)


def has_synced(switch: Switch, process: Process, sweeps_late: bool) -> bool:
    """Without knowing the old cookie: a flow that is older than the process is its predecessor's."""
    markers = switch.flows(f"table={CANARY}")
    if marker_cookie(markers) is None or min(flow.age for flow in markers) > process.age + CLOCK_SLACK:
        return False
    # BASE_EGRESS is large, and each port there has a flow in TRANSIENT too.
    flows = [flow for table in (LOCAL_SWITCHING, TRANSIENT) for flow in switch.flows(f"table={table}")]
    limit = process.age + CLOCK_SLACK
    return _are_mere_leftovers(switch, [flow for flow in flows if flow.age > limit], sweeps_late)


def has_replaced(switch: Switch, old_cookie: int, sweeps_late: bool) -> bool:
    if switch.marker() in (None, old_cookie):
        return False
    old_flows = [flow for table in SWEPT_TABLES for flow in switch.flows(f"table={table},cookie={old_cookie:#x}/-1")]
    return _are_mere_leftovers(switch, old_flows, sweeps_late)


def _proof(switch: Switch, snapshot: Snapshot) -> Proof:
    try:
        return prove(snapshot, Topology(snapshot), PortFlows(snapshot), switch.tracer, Scope())
    except Untraceable:
        return Proof()


def wiring(switch: Switch, snapshot: Snapshot) -> Wiring:
    """For each live Neutron port, which of these it has: a VLAN, flows, a firewall, paths that pass, DVR's flows."""
    proof = _proof(switch, snapshot)
    failing = {row.name for each in proof.failures if each.owner != UNROUTED for row in each.hurts}
    entered = {flow.fields.get("in_port") for flow in snapshot.flows.others if flow.actions != "drop"}
    filtered = set().union(*snapshot.flows.senders.values())
    marks = {}
    for row in snapshot.rows:
        if row.is_live and row.port_id:
            has = {"VLAN": True, "flows": str(row.ofport) in entered, "firewall": row.ofport in filtered}
            if row.name in proof.ports:
                has.update({_PATHS: row.name not in failing, _ROUTED: row.name in proof.routed})
            else:
                has[_UNTRACED] = True
            marks[row.name] = [mark for mark in has if has[mark] and row.is_enabled]
    return marks


def losses(before: Wiring, after: Wiring) -> List[str]:
    """A port that has left in between has lost nothing, and one whose VM has stopped has no paths to lose."""
    kept = {
        name: {*marks, _UNTRACED, *((_PATHS, _ROUTED) if _UNTRACED in marks else ())} for name, marks in after.items()
    }
    missing = {name: [mark for mark in before[name] if mark not in kept[name]] for name in before if name in after}
    return [f"{name} ({', '.join(marks)})" for name, marks in sorted(missing.items()) if marks]
