"""Every kind of finding. A kind is a file with a `KIND` and a pure `judge(look)`."""

from typing import Callable, Iterable, List, Tuple

from .._findings.finding import Finding, Kind
from .._findings.look import Look
from .._settings.groups import CleanupSettings
from . import (
    agent,
    dead_vlan,
    flows,
    frozen,
    hybrid_plug,
    idle_port,
    misbound,
    misdirected,
    missing_flows,
    miswired,
    patch_port,
    qos,
    row,
    stranded,
    trunk_bridge,
    trunk_port,
    tunnel,
    unknown_flows,
    unplugged,
    untagged,
    uplink,
    wiped_bridge,
)

# In the order in which equally pressing findings are shown.
_OF_THE_BRIDGE = (frozen, wiped_bridge, missing_flows, flows, misdirected, unknown_flows)
_OF_A_PORT = (misbound, miswired, untagged, dead_vlan, row, stranded, unplugged, idle_port, hybrid_plug)
_BEYOND_THE_BRIDGE = (trunk_port, trunk_bridge, patch_port, uplink, tunnel, agent, qos)
KINDS: List[Tuple[Kind, Callable[[Look], Iterable[Finding]]]] = [
    (each.KIND, each.judge) for each in (*_OF_THE_BRIDGE, *_OF_A_PORT, *_BEYOND_THE_BRIDGE)
]
CleanupSettings.declared()["kinds"].choices = [kind.name for kind, _judge in KINDS if kind.removable]
