"""The packets that the hybrid firewall's iptables rules and ipsets admit for a port."""

import re
from collections import defaultdict
from typing import Dict, List, Mapping, NamedTuple, Optional, Sequence, Tuple

from .._model.intent import INGRESS
from . import fields
from .fields import ETHERTYPES, Unreadable
from .packet_sets import (
    ALL,
    ETHERTYPE,
    NONE,
    OWN_IP,
    OWN_MAC,
    PEER_IP,
    PEER_MAC,
    PORT,
    PROTOCOL,
    SOURCE_PORT,
    PacketSets,
    Range,
    box,
    exactly,
)

_AGENTS_CHAIN = "neutron-"
_COMMENT = re.compile(r' -m comment --comment (?:"(?:[^"\\]|\\.)*"|\S+)| --physdev-is-bridged')
_RULE = re.compile(r"^-A (\S+)(.*?) -j (\S+).*$", re.MULTILINE)
_DEVICE = re.compile(r" (--physdev-(?:in|out) \S+)")
_PORTS = {"--dport": PORT, "--dports": PORT, "--sport": SOURCE_PORT, "--sports": SOURCE_PORT}
_DEEPEST = 10


class Iptables(NamedTuple):
    # By IP version, what iptables-save prints of the table filter. The agent writes none for IPv6 if the host has none.
    filters: Mapping[int, str]
    ipsets: str  # What `ipset save` prints.
    bypassed: Sequence[str] = ()  # The sysctls that keep Linux bridges' packets from these rules.


class _Rule(NamedTuple):
    place: int
    match: str
    target: str


def _span(text: str) -> Range:
    low, _colon, high = text.partition(":")
    return int(low), int(high or low)


class HybridFirewall:
    def __init__(self, sets: PacketSets, iptables: Iptables) -> None:
        self._sets = sets
        # By IP version, chain, and the device that a rule names. Two chains have rules for every port.
        self._chains: Dict[Tuple[int, str, str], List[_Rule]] = defaultdict(list)
        self._names = {(n, name) for n, text in iptables.filters.items() for name in re.findall(r"(?m)^:(\S+)", text)}
        for version, text in iptables.filters.items():
            for place, (chain, match, target) in enumerate(_RULE.findall(_COMMENT.sub("", text))):
                if chain.startswith(_AGENTS_CHAIN) or (chain == "FORWARD" and target.startswith(_AGENTS_CHAIN)):
                    device = _DEVICE.search(match) if "!" not in match else None
                    rule = _Rule(place, match.replace(device.group(), "") if device else match, target)
                    self._chains[version, chain, device.group(1) if device else ""].append(rule)
        self._drops_the_rest = {n: ":FORWARD DROP" in text for n, text in iptables.filters.items()}
        self._ipsets: Dict[str, List[str]] = {name: [] for name in re.findall(r"(?m)^create (\S+)", iptables.ipsets)}
        for name, entry in re.findall(r"(?m)^add (\S+) (.*)", iptables.ipsets):
            self._ipsets[name].append(entry)
        self._matches: Dict[Tuple[str, str], int] = {}

    @property
    def has_chains(self) -> bool:
        return any(name.startswith(_AGENTS_CHAIN) for _version, name in self._names)

    def _members(self, name: str) -> List[Range]:
        if name not in self._ipsets:
            raise Unreadable(f"the ipset {name} could not be read")
        return list(map(fields.addresses, self._ipsets[name]))

    def _read(self, match: str, direction: str) -> int:
        """For a connection's first packet."""
        ips, macs = (fields.source_and_target(direction, *each) for each in ((OWN_IP, PEER_IP), (OWN_MAC, PEER_MAC)))
        packets = ALL
        for option, *values in (each.split() for each in re.split(r" (?=-|!)", match) if each.strip()):
            found: Dict[int, List[Range]] = {}
            if option in ("-s", "-d"):
                found = {ips[option == "-d"]: [fields.addresses(values[0])]}
            elif option == "-p":
                found = {PROTOCOL: exactly(fields.protocol_number(values[0]))}
            elif option in _PORTS:
                found = {_PORTS[option]: list(map(_span, values[0].split(",")))}
            elif option in ("--icmp-type", "--icmpv6-type"):
                numbers = map(int, values[0].split("/")) if values[0] != "any" else ()
                found = dict(zip((PORT, SOURCE_PORT), map(exactly, numbers)))
            elif option == "--mac-source":
                found = {macs[0]: exactly(fields.mac_number(values[0]))}
            elif option == "--match-set":
                found = {ips[values[1] == "dst"]: self._members(values[0])}
            elif option in ("--state", "--ctstate"):
                packets = packets if "NEW" in values[0].split(",") else NONE
            elif option != "-m":
                raise Unreadable(f"a rule of iptables has{match}")
            packets = self._sets.common(packets, self._sets.of(box(found)))
        return packets

    def _passes(self, version: int, chain: str, way: Tuple[str, str], afterwards: int, depth: int = 0) -> int:
        """What is accepted in the end, given what is accepted after a return from this chain."""
        if depth > _DEEPEST:
            raise Unreadable(f"the chain {chain} is nested too deeply")
        (direction, device), result = way, afterwards
        for rule in sorted([*self._chains[version, chain, ""], *self._chains[version, chain, device]], reverse=True):
            if (rule.match, direction) not in self._matches:
                self._matches[rule.match, direction] = self._read(rule.match, direction)
            inside: Optional[int] = {"ACCEPT": ALL, "DROP": NONE, "REJECT": NONE, "RETURN": afterwards}.get(rule.target)
            if (version, rule.target) in self._names:
                inside = self._passes(version, rule.target, way, result, depth + 1)
            if inside is not None:  # Other targets, such as LOG, let the packet go on.
                result = self._sets.choose(self._matches[rule.match, direction], inside, result)
        return result

    def admitted(self, tap: str, direction: str) -> int:
        sets, way = self._sets, (direction, f"--physdev-{'out' if direction == INGRESS else 'in'} {tap}")
        by_version = (
            (sets.of(box({ETHERTYPE: exactly(ETHERTYPES[n])})), self._passes(n, "FORWARD", way, NONE if drops else ALL))
            for n, drops in self._drops_the_rest.items()
        )
        return sets.union(*(sets.common(family, packets) for family, packets in by_version))
