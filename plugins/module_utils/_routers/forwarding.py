"""Follows a connection's first packet through a namespace's NAT rules and routes, as its kernel would."""

import functools
import ipaddress
import re
from typing import List, NamedTuple, Optional, Tuple

from .namespace import IpRoute, Namespace

_CONDITION = re.compile(r" (! )?(-[a-z]|--[a-z-]+)(?: ([^-!\s]\S*))?")
_DEEPEST = 10


class Crossing(NamedTuple):
    """What a namespace makes of a packet."""

    source: str
    target: str
    entered_by: str
    leaves_by: str = ""  # Empty if it has no route.
    next_hop: str = ""


@functools.lru_cache(maxsize=None)
def _conditions(match: str) -> List[Tuple[bool, str, str]]:
    return [(bool(negated), option, value) for negated, option, value in _CONDITION.findall(match) if option != "-m"]


def _is_within(address: str, prefix: str) -> bool:
    if prefix.endswith("/32"):
        return address == prefix[:-3]
    return ipaddress.ip_address(address) in ipaddress.ip_network(prefix, strict=False)


def _holds(option: str, value: str, packet: Crossing, was_translated: bool) -> Optional[bool]:
    """None for a condition on a protocol, a port or a mark. Rules with one are for particular packets."""
    if option in ("-s", "-d"):
        return _is_within(packet.source if option == "-s" else packet.target, value)
    if option in ("-i", "-o"):
        device = packet.entered_by if option == "-i" else packet.leaves_by
        return device.startswith(value[:-1]) if value.endswith("+") else device == value
    return was_translated if (option, value) == ("--ctstate", "DNAT") else None


def _translation(
    namespace: Namespace, chain: str, packet: Crossing, was_translated: bool, depth: int = 0
) -> Optional[str]:
    """The new address, which is empty if the packet is accepted as it is. None if the chain returns."""
    for rule in namespace.nat.get(chain, ()) if depth < _DEEPEST else ():
        conditions = _conditions(rule.match)
        if all(_holds(option, value, packet, was_translated) is (not negated) for negated, option, value in conditions):
            if rule.target in ("DNAT", "SNAT", "ACCEPT", "RETURN"):
                return None if rule.target == "RETURN" else rule.address
            address = _translation(namespace, rule.target, packet, was_translated, depth + 1)
            if address is not None:
                return address
    return None


def _route(namespace: Namespace, packet: Crossing) -> Optional[IpRoute]:
    source, target = ipaddress.ip_address(packet.source), ipaddress.ip_address(packet.target)
    for rule in namespace.rules:
        if rule.device in ("", packet.entered_by) and (rule.source is None or source in rule.source):
            fitting = [each for each in namespace.routes.get(rule.table, ()) if target in each.destination]
            if fitting:
                return min(fitting, key=lambda each: (-each.destination.prefixlen, each.metric))
    return None


def cross(namespace: Namespace, source: str, target: str, entered_by: str) -> Crossing:
    packet, has_nat = Crossing(source, target, entered_by), ":" not in source
    new_target = has_nat and _translation(namespace, "PREROUTING", packet, False)
    packet = packet._replace(target=new_target or target)
    route = _route(namespace, packet)
    if route is None:
        return packet
    packet = packet._replace(leaves_by=route.device, next_hop="".join(route.next_hops[:1]))
    new_source = has_nat and _translation(namespace, "POSTROUTING", packet, bool(new_target))
    return packet._replace(source=new_source or source)
