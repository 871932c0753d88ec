"""A port that works here otherwise than Neutron has it, or that Neutron has here and the switch does not."""

from typing import Iterator, Mapping, Optional

from .._findings import cures
from .._findings.finding import Finding, Kind, Remedy, Step, Why, about_row, alarms
from .._findings.look import CHANGE_ON_ITS_WAY, Look
from .._model.intent import HostedPort, Intent, PortIntent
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
_ABSENT = "Neutron has the port {port} ({ips}) of {owner} on this host, but no bridge has it. "
ROUTER_PORT_MISSING = alarms(
    "router_port_missing",
    _ABSENT + "Give the router to its agent anew, which interrupts its traffic for some seconds.",
    cures.cloud(*(f"openstack network agent {verb} router --l3 {{agent}} {{router}}" for verb in ("remove", "add"))),
)
DHCP_PORT_MISSING = alarms(
    "dhcp_port_missing",
    _ABSENT + "Give the network to its DHCP agent anew.",
    cures.cloud(
        *(f"openstack network agent {verb} network --dhcp {{agent}} {{network}}" for verb in ("remove", "add"))
    ),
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
    return DOWN_IN_NEUTRON(status=port.status, **names) if is_told_of and port.status != "ACTIVE" else None


def _settled(look: Look, finding: Finding, what: str) -> Finding:
    claims = [f"{finding.id} {finding.why.code}"]
    unsettled = finding._replace(why=CHANGE_ON_ITS_WAY(what=what), hurts=(), remedy=Remedy())
    return (finding if look.standing(claims) else unsettled)._replace(claims=claims)


def _of_absent(look: Look, hosted: HostedPort) -> Finding:
    port = hosted.port
    values = {"port": port.id, "ips": ", ".join(port.ips), "agent": hosted.agent_id}
    if port.owner == "network:dhcp":
        why = DHCP_PORT_MISSING(owner="a DHCP server", network=port.network_id, **values)
    else:
        why = ROUTER_PORT_MISSING(owner=f"the router {port.device_id}", router=port.device_id, **values)
    return _settled(look, Finding(f"{KIND.name}:{port.id}", KIND, why, macs=(port.mac,)), f"The port {port.id}")


def _of_live_ports(look: Look, intent: Intent, ports: Mapping[str, PortIntent]) -> Iterator[Finding]:
    asked = set(intent.asked)
    for row in (row for row in look.topology.ports if row.is_enabled and row.port_id in asked):
        why = _why(look, intent, row, ports.get(row.port_id))
        if why:
            is_cut_off = why.reason in (ON_OTHER_NETWORK, DOWN_IN_NEUTRON)
            remedy = Remedy(rewire=row if is_cut_off and row.can_be_rewired else None)
            finding = about_row(KIND, row, why)._replace(hurts=[row] if is_cut_off else [], remedy=remedy)
            yield _settled(look, finding, f"The state of {row.name}")


def judge(look: Look) -> Iterator[Finding]:
    if look.intent:
        yield from _of_live_ports(look, look.intent, look.intended_ports)
        present = {row.port_id for row in look.snapshot.every_row if row.is_live}
        yield from (_of_absent(look, each) for each in look.intent.hosted if each.port.id not in present)
