"""A router's or a DHCP server's namespace, as `ip` and `iptables-save` print it."""

import ipaddress
import re
from collections import defaultdict
from typing import Dict, List, NamedTuple, Optional, Sequence, Union

Network = Union[ipaddress.IPv4Network, ipaddress.IPv6Network]

_LINK = re.compile(r"^[0-9]+: ([^:@\s]+)\S*: <([^>]*)> mtu ([0-9]+)", re.MULTILINE)
_ADDRESS = re.compile(r"^[0-9]+: (\S+) +inet6? (\S+/[0-9]+)", re.MULTILINE)
_RULE = re.compile(r"^[0-9]+:\tfrom (\S+)(?: iif (\S+)(?: \[detached\])?)? lookup (\S+)", re.MULTILINE)
_ROUTE = re.compile(
    r"^(unreachable |blackhole |prohibit )?(default|[0-9a-f.:/]+) ((?!dev \S+ lladdr)[a-z\\].*)", re.MULTILINE
)
_NEIGHBOUR = re.compile(r"^(\S+) dev (\S+) lladdr (\S+) .*PERMANENT", re.MULTILINE)
_NAT = re.compile(r"^-A (\S+)(.*?) -j (\S+)(?: --to-(?:source|destination) ([0-9.]+))?", re.MULTILINE)
_COMMENT = re.compile(r' -m comment --comment (?:"(?:[^"\\]|\\.)*"|\S+)')
_SYSCTL = re.compile(r"^/proc/sys/net/(\S+):([0-9]+)$", re.MULTILINE)
_WORD_AFTER = {word: re.compile(rf"\b{word} (\S+)") for word in ("via", "dev", "table", "metric")}


class Link(NamedTuple):
    is_up: bool
    mtu: int


class RoutingRule(NamedTuple):
    source: Optional[Network]
    device: str  # By which a packet has come in.
    table: str


class IpRoute(NamedTuple):
    destination: Network
    device: str  # Empty for one that refuses packets.
    next_hops: Sequence[str]
    metric: int


class NatRule(NamedTuple):
    match: str
    target: str
    address: str


class Daemon(NamedTuple):
    pid: int
    is_stopped: bool = False
    hosts_file: Optional[str] = None  # What dnsmasq is told of its clients. None if that cannot be read.


def _route(refusal: str, destination: str, rest: str) -> IpRoute:
    hops, device, metric = (_WORD_AFTER[word].findall(rest) for word in ("via", "dev", "metric"))
    anywhere = "::/0" if " pref " in rest or ":" in "".join(hops) else "0.0.0.0/0"
    network = ipaddress.ip_network(anywhere if destination == "default" else destination, strict=False)
    return IpRoute(network, "" if refusal else "".join(device[:1]), hops, int(metric[0]) if metric else 0)


class Namespace:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.links = {name: Link("UP" in flags.split(","), int(mtu)) for name, flags, mtu in _LINK.findall(text)}
        self.addresses: Dict[str, List[str]] = defaultdict(list)
        for device, address in _ADDRESS.findall(text):
            self.addresses[device].append(address)
        self.rules = [
            RoutingRule(None if source == "all" else ipaddress.ip_network(source, strict=False), device, table)
            for source, device, table in _RULE.findall(text)
        ]
        self.routes: Dict[str, List[IpRoute]] = defaultdict(list)  # By table.
        for refusal, destination, rest in _ROUTE.findall(text):
            if not destination.startswith("fe80:") and not destination.endswith(":"):
                table = "".join(_WORD_AFTER["table"].findall(rest)) or "main"
                self.routes[table].append(_route(refusal, destination, rest))
        self.fixed_neighbours = {(device, ip): mac for ip, device, mac in _NEIGHBOUR.findall(text)}
        self.nat: Dict[str, List[NatRule]] = defaultdict(list)  # By chain.
        for chain, *rule in _NAT.findall(_COMMENT.sub("", text)):
            self.nat[chain].append(NatRule(*rule))
        self.turned_off = [name.replace("/", ".") for name, value in _SYSCTL.findall(text) if value == "0"]
        self.daemons: Dict[str, List[Daemon]] = defaultdict(list)  # By program.

    def has_address(self, device: str, address: str) -> bool:
        """With or without its prefix's length."""
        return any(address in (each, each.partition("/")[0]) for each in self.addresses[device])
