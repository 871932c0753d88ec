"""What the bridge shows of the agent's work."""

from typing import Dict, List, Optional

from .._flow import CANARY_TABLE, canary_cookie
from .._model import Snapshot
from .._observe import ovsdb
from .._observe.switch import Switch
from .process import Process

# The agent sweeps these tables of its predecessor's flows as the last step of its first sync.
SWEPT_TABLES = (0, 60, 71)
CLOCK_SLACK = 0.5

Wiring = Dict[str, List[str]]


def canary(switch: Switch) -> Optional[int]:
    return canary_cookie(switch.flows(f"table={CANARY_TABLE}"))


def _has_neutron_ports(switch: Switch) -> bool:
    """Up to Train, an agent without ports never sweeps."""
    tables = switch.select({table: ovsdb.COLUMNS[table] for table in ("Bridge", "Port", "Interface")})
    return any(row.bridge == switch.bridge and row.is_live and row.mac for row in ovsdb.rows_of(tables))


def has_synced(switch: Switch, process: Process) -> bool:
    """Without knowing the old cookie: the canary is this process's, and no flow has outlived its predecessor."""
    canaries = switch.flows(f"table={CANARY_TABLE}")
    if canary_cookie(canaries) is None or min(flow.age for flow in canaries) > process.age + CLOCK_SLACK:
        return False
    # Table 71 is large, and each port there has a flow in table 60 too.
    oldest = max((flow.age for table in SWEPT_TABLES[:2] for flow in switch.flows(f"table={table}")), default=0)
    return oldest <= process.age + CLOCK_SLACK or not _has_neutron_ports(switch)


def has_replaced(switch: Switch, old_cookie: Optional[int]) -> bool:
    if canary(switch) in (None, old_cookie):
        return False
    selectors = [f"table={table},cookie={old_cookie:#x}/-1" for table in SWEPT_TABLES] if old_cookie else []
    return not any(map(switch.flows, selectors)) or not _has_neutron_ports(switch)


def wiring(snapshot: Snapshot) -> Wiring:
    """For each live Neutron port, which of these it has: a VLAN, flows, a firewall."""
    entered = {flow.fields.get("in_port") for flow in snapshot.flows.others if flow.actions != "drop"}
    filtered = set().union(*snapshot.flows.senders.values())
    marks = {}
    for row in snapshot.rows:
        if row.is_live and row.port_id:
            has = {"VLAN": True, "flows": str(row.ofport) in entered, "firewall": row.ofport in filtered}
            marks[row.name] = [mark for mark in has if has[mark] and row.is_enabled]
    return marks


def losses(before: Wiring, after: Wiring) -> List[str]:
    """A port that has left in between has lost nothing."""
    missing = {name: [mark for mark in before[name] if mark not in after[name]] for name in before if name in after}
    return [f"{name} ({', '.join(marks)})" for name, marks in sorted(missing.items()) if marks]
