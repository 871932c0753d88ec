"""The sweep, in which a restarted agent deletes its predecessor's flows."""

from typing import Dict, Sequence

from .._model import ovsdb, tables
from .._model.flow import parse_flows
from .._switch.switch import Switch
from .config import Config
from .process import Process
from .sync import CLOCK_SLACK, neutron_ports

# The tables that every release sweeps. Some leave the others alone for good, such as ACCEPTED_EGRESS_TRAFFIC_NORMAL.
INTEGRATION_TABLES = (
    tables.LOCAL_SWITCHING, tables.DVR_TO_SRC_MAC, tables.DVR_TO_SRC_MAC_PHYSICAL, tables.CANARY,
    tables.ARP_SPOOF, tables.MAC_SPOOF, tables.TRANSIENT, *tables.OF_FIREWALL,
)  # fmt: skip
# Agents that sweep late are recent enough to sweep these too.
NEWER_INTEGRATION_TABLES = (
    tables.LOCAL_EGRESS, tables.LOCAL_IP, tables.PACKET_RATE_LIMIT, tables.BANDWIDTH_RATE_LIMIT,
    tables.LOCAL_MAC_DIRECT, tables.TRANSIENT_EGRESS, tables.DHCP_IPV4, tables.DHCP_IPV6,
)  # fmt: skip


def swept_tables(integration_bridge: str, settings: Config, sweeps_late: bool) -> Dict[str, Sequence[int]]:
    """By bridge. One that the settings no longer name keeps its flows."""
    swept: Dict[str, Sequence[int]] = {integration_bridge: INTEGRATION_TABLES}
    if sweeps_late:
        swept[integration_bridge] = INTEGRATION_TABLES + NEWER_INTEGRATION_TABLES
    for mapping in settings.get(("ovs", "bridge_mappings"), "").split(","):
        if ":" in mapping:
            swept[mapping.partition(":")[2].strip()] = tables.OF_PROVIDER_BRIDGE
    if settings.get(("agent", "tunnel_types")):
        swept[settings.get(("ovs", "tunnel_bridge"), "br-tun")] = tables.OF_TUNNEL_BRIDGE
    return swept


def _count_old_flows(switch: Switch, swept: Sequence[int], process: Process) -> int:
    flows = parse_flows(switch.ofctl("dump-flows"))
    limit = process.age + CLOCK_SLACK
    # A flow that the process has only modified keeps its age, but has the cookie of its flows in table 0.
    own_cookies = {flow.cookie for flow in flows if flow.table == tables.LOCAL_SWITCHING and flow.age <= limit}
    if not own_cookies:
        return 0  # The process does not manage this bridge.
    return sum(flow.table in swept and flow.age > limit and flow.cookie not in own_cookies for flow in flows)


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
    clear = ovsdb.update("Interface", [["name", "==", switch.bridge]], ofport=["set", []])
    switch.transact([clear, ovsdb.BUMP_CONFIGURATION])
