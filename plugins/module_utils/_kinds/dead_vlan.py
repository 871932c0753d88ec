"""A port on VLAN 4095, where the agent parks what it cannot bind and what is administratively down."""

from typing import Iterator, Optional

from .._findings import cures
from .._findings.finding import Finding, Remedy, Why, about_row, alarms, cutting_off, waits
from .._findings.look import PORT_ARRIVING, Look
from .._model.neutron import NeutronPort
from .._model.parts import NEUTRON
from .._model.snapshot import DEAD_VLAN, Row
from .._model.tables import LOCAL_SWITCHING
from . import untagged

KIND = untagged.KIND._replace(name="dead_vlan")  # The same evidence and step: a port's tag.

_PARKED = "{name} is on VLAN 4095, which drops everything"
DOWN_OR_UNBOUND = waits("down_or_unbound", _PARKED + ". {cause}", cures.cloud("openstack port show {port}"))
PARKED_WHILE_UP = alarms(
    "parked_while_up",
    _PARKED + ", though Neutron has its port up and bound here. Set rewire, or restart the agent.",
    cures.RESTART_AGENT,
)
PARKED_LEFTOVER = alarms(
    "parked_leftover", _PARKED + ", and Neutron has no such port on this host. Delete it.", cures.DELETE_PORT
)
DEAD_VLAN_FLOW = alarms(
    "dead_vlan_flow",
    "{name} is bound, but a flow still puts its packets on VLAN 4095. Restart the agent, or delete that flow.",
    cures.ovs("ovs-ofctl --strict del-flows {bridge} {selector}"),
)


_ROUTER_OWNERS = ("network:router_gateway", "network:router_centralized_snat")


def _is_standby(look: Look, port: NeutronPort) -> bool:
    """An HA router has its ports on several hosts, and Neutron binds them to the active one."""
    has_ha_router = any(row.name.startswith("ha-") for row in look.topology.ports)
    is_replicated = port.device_owner == "network:ha_router_replicated_interface"
    return not port.expected_here and (is_replicated or (has_ha_router and port.device_owner in _ROUTER_OWNERS))


def _cause(look: Look, row: Row) -> str:
    port = look.neutron_port(row)
    if port:
        return f"Neutron binds its port to {port.host or 'no host'}."
    if look.is_disowned(row):
        return "Neutron has no such port."
    either = "Either its port is administratively down, or its binding failed."
    return f"{either} {'Neutron can tell which' if NEUTRON in look.unasked else 'Neutron gave no answer about it'}."


def _why(look: Look, row: Row) -> Optional[Why]:
    domain, port = look.domain_of(row), look.neutron_port(row)
    if port and (port.admin_state_up is False or _is_standby(look, port)):
        return None
    if look.is_arriving(row):
        return PORT_ARRIVING(name=row.name)
    if port and untagged.has_failed_binding(port):
        return untagged.BINDING_FAILED(name=row.name, port=port.id, host=port.host)
    if port and port.expected_here and port.admin_state_up and not row.is_closed:
        return PARKED_WHILE_UP(name=row.name)
    is_on_every_host = port and port.device_owner == "network:router_interface_distributed"
    if not domain and not is_on_every_host and look.is_disowned(row):
        return PARKED_LEFTOVER(name=row.name)
    return DOWN_OR_UNBOUND(name=row.name, port=row.port_id or "PORT_ID", cause=_cause(look, row))


def judge(look: Look) -> Iterator[Finding]:
    flows = (flow for flow in look.snapshot.flows.others if flow[:2] == (LOCAL_SWITCHING, 65534))
    parking = {flow.in_port: flow for flow in flows if flow.new_vlan == DEAD_VLAN}
    for row in look.topology.ports:
        why = _why(look, row) if row.tag == DEAD_VLAN else None
        if why and why.reason is PARKED_LEFTOVER:
            yield about_row(KIND, row, why)
        elif why:
            rewire = why.reason is PARKED_WHILE_UP and row.can_be_rewired
            yield cutting_off(KIND, row, why)._replace(remedy=Remedy(rewire=row if rewire else None))
        elif row.is_enabled and row.ofport in parking:
            selector = parking[row.ofport].selector
            yield cutting_off(KIND, row, DEAD_VLAN_FLOW(name=row.name, bridge=row.bridge, selector=selector))
