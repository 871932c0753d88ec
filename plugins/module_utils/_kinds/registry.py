"""Every kind of finding. A kind is a file with a `KIND` and a pure `judge(look)`."""

from typing import Callable, Iterable, List, Tuple

from .._findings.finding import Finding, Kind
from .._findings.look import Look
from .._settings.groups import CleanupSettings
from . import (
    agent,
    broken_trunk,
    dead_vlan,
    dhcp,
    firewall_drift,
    flows,
    foreign_flow,
    frozen,
    hybrid_plug,
    idle_port,
    link,
    misbound,
    misdirected,
    missing_flows,
    miswired,
    mtu,
    patch_port,
    port_drift,
    port_setting,
    qos,
    router,
    row,
    stranded,
    trunk_bridge,
    trunk_port,
    tunnel,
    tunnel_drift,
    unknown_flows,
    unplugged,
    unrouted,
    untagged,
    uplink,
    wiped_bridge,
    wrong_network,
)

# In the order in which equally pressing findings are shown.
_OF_THE_BRIDGE = (frozen, wiped_bridge, wrong_network, foreign_flow, missing_flows, flows, misdirected, unknown_flows)
_OF_A_PORT = (misbound, miswired, untagged, dead_vlan, row, stranded, unplugged, idle_port, hybrid_plug)
_ON_ITS_WAY = (port_setting, link, broken_trunk, unrouted, mtu)
_BEYOND_THE_BRIDGE = (trunk_port, trunk_bridge, patch_port, uplink, tunnel, agent, qos)
_AGAINST_NEUTRON = (port_drift, firewall_drift, tunnel_drift, router, dhcp)
KINDS: List[Tuple[Kind, Callable[[Look], Iterable[Finding]]]] = [
    (each.KIND, each.judge)
    for each in (*_OF_THE_BRIDGE, *_OF_A_PORT, *_ON_ITS_WAY, *_BEYOND_THE_BRIDGE, *_AGAINST_NEUTRON)
]
CleanupSettings.declared()["kinds"].choices = [kind.name for kind, _judge in KINDS if kind.removable]
