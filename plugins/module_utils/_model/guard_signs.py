"""Signs by which the switch itself can tell that a port has come back.

A bundle has no preconditions, so a guard sends probes: flows added with check_overlap and deleted at once.
A probe overlaps only what the agent writes for an arriving port, and an overlap fails the whole bundle.
"""

from typing import NamedTuple, Sequence, Tuple

from . import tables as t

# The field in which the agent's flow names the port.
BY_IN_PORT, BY_REG5, BY_SOURCE, BY_DESTINATION = "in_port", "reg5", "dl_src", "dl_dst"


class Sign(NamedTuple):
    """A flow that the agent writes for an arriving port."""

    table: int
    priority: int
    key: str
    also_matches: Tuple[str, ...] = ()  # Fields whose values we cannot know, so a probe must leave them open.
    protocol: str = ""
    # If the old port's first flow leaked too, a new port's is the very same flow. This sign differs by MAC.
    second_line: bool = False


Guard = Sequence[Sequence[Sign]]  # Several ways, each a set of signs. The first that others' flows leave clear is used.


def _anti_spoofing(table: int, key: str, *also: Sign) -> Guard:
    """A filter lets each MAC and address of a port send IP at priority 65, and ARP at 95."""
    sign = Sign(table, 65, key, ("in_port", "reg5", "dl_src", "dl_type", "ct_state"), second_line=key == BY_REG5)
    ip, ipv6 = sign._replace(protocol="ip"), sign._replace(protocol="ipv6")
    arp = sign._replace(protocol="arp", priority=95)
    return [[*also, *way] for way in ([sign], [ip, ipv6], [arp, ipv6], [arp])]


FIREWALL_NUMBER = _anti_spoofing(t.BASE_EGRESS, BY_REG5, Sign(t.TRANSIENT, 100, BY_IN_PORT))
FIREWALL_MAC = _anti_spoofing(t.BASE_EGRESS, BY_SOURCE)
FWAAS_NUMBER = _anti_spoofing(t.FW_BASE_EGRESS, BY_REG5, Sign(t.TRANSIENT, 105, BY_IN_PORT))
FWAAS_MAC = _anti_spoofing(t.FW_BASE_EGRESS, BY_SOURCE)
_SENDS_FROM_A_MAC = Sign(t.MAC_SPOOF, 2, BY_IN_PORT, ("dl_src",), second_line=True)
ANTI_SPOOFING_NUMBER = [[Sign(t.LOCAL_SWITCHING, 9, BY_IN_PORT), _SENDS_FROM_A_MAC]]
ANTI_SPOOFING_MAC = [[Sign(t.MAC_SPOOF, 2, BY_SOURCE, ("in_port",))]]
DIRECT_EGRESS_NUMBER = [[Sign(t.TRANSIENT, 9, BY_IN_PORT, ("dl_src",))]]
_DIRECT_TABLES = (t.ACCEPTED_EGRESS_TRAFFIC_NORMAL, t.LOCAL_MAC_DIRECT)
DIRECT_EGRESS_MAC = [[Sign(table, 12, BY_DESTINATION) for table in _DIRECT_TABLES]]
DVR_MAC = [[Sign(t.TRANSIENT, 20, BY_DESTINATION), Sign(t.TRANSIENT, 4, BY_DESTINATION)]]
