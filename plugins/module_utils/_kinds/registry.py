"""Every kind of finding. A kind is a file with a `KIND` and a pure `judge(look)`."""

from typing import Callable, Iterable, List, Tuple

from .._findings.finding import Finding
from .._findings.kind import Kind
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

KINDS: List[Tuple[Kind, Callable[[Look], Iterable[Finding]]]] = [
    (frozen.KIND, frozen.judge),
    (wiped_bridge.KIND, wiped_bridge.judge),
    (missing_flows.KIND, missing_flows.judge),
    (flows.KIND, flows.judge),
    (misdirected.KIND, misdirected.judge),
    (unknown_flows.KIND, unknown_flows.judge),
    (misbound.KIND, misbound.judge),
    (miswired.KIND, miswired.judge),
    (untagged.KIND, untagged.judge),
    (dead_vlan.KIND, dead_vlan.judge),
    (row.KIND, row.judge),
    (stranded.KIND, stranded.judge),
    (unplugged.KIND, unplugged.judge),
    (idle_port.KIND, idle_port.judge),
    (hybrid_plug.KIND, hybrid_plug.judge),
    (trunk_port.KIND, trunk_port.judge),
    (trunk_bridge.KIND, trunk_bridge.judge),
    (patch_port.KIND, patch_port.judge),
    (uplink.KIND, uplink.judge),
    (tunnel.KIND, tunnel.judge),
    (agent.KIND, agent.judge),
    (qos.KIND, qos.judge),
]
CleanupSettings.declared()["kinds"].choices = [kind.name for kind, _judge in KINDS if kind.removable]
