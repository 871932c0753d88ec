"""A packet's fields as numbers, and as Open vSwitch and people write them."""

import functools
import ipaddress
from typing import Sequence, TypeVar

from .._model.intent import INGRESS
from .packet_sets import ETHERTYPE, LAST, OWN_IP, OWN_MAC, PEER_IP, PEER_MAC, PORT, PROTOCOL, SOURCE_PORT, Range, Values

T = TypeVar("T")

IPV4, IPV6, ARP = 0x0800, 0x86DD, 0x0806
ETHERTYPES = {4: IPV4, 6: IPV6}
ICMP, TCP, UDP, ICMPV6, SCTP = 1, 6, 17, 58, 132
WITH_PORTS = (TCP, UDP, SCTP)
LAST_IPV4 = (1 << 32) - 1
# Neutron's names, and after them those that only iptables prints.
PROTOCOLS = {
    "hopopt": 0, "ip": 0, "icmp": ICMP, "igmp": 2, "ipip": 4, "tcp": TCP, "egp": 8, "udp": UDP, "dccp": 33,
    "ipv6-encap": 41, "ipv6-route": 43, "ipv6-frag": 44, "rsvp": 46, "gre": 47, "esp": 50, "ah": 51,
    "ipv6-icmp": ICMPV6, "icmpv6": ICMPV6, "ipv6-nonxt": 59, "ipv6-opts": 60, "ospf": 89, "vrrp": 112, "pgm": 113,
    "sctp": SCTP, "udplite": 136, "ipencap": 4, "ipv6": 41, "eigrp": 88, "pim": 103, "l2tp": 115,
}  # fmt: skip
_NAMES = {number: name for name, number in reversed(list(PROTOCOLS.items()))}


class Unreadable(Exception):
    """Its message says what could not be understood, in words that follow "because"."""


def protocol_number(name: str) -> int:
    if not name.isdecimal() and name not in PROTOCOLS:
        raise Unreadable(f"the protocol {name} is not known")
    return int(name) if name.isdecimal() else PROTOCOLS[name]


def version_of(prefix: str) -> int:
    return 6 if ":" in prefix else 4


@functools.lru_cache(maxsize=1 << 16)
def addresses(prefix: str) -> Range:
    try:
        network = ipaddress.ip_network(prefix, strict=False)
    except ValueError:
        raise Unreadable(f"{prefix} is no address or prefix") from None
    first = int(network.network_address)
    return first, first + (1 << network.max_prefixlen - network.prefixlen) - 1


def mac_number(mac: str) -> int:
    return int(mac.replace(":", ""), 16)


def mac_text(number: int) -> str:
    return ":".join(f"{byte:02x}" for byte in number.to_bytes(6, "big"))


def ip_text(packet: Values, number: int) -> str:
    return str(ipaddress.IPv6Address(number) if packet[ETHERTYPE] == IPV6 else ipaddress.IPv4Address(number))


def source_and_target(direction: str, own: T, peer: T) -> Sequence[T]:
    """It also turns a source and a target into the port's own end and its peer."""
    return (peer, own) if direction == INGRESS else (own, peer)


def macs_of(packet: Values, direction: str) -> Sequence[str]:
    return [mac_text(packet[field]) for field in source_and_target(direction, OWN_MAC, PEER_MAC)]


def _ips_of(packet: Values, direction: str) -> Sequence[str]:
    return [ip_text(packet, packet[field]) for field in source_and_target(direction, OWN_IP, PEER_IP)]


def for_trace(packet: Values, direction: str) -> str:
    """Without its MACs."""
    (source, target), protocol = _ips_of(packet, direction), packet[PROTOCOL]
    if packet[ETHERTYPE] == ARP:
        return f"arp,arp_op=1,arp_sha={macs_of(packet, direction)[0]},arp_spa={source},arp_tpa={target}"
    word, prefix, icmp = ("ipv6", "ipv6", ICMPV6) if packet[ETHERTYPE] == IPV6 else ("ip", "nw", ICMP)
    fields = f"{word},nw_proto={protocol},{prefix}_src={source},{prefix}_dst={target},nw_ttl=64"
    if protocol == icmp:
        name = "icmp" if protocol == ICMP else "icmpv6"
        return f"{fields},{name}_type={packet[PORT]},{name}_code={packet[SOURCE_PORT]}"
    name = _NAMES.get(protocol, "")
    return f"{fields},{name}_src={packet[SOURCE_PORT]},{name}_dst={packet[PORT]}" if protocol in WITH_PORTS else fields


def service(packet: Values, ports: Range) -> str:
    if packet[ETHERTYPE] == ARP:
        return "ARP"
    protocol, (low, high) = packet[PROTOCOL], ports
    name, is_icmp = _NAMES.get(protocol, f"protocol {protocol}"), protocol in (ICMP, ICMPV6)
    if (protocol not in WITH_PORTS and not is_icmp) or (low <= 1 and high >= (255 if is_icmp else LAST[PORT])):
        return name
    unit = "type" if is_icmp else "port"
    return f"{name} {unit} {low}" if low == high else f"{name} {unit}s {low} to {high}"


def span(packet: Values, ips: Range) -> str:
    low, high = ips
    if not low and high >= (LAST[PEER_IP] if packet[ETHERTYPE] == IPV6 else LAST_IPV4):
        return "any address"
    return ip_text(packet, low) if low == high else f"{ip_text(packet, low)} to {ip_text(packet, high)}"


def in_words(packet: Values, direction: str) -> str:
    source, target = _ips_of(packet, direction)
    return f"{service(packet, (packet[PORT], packet[PORT]))} from {source} to {target}"
