"""Flows that steer a MAC to a live port which does not have it: a departed VM's, or a removed address pair's."""

from typing import Iterator

from .._findings import cures
from .._findings.finding import Finding, Kind, Remedy, alarms, flows_id, removes, waits
from .._findings.look import NUMBER_INHERITED, Look
from .._model import shapes
from .._model.leftovers import Stranger
from .._model.parts import WHOLE_FLOWS
from .._model.wiring import same_network

KIND = Kind("misdirected", removable=True, needs=[WHOLE_FLOWS], checks="MACs that are steered to another port")

DEPARTED_MAC = removes(
    "departed_mac", "{mac} is steered to {other}, which does not have it. {cause}. A clean-up removes the flows."
)
MAYBE_GATEWAY = waits(
    "maybe_gateway",
    "{mac} is steered to {other}, which names no VM. It may be a router's port, and this its gateway's MAC. "
    "If Neutron says that it is not, restart the agent.",
)
NUMBER_TAKEN = alarms(
    "number_taken",
    "{mac} is steered to {other}, which has taken its old ofport. That port lacks the flows that prove the MAC is "
    "not its own, so a clean-up leaves these. Restart the agent.",
    cures.RESTART_AGENT,
)


def _may_be_a_gateway(stranger: Stranger) -> bool:
    """A router's port has no port security, and DVR reaches it by direct output alone."""
    heir = stranger.heir
    is_filtered = any(entry.leads_to_filter for entry in heir.firewall_entries)
    secured = is_filtered or any(each.shape.feature == "anti-spoofing" for each in heir.flows)
    through_a_firewall = any(each.shape.names_port_by == shapes.SETS_REG5 for each in stranger.flows)
    return heir.row.is_neutron_port and not (heir.row.serves_a_vm or secured or through_a_firewall)


def _cause(look: Look, stranger: Stranger) -> str:
    """The same flows stay when an address pair is removed, and when a departed port's number is reused."""
    mac, heir = stranger.mac, stranger.heir
    is_of_a_port = mac in look.memory.former_ofports or any(port.mac == mac for port in look.vm_ports)
    if is_of_a_port or not all(same_network(each.vlans, heir.vlans) for each in stranger.flows):
        return "It belongs to a port that has left, and that had the same ofport"
    if mac[:8] != heir.row.mac[:8]:  # Neutron gives all ports' MACs one prefix.
        return "It is most likely left from an address pair that was removed from this port"
    return "It is left from an address pair that was removed, or from a port that had the same ofport before"


def judge(look: Look) -> Iterator[Finding]:
    for stranger in look.leftovers.strangers:
        mac, heir, flows, is_proven = stranger
        row = next(iter(look.leftovers.waiting_rows.get(mac, ())), None)
        if row:
            why = NUMBER_INHERITED(other=heir.row.name, name=row.name)
        else:
            reason = MAYBE_GATEWAY if _may_be_a_gateway(stranger) else DEPARTED_MAC if is_proven else NUMBER_TAKEN
            why = reason(mac=mac, other=heir.row.name, cause=_cause(look, stranger))
        remedy = Remedy(remove_flows=flows, heir=heir.row)
        yield Finding(flows_id(KIND, heir.ofport, {mac}), KIND, why, heir.ofport, (mac,), row, flows, remedy)
