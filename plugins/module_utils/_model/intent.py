"""What Neutron means for one host: its ports, their security groups, and their neighbours on other hosts."""

from typing import Mapping, NamedTuple, Optional, Sequence

from .services import DhcpServer, Router

INGRESS, EGRESS = "ingress", "egress"
Pair = Sequence[str]  # A MAC, and an address or a prefix. An address group's entry has an empty MAC.


class Rule(NamedTuple):
    id: str
    direction: str
    version: int
    protocol: Optional[str] = None
    low: Optional[int] = None  # For ICMP these two are its type and its code.
    high: Optional[int] = None
    prefix: str = ""
    remote: str = ""  # The id of a security group or an address group.


class Group(NamedTuple):
    name: str
    rules: Sequence[Rule] = ()
    is_stateful: bool = True


class Remote(NamedTuple):
    """A group that some rule names as its remote."""

    name: str
    members: Sequence[Pair]


class PortIntent(NamedTuple):
    id: str
    mac: str
    network_id: str = ""
    owner: str = ""
    device_id: str = ""
    project_id: str = ""
    host: str = ""
    status: str = ""
    is_up: bool = True
    has_port_security: bool = True
    groups: Sequence[str] = ()
    ips: Sequence[str] = ()
    pairs: Sequence[Pair] = ()

    @property
    def is_trusted(self) -> bool:
        """Neutron's own ports have no firewall."""
        return self.owner.startswith("network:")

    @property
    def addresses(self) -> Sequence[Pair]:
        return [*((self.mac, ip) for ip in self.ips), *self.pairs]


class Neighbour(NamedTuple):
    """A port of a tunnelled network."""

    mac: str
    ips: Sequence[str] = ()
    pair_ips: Sequence[str] = ()
    active_on: str = ""  # Its host, if l2population tells other hosts of it.


class Intent(NamedTuple):
    host: str
    asked: Sequence[str] = ()  # The ids of the ports that were looked for. One that `ports` lacks does not exist.
    ports: Sequence[PortIntent] = ()
    groups: Mapping[str, Group] = {}  # These two lack a group that Neutron did not show.
    remotes: Mapping[str, Remote] = {}
    neighbours: Mapping[str, Sequence[Neighbour]] = {}  # By network.
    tunnel_ips: Mapping[str, str] = {}  # By host.
    dead_dhcp_hosts: Mapping[str, Sequence[str]] = {}  # By network, if it has DHCP agents and none is alive.
    has_l2population: Optional[bool] = None
    is_agent_alive: Optional[bool] = None
    routers: Sequence[Router] = ()
    dhcp_servers: Sequence[DhcpServer] = ()
    # The differences that the host saw against Neutron's previous answers. Only these count, since any other may be
    # a change that is on its way. None takes every difference as it stands.
    suspected: Optional[Sequence[str]] = None
    error: str = ""  # Why there is nothing to compare with.
