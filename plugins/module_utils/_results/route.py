"""The way that Neutron has for a packet from a peer to a VM. The controller works it out, and hosts check it."""

from typing import List, NamedTuple, Optional, Sequence

from .why import PathStep

ROUTER, DHCP, METADATA = "router", "dhcp", "metadata"
OUTSIDE = "outside"  # The label of an address that no port has.


class Desertion(NamedTuple):
    """Neutron counts every agent of a leg as dead. What they built may still work, if their hosts do."""

    hosts: Sequence[str]
    step: PathStep  # For when none of those hosts is seen.


class Leg(NamedTuple):
    """A router that the packet crosses, or a service that the VM needs in order to start."""

    name: str
    subject: str  # The id of the router, or of the DHCP server's network.
    text: str
    hosts: Sequence[str] = ()  # By Neutron's names.
    parts: Sequence[str] = ()  # What it depends on, as findings name that in `concerns`.
    port_ids: Sequence[str] = ()
    desertion: Optional[Desertion] = None


class Route(NamedTuple):
    sender_id: str = ""  # Of the peer's port.
    receiver_ids: Sequence[str] = ()  # Several ports may hold a virtual IP.
    sent: Sequence[str] = ()  # The packet's source and target as it leaves the peer,
    received: Sequence[str] = ()  # and as it arrives.
    legs: Sequence[Leg] = ()
    obstacle: Optional[PathStep] = None  # What Neutron's own settings put in the way.
    is_virtual: bool = False
    networks: Sequence[str] = ()
    hosts: Sequence[str] = ()  # All that have a part in it.

    @property
    def names(self) -> List[str]:
        return [name for leg in self.legs for name in (*leg.parts, *leg.port_ids)]
