"""A bound port as its packets meet it: the device at the host's edge, and the addresses that it may send from."""

import ipaddress
import re
from typing import Iterator, List, NamedTuple, Sequence, Set, Tuple

from .._model import shapes
from .._model import tables as t
from .._model.snapshot import Row, Snapshot
from .._model.topology import Topology
from .._model.wiring import WiredPort, Wiring
from .segments import Segment
from .trace import Vlans

# What enforces its port security: the native firewall, or the anti-spoofing flows that go with any other driver.
NATIVE, ANTI_SPOOFING = "native", "anti-spoofing"
ANY_IPV4, ANY_IPV6 = "0.0.0.0/0", "::/0"

# The native firewall names each address in several flows, so that the loss of one does not hide it.
_ALLOWED = re.compile(
    r"priority=(?:95|65),(?:ct_state=-trk,)?(arp|ip|ipv6|icmp6),\S*dl_src=([0-9a-f:]{17})"
    r"(?:,(?:arp_spa|nw_src|ipv6_src)=([0-9a-f.:/]+))?"
)


class Address(NamedTuple):
    mac: str
    prefix: str  # An address pair may be a whole network.

    @property
    def version(self) -> int:
        return 6 if ":" in self.prefix else 4

    def has(self, ip: str) -> bool:
        return ipaddress.ip_address(ip) in ipaddress.ip_network(self.prefix, strict=False)

    @property
    def ip(self) -> str:
        if "/" not in self.prefix:
            return self.prefix
        network = ipaddress.ip_network(self.prefix, strict=False)
        return str(network[network.num_addresses // 2 + 1 if network.num_addresses > 2 else 0])


class Endpoint(NamedTuple):
    row: Row  # On the integration bridge.
    device: Row  # The same, or the VM's port on its trunk's bridge.
    vlans: Vlans  # A subport's tag in the guest.
    segment: Segment
    security: str
    addresses: Sequence[Address]  # Less the link-local ones. Empty if no flow names any.
    macs: Sequence[str]
    replying: Tuple[str, ...]  # What conntrack says of a reply, once for each of the port's filters.
    # Older agents leave a trunk's parent without a tag, so it gets its subports' frames too (Launchpad bug 2048785).
    # No restart cures that, so such a subport's packets start at the integration bridge.
    starts_inside: bool


def _native_addresses(snapshot: Snapshot, port: WiredPort) -> Set[Address]:
    lines = (line for line in snapshot.flows.lines_by_reg5.get(port.ofport, ()) if "dl_src=" in line)
    found = _ALLOWED.findall("\n".join(lines))
    whole = {"arp": ANY_IPV4, "ip": ANY_IPV4, "ipv6": ANY_IPV6}
    return {Address(mac, prefix or whole[kind]) for kind, mac, prefix in found if prefix or kind in whole}


def _anti_spoofing_addresses(port: WiredPort) -> Set[Address]:
    """These flows allow any of its MACs with any of its addresses."""
    fields = (each.flow.fields for each in port.flows if each.flow.table == t.ARP_SPOOF)
    own = {Address(port.row.mac, each.get("arp_spa") or each["nd_target"]) for each in fields}
    first = sorted(each.prefix for each in own if not each.prefix.startswith("fe80:"))[:1]
    return own | {Address(mac, prefix) for mac in port.sends_from for prefix in first}


def _security(snapshot: Snapshot, port: WiredPort) -> Tuple[str, Set[Address]]:
    native = _native_addresses(snapshot, port)
    if native or any(each.leads_to_filter and each.shape.feature == "firewall" for each in port.firewall_entries):
        return NATIVE, native
    if any(each.shape.feature == ANTI_SPOOFING for each in port.flows):
        return ANTI_SPOOFING, _anti_spoofing_addresses(port)
    return "", set()


def endpoints(
    snapshot: Snapshot, topology: Topology, wiring: Wiring, segments: Sequence[Segment]
) -> Iterator[Endpoint]:
    """A port whose device is closed or gone sends nothing, so it has no path."""
    for segment in segments:
        for row in segment.network.ports:
            device, end = topology.device_of(row), topology.trunk_end(row)
            vlans = (end.tag,) if end and end.tag and row.name.startswith("spi-") else ()
            if row.name.startswith("spi-") and not vlans:
                continue
            if device and not device.is_closed and shapes.UNICAST_MAC.fullmatch(row.mac):
                port = wiring.live_ports[row.ofport or 0]
                security, allowed = _security(snapshot, port)
                usable = (each for each in allowed if shapes.UNICAST_MAC.fullmatch(each.mac))
                addresses: List[Address] = sorted(
                    (each for each in usable if not each.prefix.startswith("fe80:")),
                    key=lambda each: (each.version, each.mac != row.mac, "/" in each.prefix, each),
                )
                macs = list(dict.fromkeys([row.mac, *(each.mac for each in addresses)]))
                filters = max(sum(each.leads_to_filter for each in port.firewall_entries), security == NATIVE)
                on_trunk = topology.rows_on[device.bridge] if vlans else ()
                is_leaky = any(each.name.startswith("tpt-") and each.tag is None for each in on_trunk)
                yield Endpoint(
                    row, device, vlans, segment, security, addresses, macs, ("trk,est,rpl",) * filters, is_leaky
                )
