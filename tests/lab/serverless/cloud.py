"""The networks and ports of a host, as a test describes them and as Neutron would tell them to the agent."""

import ipaddress
import uuid
from typing import NamedTuple

LOCAL_IP, HOSTS = "10.9.0.1", ["10.9.0.2", "10.9.0.3"]
OPEN_PORT = 2222  # The one UDP port to which the security group lets strangers in.
VM, SUBPORT, DHCP = "compute:nova", "trunk:subport", "network:dhcp"
ROUTER, DVR, HA = (
    f"network:{each}" for each in ("router_interface", "router_interface_distributed", "router_ha_interface")
)
STANDBY = "network:ha_router_replicated_interface"
PREFIXES = {VM: "tap", SUBPORT: "spi-", DHCP: "tap", ROUTER: "qr-", DVR: "qr-", STANDBY: "qr-", HA: "ha-"}
_RULES = [
    {"ethertype": family, "direction": direction, **rule}
    for family in ("IPv4", "IPv6")
    for direction, rule in (
        ("egress", {}),
        ("ingress", {"protocol": "udp", "port_range_min": OPEN_PORT, "port_range_max": OPEN_PORT}),
    )
]


def _id(*names):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, repr(names)))


class Network(NamedTuple):
    number: int
    type: str
    hosts: tuple = tuple(HOSTS)  # The other hosts that have a port on it, if it is tunnelled.

    @property
    def id(self):
        return _id("network", self.number)

    @property
    def segment(self):
        return None if self.type in ("flat", "local") else 100 + self.number

    @property
    def physnet(self):
        return {"vlan": "ex", "flat": "flat"}.get(self.type)

    def address(self, family, last):
        return f"10.{self.number}.0.{last}" if family == 4 else f"fd00:{self.number}::{last}"

    def remote_vm(self, host):
        last = 200 + HOSTS.index(host)
        return f"fa:16:3e:{self.number:02x}:00:{last:02x}", self.address(4, last)


class Port(NamedTuple):
    network: Network
    number: int
    owner: str = VM
    families: tuple = (4,)
    is_secured: bool = True
    pairs: tuple = ()  # Each is an address or a prefix, and a MAC or None for the port's own.
    parent: object = None  # Of a subport, whose VLAN in the guest is its number.
    subnet: int = 0  # Only subnet 0 is on a router.
    groups: tuple = ("group",)
    is_hybrid: bool = False  # Its row has the name of a hybrid plug's, though there is no Linux bridge.
    own_mac: str = ""

    @property
    def id(self):
        return _id("port", self.network.number, self.number)

    @property
    def mac(self):
        return self.own_mac or f"fa:16:3e:{self.network.number:02x}:00:{self.number:02x}"

    @property
    def ips(self):
        own = (self.network.address(family, self.number) for family in self.families)
        return [each.replace(".0.", f".{self.subnet}.") for each in own]

    @property
    def is_filtered(self):
        return self.is_secured and not self.owner.startswith("network:")

    @property
    def device(self):
        return self.parent.device if self.parent else ("qvo" if self.is_hybrid else PREFIXES[self.owner]) + self.id[:11]

    @property
    def addresses(self):
        """Each MAC and address that it may send from."""
        pairs = [(mac or self.mac, str(ipaddress.ip_network(ip)[-1 if "/" not in ip else 1])) for ip, mac in self.pairs]
        return [(self.mac, ip) for ip in self.ips] + pairs

    def subnet_id(self, family):
        return _id("subnet", self.network.number, family, self.subnet)

    def details(self):
        network = self.network
        fixed = zip(self.families, self.ips, strict=True)
        return {
            "id": self.id,
            "port_id": self.id,
            "network_id": network.id,
            "network_type": network.type,
            "physical_network": network.physnet,
            "segmentation_id": network.segment,
            "mac_address": self.mac,
            "admin_state_up": True,
            "device_owner": self.owner,
            "fixed_ips": [{"subnet_id": self.subnet_id(family), "ip_address": ip} for family, ip in fixed],
            "allowed_address_pairs": [{"ip_address": ip, "mac_address": mac or self.mac} for ip, mac in self.pairs],
            "port_security_enabled": self.is_filtered,
            "security_groups": list(self.groups) if self.is_filtered else [],
            "security_group_rules": [],
            "security_group_source_groups": [],
            "profile": {},
        }


def as_told(ports):
    """What agent.py reads."""
    networks = {port.network for port in ports if port.network.type in ("vxlan", "gre", "geneve")}
    routed = {
        port.subnet_id(family): {
            "gateway_mac": port.mac,
            "gateway_ip": ip,
            "ip_version": family,
            "cidr": str(ipaddress.ip_interface(f"{ip}/{24 if family == 4 else 64}").network),
        }
        for port in ports
        if port.owner == DVR
        for family, ip in zip(port.families, port.ips, strict=True)
    }
    return {
        "ports": {port.id: port.details() for port in ports},
        "rules": {"group": _RULES},
        "members": {},
        "hosts": HOSTS,
        "remote": {each.id: {host: each.remote_vm(host) for host in each.hosts} for each in networks},
        "routed": routed,
    }


def with_everything():
    """VLAN, VXLAN, a trunk and DVR, with an address pair, IPv6 and a port without port security."""
    vlan, vxlan, small = Network(1, "vlan"), Network(2, "vxlan"), Network(3, "vxlan", (HOSTS[0],))
    parent = Port(vlan, 11)
    return [
        *(Port(vlan, 1, DVR), parent, Port(small, 12, SUBPORT, parent=parent), Port(vlan, 13, is_secured=False)),
        *(Port(vxlan, 1, DVR), Port(vxlan, 2, DHCP), Port(vxlan, 12, families=(4, 6))),
        Port(vxlan, 11, pairs=(("10.2.0.50", "fa:16:3e:02:00:50"),)),
    ]
