"""The packets that Neutron's rules allow a port, and where a firewall driver departs from them by itself."""

from typing import Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from .._model.intent import EGRESS, INGRESS, Group, Intent, Pair, PortIntent, Rule
from .._paths.packets import link_local
from . import fields
from .fields import ARP, ETHERTYPES, ICMP, ICMPV6, IPV4, IPV6, UDP, WITH_PORTS, Unreadable
from .packet_sets import (
    ALL,
    ETHERTYPE,
    LAST,
    NONE,
    OWN_IP,
    OWN_MAC,
    PEER_IP,
    PEER_MAC,
    PORT,
    PROTOCOL,
    SOURCE_PORT,
    Box,
    PacketSets,
    Range,
    Values,
    box,
    exactly,
)

NATIVE, HYBRID = "native", "hybrid"
_PORTS_IGNORED = (33, 136)  # DCCP and UDP-Lite, whose ports Open vSwitch cannot match.
_DHCP = {IPV4: (67, 68), IPV6: (546, 547)}
_DISCOVERY = [(130, 136), (143, 143)]  # ICMPv6 types.


class Bounds(NamedTuple):
    """A driver that is up to date admits all of the first, and nothing beyond the second."""

    least: int
    most: int


def compared(sets: PacketSets, with_arp: bool) -> int:
    """All packets that can exist, less those that the agent passes or drops whatever the rules say."""
    possible: List[Box] = []
    built_in = [box({ETHERTYPE: exactly(IPV6), PROTOCOL: exactly(ICMPV6), PORT: _DISCOVERY})]
    no_ports, ipv4 = {PORT: exactly(0), SOURCE_PORT: exactly(0)}, [(0, fields.LAST_IPV4)]
    for ethertype, icmp in ((IPV4, ICMP), (IPV6, ICMPV6)):
        family = {ETHERTYPE: exactly(ethertype), **({OWN_IP: ipv4, PEER_IP: ipv4} if ethertype == IPV4 else {})}
        possible += [
            box({**family, **no_ports}),
            box({**family, PROTOCOL: exactly(*WITH_PORTS, *_PORTS_IGNORED)}),
            box({**family, PROTOCOL: exactly(icmp), PORT: [(0, 255)], SOURCE_PORT: [(0, 255)]}),
        ]
        for source, target in (_DHCP[ethertype], _DHCP[ethertype][::-1]):
            ports = {SOURCE_PORT: exactly(source), PORT: exactly(target)}
            built_in.append(box({ETHERTYPE: exactly(ethertype), PROTOCOL: exactly(UDP), **ports}))
    if with_arp:
        possible.append(box({ETHERTYPE: exactly(ARP), OWN_IP: ipv4, PROTOCOL: exactly(0), PEER_IP: ipv4, **no_ports}))
    return sets.minus(sets.of_any(possible), sets.of_any(built_in))


def _protocol(rule: Rule) -> Optional[int]:
    if rule.protocol is None:
        return None
    return ICMPV6 if (rule.protocol, rule.version) == ("icmp", 6) else fields.protocol_number(rule.protocol)


def _service(rule: Rule) -> Dict[int, List[Range]]:
    protocol = _protocol(rule)
    found = {ETHERTYPE: exactly(ETHERTYPES[rule.version])}
    if protocol:
        found[PROTOCOL] = exactly(protocol)
    if protocol in (ICMP, ICMPV6) and rule.low is not None:
        found.update({PORT: exactly(rule.low), **({} if rule.high is None else {SOURCE_PORT: exactly(rule.high)})})
    elif protocol and rule.low is not None:
        found[PORT] = [(rule.low, rule.low if rule.high is None else rule.high)]
    if rule.prefix:
        found[PEER_IP] = [fields.addresses(rule.prefix)]
    return found


def _ignores_its_ports(rule: Rule) -> bool:
    return rule.low is not None and _protocol(rule) in _PORTS_IGNORED


def departures(group: Group) -> Iterator[str]:
    """Of the native firewall. No restart changes these."""
    if not group.is_stateful:
        yield f"The security group {group.name} is stateless, but the native firewall tracks its connections."
    for rule in filter(_ignores_its_ports, group.rules):
        yield f"Rule {rule.id} of {group.name} names ports, but the native firewall opens all of {rule.protocol}."


class Rules:
    def __init__(self, sets: PacketSets, intent: Intent) -> None:
        self._sets, self._intent = sets, intent
        self._remotes: Dict[Tuple[str, int, bool], Bounds] = {}
        self._of_groups: Dict[Tuple[Sequence[str], str, str], Bounds] = {}

    def of_port(self, port: PortIntent, direction: str) -> List[Tuple[Group, Rule]]:
        hidden = [name for name in port.groups if name not in self._intent.groups]
        if hidden:
            raise Unreadable(f"Neutron does not show the security group {hidden[0]}")
        groups = (self._intent.groups[name] for name in port.groups)
        return [(group, rule) for group in groups for rule in group.rules if rule.direction == direction]

    def _members(self, rule: Rule) -> Bounds:
        """From Ussuri on, the native firewall ties a member's pair of every address to that member's MAC."""
        if not rule.remote:
            return Bounds(ALL, ALL)
        if rule.remote not in self._intent.remotes:
            raise Unreadable(f"Neutron does not show the remote group {rule.remote}")
        key = (rule.remote, rule.version, rule.direction == INGRESS)
        if key not in self._remotes:
            members = [
                each for each in self._intent.remotes[rule.remote].members if fields.version_of(each[1]) == key[1]
            ]
            tied = {fields.mac_number(mac) for mac, prefix in members if mac and prefix.endswith("/0")}
            plain = [fields.addresses(prefix) for mac, prefix in members if not (mac and prefix.endswith("/0"))]
            least = self._sets.of_any([box({PEER_IP: plain}), box({PEER_MAC: exactly(*tied if key[2] else ())})])
            self._remotes[key] = Bounds(least, ALL if tied else least)
        return self._remotes[key]

    def _of_rules(self, rules: Sequence[Rule], driver: str) -> Bounds:
        sets, least, most = self._sets, [], []
        # The flows of such rules have one match, and so replace each other's remote groups.
        muddled = {_protocol(rule) for rule in rules if driver == NATIVE and rule.remote and _ignores_its_ports(rule)}
        for rule in rules:
            service, members, protocol = _service(rule), self._members(rule), _protocol(rule)
            widest = {key: own for key, own in service.items() if key != PORT or protocol not in _PORTS_IGNORED}
            most.append(sets.common(sets.of(box(widest if driver == NATIVE else service)), members.most))
            if driver == NATIVE and rule.remote and protocol in WITH_PORTS:
                service.setdefault(PORT, [(1, LAST[PORT])])  # Where it merges ranges, it starts at 1.
            # The drivers disagree on whether protocol 0 means any, and on IPv4's ICMP in a rule for IPv6.
            is_vague = protocol == 0 or (protocol, rule.version) == (ICMP, 6) or (rule.remote and protocol in muddled)
            least.append(NONE if is_vague else sets.common(sets.of(box(service)), members.least))
        return Bounds(sets.union(*least), sets.union(*most))

    def _from(self, pairs: Sequence[Pair], with_arp: bool = False) -> int:
        def sent(mac: str, prefix: str) -> Box:
            ethertype = ARP if with_arp else ETHERTYPES[fields.version_of(prefix)]
            own = {OWN_MAC: exactly(fields.mac_number(mac)), OWN_IP: [fields.addresses(prefix)]}
            return box({ETHERTYPE: exactly(ethertype), **own})

        return self._sets.of_any(sent(mac, ip) for mac, ip in pairs if not with_arp or fields.version_of(ip) == 4)

    def sources(self, port: PortIntent, driver: str) -> Bounds:
        """The IP packets whose source is the port's own."""
        implied = [(mac, link_local(mac)) for mac in {port.mac, *(mac for mac, _prefix in port.pairs)}]
        if driver == HYBRID and not port.ips:
            implied += [(port.mac, "0.0.0.0/0"), (port.mac, "::/0")]
        return Bounds(self._from(port.addresses), self._from([*port.addresses, *implied]))

    def allowed(self, port: PortIntent, direction: str, driver: str) -> Bounds:
        sets, key = self._sets, (tuple(port.groups), direction, driver)
        if not port.has_port_security:
            return Bounds(ALL, ALL)
        if key not in self._of_groups:
            self._of_groups[key] = self._of_rules([rule for _group, rule in self.of_port(port, direction)], driver)
        least, most = self._of_groups[key]
        if direction == EGRESS:
            if driver == HYBRID:  # It lets all of ICMPv6 out.
                most = sets.union(most, sets.of(box({ETHERTYPE: exactly(IPV6), PROTOCOL: exactly(ICMPV6)})))
            sources, arp = self.sources(port, driver), self._from(port.addresses, with_arp=True)
            probes = self._from([(port.mac, "0.0.0.0")], with_arp=True)
            least = sets.union(sets.common(sources.least, least), arp)
            most = sets.union(sets.common(sources.most, most), arp, probes)
        return Bounds(least, most)

    def allowing(self, port: PortIntent, direction: str, packet: Values) -> Optional[Tuple[Group, Rule]]:
        """A rule that allows the packet, leaving aside whether the port may send from its address."""
        fitting = (each for each in self.for_service(port, direction, packet) if self._is_member(each[1], packet))
        return min(fitting, key=lambda each: bool(each[1].remote), default=None)

    def _is_member(self, rule: Rule, packet: Values) -> bool:
        return self._sets.has(self._members(rule).most, packet)

    def for_service(self, port: PortIntent, direction: str, packet: Values) -> List[Tuple[Group, Rule]]:
        """The rules that would allow the packet if its peer were in their remote groups."""
        sets = self._sets
        return [each for each in self.of_port(port, direction) if sets.has(sets.of(box(_service(each[1]))), packet)]
