"""Finds what a name stands for in Neutron: ports, a floating or a virtual IP, or an address outside the cloud."""

import ipaddress
from typing import Iterable, List, NamedTuple, Sequence

from ...module_utils._base import names
from ...module_utils._base.json_form import Json
from ...module_utils._model.catalog import FLOATING_IPS, PORTS, SUBNETS, Catalog
from ...module_utils._model.directory import VmPort
from ...module_utils._model.listing import read_port
from .client import NeutronApi
from .services import HOST, is_in_pairs


class End(NamedTuple):
    """One end of a path."""

    ip: str  # On its own network.
    network_id: str = ""  # Empty outside the cloud.
    ports: Sequence[Json] = ()  # Its port, or all that have a virtual IP among their pairs.
    is_virtual: bool = False
    floating: Json = {}  # The floating IP by which it was named.

    @property
    def address(self) -> str:
        """To which a packet for it is sent."""
        return str(self.floating.get("floating_ip_address", self.ip))

    def as_vm_ports(self, name: str) -> List[VmPort]:
        labels = [name] if self.is_virtual or self.floating else []
        ports = map(read_port, self.ports)
        return [
            VmPort(each.mac, each.id, each.device_id, each.network_id, each.ips, labels, each.host) for each in ports
        ]


class Names:
    def __init__(self, api: NeutronApi, catalog: Catalog) -> None:
        self._api, self._catalog = api, catalog

    def _holders(self, ip: str, network_id: str) -> End:
        """A pair for every address marks a firewall or a router, and is no claim to this one."""
        ports = [port for port in self._catalog.having(PORTS, "network_id", [network_id]) if is_in_pairs(port, ip)]
        exact = [
            port
            for port in ports
            if not any(each["ip_address"].endswith("/0") for each in port["allowed_address_pairs"])
        ]
        return End(ip, network_id, exact or ports, is_virtual=True)

    def _at(self, port: Json, ip: str) -> End:
        """A virtual IP has a port of its own only so that no VM gets its address."""
        is_reserved = not port.get(HOST) and not port["device_owner"].startswith(("compute:", "network:", "trunk:"))
        return self._holders(ip, port["network_id"]) if is_reserved else End(ip, port["network_id"], [port])

    def _of_address(self, ip: str) -> List[End]:
        holders = self._catalog.having(PORTS, "fixed_ips", [ip])
        # A floating IP is the fixed IP of a port of its own, which is on no host.
        ends = [self._at(port, ip) for port in holders if port["device_owner"] != "network:floatingip"]
        for each in self._catalog.having(FLOATING_IPS, "floating_ip_address", [ip] if len(ends) < len(holders) else []):
            port = self._catalog.one(PORTS, each["port_id"])
            ends.append((self._at(port, each["fixed_ip_address"]) if port else End(ip))._replace(floating=each))
        if ends:
            return ends
        address = ipaddress.ip_address(ip)
        networks = {
            each["network_id"] for each in self._api.all(SUBNETS) if address in ipaddress.ip_network(each["cidr"])
        }
        self._catalog.having(PORTS, "network_id", networks)
        paired = [self._holders(ip, network) for network in sorted(networks)]
        return [each for each in paired if each.ports] or [End(ip)]

    def ends(self, name: str, port_ids: Iterable[str] = ()) -> List[End]:
        """`port_ids` are those that hosts know by this name."""
        catalog = self._catalog
        if names.is_address(name):
            return self._of_address(name)
        ports = catalog.having(PORTS, "mac_address", [name]) if names.MAC.fullmatch(name) else []
        if names.UUID.fullmatch(name):
            ports = catalog.having(PORTS, "id", [name]) or catalog.having(PORTS, "device_id", [name])
        ports = ports or catalog.having(PORTS, "id", port_ids)
        ips = ([each["ip_address"] for each in port["fixed_ips"]] or [""] for port in ports)
        return [
            End(ip, port["network_id"], [port])
            for port, own in zip(ports, ips)
            for ip in sorted(own, key=lambda ip: ":" in ip)
        ]
