"""A port that works here otherwise than Neutron has it."""

from typing import Iterator, Optional

from .._base.text import listed
from .._findings import cures
from .._findings.finding import Finding, Kind, Remedy, Step, Why, about_row, alarms
from .._findings.look import Look
from .._model.intent import Intent, PortIntent
from .._model.parts import AGENT, EVERY_ROW, INTENT
from .._model.snapshot import Row

KIND = Kind(
    "port_drift",
    transient=True,
    step=Step.TAG,
    needs=[INTENT, AGENT, EVERY_ROW],
    checks="ports' states against Neutron",
    fails_traces=False,
)

DELETED_IN_NEUTRON = alarms(
    "deleted_in_neutron",
    "{name} is still on {network}, but Neutron has no port {port}. The agent has missed its deletion. Delete it.",
    cures.DELETE_PORT,
)._replace(lets_strangers_through=True)
UP_WHILE_DISABLED = alarms(
    "up_while_disabled",
    "{name} is still on {network}, but its port is administratively down. The agent has missed that. Disable it anew.",
    cures.cloud("openstack port set --enable {port}", "openstack port set --disable {port}"),
)._replace(lets_strangers_through=True)
ON_OTHER_NETWORK = alarms(
    "on_other_network",
    "{name} is wired to {network}, but Neutron has its port on network {right}. Have the agent bind it again.",
    cures.RESYNC_WITH_NEUTRON,
)._replace(lets_strangers_through=True)
DOWN_IN_NEUTRON = alarms(
    "down_in_neutron",
    "{name} is wired and in use, but Neutron has its port as {status}, so l2population tells no other host of it. "
    "Have the agent report it again.",
    cures.RESYNC_WITH_NEUTRON,
)
WAITS_FOR_DHCP = alarms(
    "waits_for_dhcp",
    "{name} is wired and in use, but Neutron keeps its port {status} until a DHCP agent has taken it in, and that of "
    "its network is dead. Start neutron-dhcp-agent on {hosts}.",
)


def _why(look: Look, intent: Intent, row: Row, port: Optional[PortIntent]) -> Optional[Why]:
    network, device = look.topology.networks[row.tag or 0], look.topology.device_of(row)
    names = {"name": row.name, "network": network.name, "port": row.port_id}
    if device is None or device.is_closed or look.is_arriving(row):
        return None
    if port is None:
        return DELETED_IN_NEUTRON(**names)
    if not port.is_up:
        return UP_WHILE_DISABLED(**names)
    if network.config.get("net_uuid", port.network_id) != port.network_id:
        return ON_OTHER_NETWORK(right=port.network_id, **names)
    is_told_of = port.owner.startswith("compute:") and port.host == intent.host and port.network_id in intent.neighbours
    if not is_told_of or port.status == "ACTIVE":
        return None
    dead = intent.dead_dhcp_hosts.get(port.network_id)
    return (WAITS_FOR_DHCP if dead else DOWN_IN_NEUTRON)(status=port.status, hosts=listed(dead or ()), **names)


def judge(look: Look) -> Iterator[Finding]:
    intent, ports = look.intent, look.intended_ports
    if intent is None:
        return
    asked = set(intent.asked)
    for row in (row for row in look.topology.ports if row.is_enabled and row.port_id in asked):
        why = _why(look, intent, row, ports.get(row.port_id))
        if why:
            is_cut_off = why.reason in (ON_OTHER_NETWORK, DOWN_IN_NEUTRON, WAITS_FOR_DHCP)
            remedy = Remedy(rewire=row if is_cut_off and why.reason.cure and row.can_be_rewired else None)
            finding = about_row(KIND, row, why)._replace(hurts=[row] if is_cut_off else [], remedy=remedy)
            yield look.settled(finding, f"The state of {row.name}")
