"""The sweep, in which a restarted agent deletes its predecessor's flows."""

from typing import Dict, Sequence

from .._model.flow import parse_flows
from .._switch.switch import Switch
from .config import Settings
from .process import Process
from .sync import CLOCK_SLACK, neutron_ports

# The tables that every release sweeps. Some leave the others alone for good, such as br-int's table 94.
INTEGRATION_TABLES = (0, 1, 2, 23, 24, 25, 60, 71, 72, 73, 81, 82, 91, 92, 93)
TUNNEL_TABLES = (0, 1, 2, 3, 4, 6, 9, 10, 20, 21, 22)
PHYSICAL_TABLES = (0, 1, 2, 3)
# Agents that sweep late are recent enough to sweep these too.
NEWER_INTEGRATION_TABLES = (30, 31, 58, 59, 61, 62, 77, 78)


def swept_tables(integration_bridge: str, settings: Settings, sweeps_late: bool) -> Dict[str, Sequence[int]]:
    """By bridge. One that the settings no longer name keeps its flows."""
    tables: Dict[str, Sequence[int]] = {integration_bridge: INTEGRATION_TABLES}
    if sweeps_late:
        tables[integration_bridge] = INTEGRATION_TABLES + NEWER_INTEGRATION_TABLES
    for mapping in settings.get(("ovs", "bridge_mappings"), "").split(","):
        if ":" in mapping:
            tables[mapping.partition(":")[2].strip()] = PHYSICAL_TABLES
    if settings.get(("agent", "tunnel_types")):
        tables[settings.get(("ovs", "tunnel_bridge"), "br-tun")] = TUNNEL_TABLES
    return tables


def _count_old_flows(switch: Switch, tables: Sequence[int], process: Process) -> int:
    flows = parse_flows(switch.ofctl("dump-flows"))
    limit = process.age + CLOCK_SLACK
    # A flow that the process has only modified keeps its age, but has the cookie of its flows in table 0.
    own_cookies = {flow.cookie for flow in flows if flow.table == 0 and flow.age <= limit}
    if not own_cookies:
        return 0  # The process does not manage this bridge.
    return sum(flow.table in tables and flow.age > limit and flow.cookie not in own_cookies for flow in flows)


def old_flow_counts(switch: Switch, bridges: Dict[str, Sequence[int]], process: Process) -> Dict[str, int]:
    """Of each bridge that is still to be swept. An agent without ports may never sweep."""
    if not neutron_ports(switch):
        return {}
    names = [bridge["name"] for bridge in switch.select({"Bridge": ["name"]})["Bridge"] if bridge["name"] in bridges]
    counts = {n: _count_old_flows(Switch(switch.runner, n, switch.run_dir), bridges[n], process) for n in sorted(names)}
    return {name: count for name, count in counts.items() if count}


def wake_agent(switch: Switch) -> None:
    """Causes a port event, by clearing the number that OVSDB shows for the bridge's own interface.

    That column only reports. ovs-vswitchd fills it in again as it answers next_cfg, so nothing is left to undo.
    """
    own_interface = [["name", "==", switch.bridge]]
    switch.transact(
        [
            {"op": "update", "table": "Interface", "where": own_interface, "row": {"ofport": ["set", []]}},
            {"op": "mutate", "table": "Open_vSwitch", "where": [], "mutations": [["next_cfg", "+=", 1]]},
        ]
    )
