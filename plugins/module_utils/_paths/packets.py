"""The essential packets of each port and each network, and what must become of each."""

import ipaddress
import shlex
from typing import Dict, Iterable, Iterator, List, NamedTuple, Optional, Sequence, Set, Tuple

from .._model.snapshot import Snapshot
from .._model.topology import Link, Topology
from . import segments
from .dvr import Dvr
from .endpoints import ANTI_SPOOFING, NATIVE, Address, Endpoint
from .segments import Entrance, Segment

# What must become of a packet.
LEAVES = "leaves"  # It goes out on its network.
IS_TRACKED = "is tracked"  # A security group may drop it. If it leaves, conntrack remembers it for the replies.
ARRIVES = "arrives"  # It reaches the port that has its MAC.
IS_FILTERED = "is filtered"  # The same, and by way of the port's firewall.
MEETS_RULES = "meets rules"  # A rule of the port's security groups lets it in, or none does and it is dropped.
MEETS_NEIGHBOURS_RULES = "meets a neighbour's rules"  # The same, where the sender's own flows are in question.
IS_ROUTED = "is routed"  # It arrives, if the port's subnet is on a router.
FLOODS = "floods"  # It reaches every port of its network.
IS_DROPPED = "is dropped"

# No real host has these. 192.88.99.0/24 was withdrawn from use by RFC 7526.
STRANGERS_MAC, FORGED_MAC, BROADCAST = "02:00:00:00:00:01", "02:00:00:00:00:02", "ff:ff:ff:ff:ff:ff"
STRANGER = {4: "192.88.99.254", 6: "2001:db8:ffff::fe"}
UNKNOWN_ADDRESS = "192.88.99.1"  # Stands for the address of a port whose flows name none.
_FORGED = {4: ("192.88.99.7", "11.0.0.7"), 6: ("2001:db8:ffff::7", "fdff::7")}
_ALL_NODES = "33:33:00:00:00:01"  # A switch that snoops on multicast still floods this.
_UNTRACKABLE = ("trk,inv",)  # What conntrack says of neighbour discovery.
_DHCP_REQUEST = "udp,nw_src=0.0.0.0,nw_dst=255.255.255.255,nw_ttl=64,udp_src=68,udp_dst=67"


class Packet(NamedTuple):
    bridge: str
    fields: str
    states: Sequence[str] = ()  # What conntrack answers, in turn. With none, the connection is new.
    actions: str = ""  # What is done with it, in place of the bridge's first table.

    @property
    def method(self) -> str:
        return "ofproto/trace-packet-out" if self.actions else "ofproto/trace"

    @property
    def arguments(self) -> List[str]:
        options = [word for state in self.states for word in ("--ct-next", state)]
        return [self.bridge, self.fields, *options, *filter(None, [self.actions])]

    def command(self, prefix: Sequence[str]) -> str:
        return " ".join(map(shlex.quote, [*prefix, "ovs-appctl", self.method, *self.arguments]))


class Path(NamedTuple):
    what: str
    packet: Packet
    must: str
    segment: Optional[Segment]  # None for a packet that belongs to no network of this host.
    sender: Optional[Endpoint] = None
    receiver: Optional[Endpoint] = None
    to_mac: str = ""

    @property
    def port(self) -> Optional[Endpoint]:
        """Whose packet it is, unless it is the whole network's."""
        return self.receiver or self.sender

    @property
    def sender_name(self) -> str:
        """Empty for a packet from outside."""
        return self.sender.row.name if self.sender else ""


def _ip(protocol: str, source: str, target: str, rest: str) -> str:
    if ":" in source:
        return f"{protocol}6,ipv6_src={source},ipv6_dst={target},nw_ttl=255,{rest}"
    return f"{protocol},nw_src={source},nw_dst={target},nw_ttl=64,{rest}"


def _data(source: str, target: str) -> str:
    return _ip("tcp", source, target, "tcp_src=49153,tcp_dst=49154")


def _arp(operation: int, mac: str, source: str, target: str) -> str:
    return f"arp,arp_op={operation},arp_sha={mac},arp_spa={source},arp_tpa={target}"


def _discovery(kind: int, source: str, target: str, about: str = "") -> str:
    return _ip("icmp", source, target, f"icmpv6_type={kind}" + (f",icmpv6_code=0,nd_target={about}" if about else ""))


def link_local(mac: str) -> str:
    octets = bytes.fromhex(mac.replace(":", ""))
    identifier = bytes([octets[0] ^ 2]) + octets[1:3] + b"\xff\xfe" + octets[3:]
    return str(ipaddress.IPv6Address(b"\xfe\x80" + bytes(6) + identifier))


def _forged(addresses: Sequence[Address], version: int) -> Optional[str]:
    """None if its address pairs allow any address."""
    allowed = [ipaddress.ip_network(each.prefix, strict=False) for each in addresses if "/" in each.prefix]
    free = (ip for ip in _FORGED[version] if not any(ipaddress.ip_address(ip) in network for network in allowed))
    return next(free, None)


def _addresses(port: Endpoint) -> Sequence[Address]:
    """The native firewall lets a port with no address send no IP at all."""
    return port.addresses or ([] if port.security == NATIVE else [Address(port.row.mac, UNKNOWN_ADDRESS)])


def _by_mac(port: Endpoint) -> Dict[str, Address]:
    """The first address of each."""
    return {each.mac: each for each in reversed(_addresses(port))}


def sent_by(port: Endpoint, mac: str, to_mac: str, fields: str, states: Sequence[str] = ()) -> Packet:
    row, vlans = (port.row, ()) if port.starts_inside else (port.device, port.vlans)
    tagged = f",dl_vlan={vlans[0]}" if vlans else ""
    return Packet(row.bridge, f"in_port={row.ofport}{tagged},dl_src={mac},dl_dst={to_mac},{fields}", states)


def entering(entrance: Entrance, mac: str, to_mac: str, fields: str, states: Sequence[str] = ()) -> Packet:
    return Packet(entrance.bridge, f"{entrance.fields},dl_src={mac},dl_dst={to_mac},{fields}", states)


def _outward(port: Endpoint, floods: bool) -> Iterator[Path]:
    def path(what: str, mac: str, to_mac: str, fields: str, must: str = LEAVES, states: Sequence[str] = ()) -> Path:
        states = _UNTRACKABLE if "icmpv6_type" in fields else states
        packet = sent_by(port, mac, to_mac if floods else STRANGERS_MAC, fields, states)
        return Path(what, packet, must, port.segment, sender=port)

    versions = set()
    for address in _addresses(port):
        mac, ip, version = address.mac, address.ip, address.version
        of_it, stranger = "" if ip == UNKNOWN_ADDRESS else f" from {ip}", STRANGER[version]
        if version == 4:
            yield path(f"ARP{of_it}", mac, BROADCAST, _arp(1, mac, ip, stranger))
        else:
            yield path(f"a neighbour solicitation{of_it}", mac, _ALL_NODES, _discovery(135, ip, "ff02::1", stranger))
            yield path(f"a neighbour advertisement{of_it}", mac, STRANGERS_MAC, _discovery(136, ip, stranger, ip))
        yield path(f"a reply{of_it}", mac, STRANGERS_MAC, _data(ip, stranger), states=port.replying)
        if version in versions:
            continue
        versions.add(version)
        if version == 4 and (port.row.serves_a_vm or port.security):
            yield path("a DHCP request", port.row.mac, BROADCAST, _DHCP_REQUEST)
        elif version == 6:
            own, local = port.row.mac, link_local(port.row.mac)
            yield path("a router solicitation", own, _ALL_NODES, _discovery(133, local, "ff02::1"))
            yield path(
                f"a neighbour advertisement from {local}", own, STRANGERS_MAC, _discovery(136, local, stranger, local)
            )
            yield path("a DHCPv6 request", own, _ALL_NODES, _ip("udp", local, "ff02::1", "udp_src=546,udp_dst=547"))
        forged = _forged(port.addresses, version) if port.addresses else None
        if forged and version == 4:
            yield path("ARP from a forged address", mac, BROADCAST, _arp(1, mac, forged, stranger), IS_DROPPED)
        elif forged and port.security == ANTI_SPOOFING:
            yield path(
                "an advertisement of a forged address",
                mac,
                _ALL_NODES,
                _discovery(136, ip, "ff02::1", forged),
                IS_DROPPED,
            )
        if port.security == NATIVE:
            yield path(f"a new connection{of_it}", mac, STRANGERS_MAC, _data(ip, stranger), IS_TRACKED)
        if port.security == NATIVE and forged:
            yield path(
                f"IPv{version} from a forged address",
                mac,
                STRANGERS_MAC,
                _data(forged, stranger),
                IS_DROPPED,
                port.replying,
            )
    if port.security == ANTI_SPOOFING:
        yield path(
            "a frame from a forged MAC", FORGED_MAC, STRANGERS_MAC, _data(UNKNOWN_ADDRESS, STRANGER[4]), IS_DROPPED
        )


def _inward(port: Endpoint, entrance: Entrance, lets_in_advertisements: bool) -> Iterator[Path]:
    def path(what: str, mac: str, fields: str, must: str = ARRIVES, states: Sequence[str] = ()) -> Path:
        states = _UNTRACKABLE if "icmpv6_type" in fields else states
        return Path(what, entering(entrance, STRANGERS_MAC, mac, fields, states), must, port.segment, None, port, mac)

    # No flow matches the address to which a packet comes, so one address serves for each MAC.
    firsts = {(each.mac, each.version): each for each in reversed(_addresses(port))}
    for (mac, version), address in reversed(list(firsts.items())):
        ip, stranger, for_it = address.ip, STRANGER[version], "" if mac == port.row.mac else f" for {mac}"
        if port.security == NATIVE:
            yield path(f"an IPv{version} reply{for_it}", mac, _data(stranger, ip), IS_FILTERED, port.replying)
        else:
            yield path(f"an IPv{version} reply{for_it}", mac, _data(stranger, ip))
        if mac != port.row.mac:
            continue
        if version == 4:
            yield path("an ARP reply", mac, _arp(2, STRANGERS_MAC, stranger, ip))
            yield path("a DHCP reply", mac, _ip("udp", stranger, ip, "udp_src=67,udp_dst=68"))
        else:
            yield path("a neighbour solicitation", mac, _discovery(135, stranger, ip, ip))
            yield path("a neighbour advertisement", mac, _discovery(136, stranger, ip, stranger))
            yield path("a DHCPv6 reply", mac, _ip("udp", stranger, ip, "udp_src=547,udp_dst=546"))
            if lets_in_advertisements:
                yield path("a router advertisement", mac, _discovery(134, "fe80::fe", ip))


def _sender(to: Address, neighbours: Iterable[Endpoint]) -> Iterator[Tuple[Endpoint, Address]]:
    """The first that could send to this address, and its own."""
    for sender in (each for each in neighbours if to.mac not in each.macs):
        own = (each for each in sender.addresses if each.version == to.version)
        source = next(own, None if sender.security else Address(sender.row.mac, STRANGER[to.version]))
        if source:
            yield sender, source
            return


def _between_neighbours(port: Endpoint, neighbours: Sequence[Endpoint]) -> Iterator[Path]:
    """A firewall sends its port's replies straight on. A new connection must meet the receiver's firewall as well."""
    for mac, address in _by_mac(port).items():
        senders = list(_sender(address, neighbours))
        # Under direct egress the agent sends a reply for a pair's MAC out of the host, and nothing cures that.
        for sender, source in senders if mac == port.row.mac else ():
            packet = sent_by(sender, source.mac, mac, _data(source.ip, address.ip), sender.replying + port.replying)
            yield Path(f"a reply from {sender.row.name}", packet, ARRIVES, port.segment, sender, port, mac)
        for sender, source in senders if port.security == NATIVE else ():
            packet = sent_by(sender, source.mac, mac, _data(source.ip, address.ip))
            yield Path(f"a new connection from {sender.row.name}", packet, MEETS_RULES, port.segment, sender, port, mac)
        for entrance in port.segment.entrances[:1] if port.security == NATIVE and not senders else ():
            packet = entering(entrance, STRANGERS_MAC, mac, _data(STRANGER[address.version], address.ip))
            yield Path("a new connection", packet, MEETS_RULES, port.segment, None, port, mac)
    filtered = neighbours[0]
    for target in filtered.addresses[:1] if filtered.security == NATIVE and not port.security else ():
        packet = sent_by(port, port.row.mac, target.mac, _data(STRANGER[target.version], target.ip))
        yield Path(f"a new connection to {filtered.row.name}", packet, MEETS_NEIGHBOURS_RULES, port.segment, port)


class Planner:
    def __init__(self, snapshot: Snapshot, topology: Topology, ports: Sequence[Endpoint]) -> None:
        self.dvr = Dvr(snapshot)
        self.on_tag: Dict[Optional[int], List[Endpoint]] = {}
        for port in sorted(ports, key=lambda port: not port.security):  # A filtered sender tries the most flows.
            self.on_tag.setdefault(port.row.tag, []).append(port)
        self.routers = [port for port in ports if port.row.mac in self.dvr.gateway_macs]
        self._routed_tags = {port.row.tag for port in self.routers}
        self._snapshot, self._topology = snapshot, topology
        # Older agents leave router advertisements to the security groups' rules.
        lines = snapshot.flows.lines_by_reg5.values() if any(a.version == 6 for p in ports for a in p.addresses) else ()
        self._lets_in_advertisements = any(
            "icmp_type=134" in line and "table=81" in line for own in lines for line in own
        )

    def of_port(self, port: Endpoint, shares_floods: bool) -> Iterator[Path]:
        """A flood costs the switch more with each port, so on a large host one port broadcasts for its network."""
        yield from _outward(port, floods=not shares_floods or port is self.on_tag[port.row.tag][0])
        for entrance in port.segment.entrances[:1]:
            yield from _inward(port, entrance, self._lets_in_advertisements)
            yield from self._routed(port, entrance)
            yield from self._related(port, entrance)
        yield from _between_neighbours(port, self.on_tag[port.row.tag])

    def _related(self, port: Endpoint, entrance: Entrance) -> Iterator[Path]:
        """Such as an ICMP error. One flow lets those in, so they are traced only where that is not as usual."""
        ofport, tag = port.row.ofport or 0, port.row.tag
        usual = f"+rel-inv,ct_zone={tag},ct_mark=0,reg5={ofport:#x} actions=output:{ofport}"
        is_usual = any(line.rstrip().endswith(usual) for line in self._snapshot.flows.lines_by_reg5.get(ofport, ()))
        for address in port.addresses[:1] if port.security == NATIVE and not is_usual else ():
            packet = entering(
                entrance,
                STRANGERS_MAC,
                address.mac,
                _data(STRANGER[address.version], address.ip),
                ("trk,rel",) * len(port.replying),
            )
            yield Path("a related packet", packet, ARRIVES, port.segment, None, port, address.mac)

    def _routed(self, port: Endpoint, entrance: Entrance) -> Iterator[Path]:
        """The agent routes to VMs, and to the other ports that it has flows for."""
        other_host = self.dvr.other_hosts.get(entrance.bridge)
        is_vm = port.row.serves_a_vm and not port.row.name.startswith("spi-") and not port.row.serves_a_container
        if other_host and port.row.tag in self._routed_tags and port.row.mac not in self.dvr.gateway_macs:
            for mac, address in _by_mac(port).items():
                if is_vm or self.dvr.serves(port.row, mac):
                    packet = entering(
                        entrance, other_host, mac, _data(STRANGER[address.version], address.ip), port.replying
                    )
                    what = "a packet that another host has routed" + ("" if mac == port.row.mac else f" for {mac}")
                    yield Path(what, packet, IS_ROUTED, port.segment, None, port, mac)

    def of_networks(self, all_segments: Sequence[Segment]) -> Iterator[Path]:
        used = [each for each in all_segments if each.network.tag in self.on_tag]
        for segment in used:
            for entrance in segment.entrances:
                yield Path(f"a broadcast from {entrance.name}", _broadcast(entrance), FLOODS, segment)
        # Without the agent's notes on every network, any id could be some network's own.
        if used and all(each.network.config for each in all_segments):
            for link in (link for link in self._topology.links if segments.can_be_crossed(self._snapshot, link)):
                own = {each.id for each in all_segments if each.link is link}
                for entrance in self._of_no_network(link, own, [each.network.tag for each in used]):
                    yield Path(f"a broadcast from {entrance.name}", _broadcast(entrance), IS_DROPPED, None)

    def _of_no_network(self, link: Link, own: Set[Optional[int]], tags: Sequence[int]) -> Iterator[Entrance]:
        """Other ids that a flow lets in, and a local VLAN's number, which must mean nothing on the wire."""
        others = {each: flow for each, flow in segments.entries(self._topology, link) if each not in own}
        if link.is_tunnel:
            first = [flow for flow in self._topology.flows_on(link) if flow.table == 0]
            rows = {row.ofport: row for row in self._topology.uplinks(link) if row.is_live}
            for tunnel_id, entry in others.items():
                leading = (flow.in_port for flow in first if flow.actions.rstrip(")").endswith(str(entry.table)))
                yield from [segments.by_tunnel(rows[each], tunnel_id) for each in leading if each in rows][:1]
        elif self._topology.uplinks(link):
            for vlan in [*others, *[tag for tag in tags if tag not in own and tag not in others][:1]]:
                yield segments.by_wire(self._topology, link, vlan)


def _broadcast(entrance: Entrance) -> Packet:
    return entering(entrance, STRANGERS_MAC, BROADCAST, _arp(1, STRANGERS_MAC, STRANGER[4], UNKNOWN_ADDRESS))
