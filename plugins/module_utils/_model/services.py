"""The routers and DHCP servers that Neutron has on one host, as its agents build them in namespaces."""

from typing import NamedTuple, Optional, Sequence

ROUTER_NAMESPACE, SNAT_NAMESPACE, FIP_NAMESPACE, DHCP_NAMESPACE = "qrouter-", "snat-", "fip-", "qdhcp-"
# With a namespace's name, or a network's id or a route's destination, these name the parts that a path depends on.
SNAT, METADATA = "snat", "metadata"


def part(namespace: str, detail: str) -> str:
    return f"{namespace}/{detail}"


class Plug(NamedTuple):
    """A port, as a device in a namespace."""

    port_id: str
    device: str
    network_id: str
    addresses: Sequence[str] = ()  # Each with its prefix's length.
    mtu: int = 0
    next_hop: str = ""  # The IPv4 gateway of its subnet.


class FloatingIp(NamedTuple):
    id: str
    address: str
    fixed: str
    is_local: bool = False  # It is served beside its VM on this host, and not with the router's gateway.
    is_held: bool = True  # Its port is bound, or its address is among some port's pairs.


class Router(NamedTuple):
    id: str
    name: str
    is_distributed: bool = False
    agent_id: str = ""  # Of this host's L3 agent, if the router is given to it. That is where its gateway is.
    is_local: bool = False  # It is distributed, and this host has a VM on it.
    interfaces: Sequence[Plug] = ()
    gateway: Optional[Plug] = None
    does_snat: bool = True
    routes: Sequence[Sequence[str]] = ()  # Each a destination and a next hop.
    floating_ips: Sequence[FloatingIp] = ()  # Those that this host serves.
    snat_plugs: Sequence[Plug] = ()  # These two are a distributed router's.
    fip_plug: Optional[Plug] = None
    ha_plug: Optional[Plug] = None
    active_on: Sequence[str] = ()  # The hosts that Neutron takes for an HA router's active ones.
    can_add_routes: bool = False  # From Neutron 15 on.

    @property
    def title(self) -> str:
        return f"the router {self.name} ({self.id})" if self.name else f"the router {self.id}"

    @property
    def central_namespace(self) -> str:
        return (SNAT_NAMESPACE if self.is_distributed else ROUTER_NAMESPACE) + self.id

    @property
    def central_plugs(self) -> Sequence[Plug]:
        return [*(self.snat_plugs if self.is_distributed else self.interfaces), *filter(None, [self.gateway])]

    @property
    def is_central(self) -> bool:
        return bool(self.agent_id) and (not self.is_distributed or self.gateway is not None)

    @property
    def namespaces(self) -> Sequence[str]:
        local = [ROUTER_NAMESPACE + self.id] if self.is_local else []
        local += (
            [FIP_NAMESPACE + self.gateway.network_id]
            if self.gateway and any(each.is_local for each in self.floating_ips)
            else []
        )
        return [*local, *([self.central_namespace] if self.is_central else [])]


class DhcpClient(NamedTuple):
    port_id: str
    mac: str
    ip: str


class DhcpServer(NamedTuple):
    network_id: str
    agent_id: str
    plug: Optional[Plug] = None  # None if Neutron has no port for it.
    clients: Sequence[DhcpClient] = ()

    @property
    def namespace(self) -> str:
        return DHCP_NAMESPACE + self.network_id
