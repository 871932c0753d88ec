"""Flows that steer a departed MAC to the port that inherited its number."""

from typing import Iterator

from .._core import shapes
from .._core.finding import Finding, Kind, Remedy, flows_id, removes, waits
from .._core.leftovers import Stranger
from .._core.look import NUMBER_INHERITED, Look

KIND = Kind("misdirected", removable=True)

DEPARTED_MAC = removes(
    "departed_mac", "{mac} has left, and is steered to {heir}, which has its old ofport. A clean-up removes the flows."
)
MAYBE_GATEWAY = waits(
    "maybe_gateway",
    "{mac} is steered to {heir}, which names no VM. It may be a router's port, and this its gateway's MAC. "
    "If Neutron says that it is not, restart the agent.",
)


def _may_be_a_gateway(stranger: Stranger) -> bool:
    """A router's port has no port security, and DVR reaches it by direct output alone."""
    heir = stranger.heir
    secured = any(each.shape.feature == "anti-spoofing" for each in heir.flows) or any(
        entry.leads_to_filter for entry in heir.firewall_entries
    )
    through_a_firewall = any(each.shape.names_port_by == shapes.SETS_REG5 for each in stranger.flows)
    return not (heir.row.serves_a_vm or secured or through_a_firewall)


def judge(look: Look) -> Iterator[Finding]:
    for stranger in look.leftovers.strangers:
        mac, heir, flows = stranger
        row = next(iter(look.leftovers.waiting_rows.get(mac, ())), None)
        if row:
            why = NUMBER_INHERITED(heir=heir.row.name, name=row.name)
        else:
            why = (MAYBE_GATEWAY if _may_be_a_gateway(stranger) else DEPARTED_MAC)(mac=mac, heir=heir.row.name)
        remedy = Remedy(remove_flows=flows, heir=heir.row)
        yield Finding(flows_id(KIND, heir.ofport, {mac}), KIND, why, heir.ofport, (mac,), row, flows, remedy)
