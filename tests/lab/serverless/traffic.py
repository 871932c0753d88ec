"""What real packets say of a host: who has lost connectivity, and who isolation. It shares nothing with the product."""

import ipaddress
import json
import struct
from typing import NamedTuple

from .cloud import DVR, HOSTS, LOCAL_IP, OPEN_PORT, SUBPORT, VM
from .host import HERE, NEIGHBOUR_MAC, UNDERLAY_MAC, far_end

EVERYONE, ALL_NODES = "ff:ff:ff:ff:ff:ff", "33:33:00:00:00:01"
OTHER_HOSTS_DVR_MAC, THIS_HOSTS_DVR_MAC = "fa:16:3f:00:00:02", "fa:16:3f:00:00:01"
UNANNOUNCED_MAC = "fa:16:3e:ff:ff:01"  # l2population tells of no address pair.
CLOSED_PORT = OPEN_PORT + 1
_UNLEARN = (
    "ovs-appctl revalidator/purge; ovs-appctl fdb/flush >/dev/null; "
    "ovs-ofctl --no-stats --no-names dump-flows br-tun table=20 | "
    r"sed -n 's/.*hard_timeout=300, \(\S*\) .*/table=20,\1/p' | ovs-ofctl --strict del-flows br-tun -"
)
_MARK = b"\xc0\xde\xfa\xce"


def _mac(text):
    return bytes.fromhex(text.replace(":", ""))


def _packed(address):
    return ipaddress.ip_address(address).packed


def _checksum(data):
    total = sum(struct.unpack(f"!{len(data) // 2}H", data))
    while total >> 16:
        total = (total & 0xFFFF) + (total >> 16)
    return struct.pack("!H", ~total & 0xFFFF or 0xFFFF)


def _ip(source, target, protocol, body, checksum_at):
    ends = _packed(source) + _packed(target)
    pseudo = ends + struct.pack("!HH", protocol, len(body))
    body = body[:checksum_at] + _checksum(pseudo + body) + body[checksum_at + 2 :]
    if ":" in source:
        return b"\x86\xdd" + struct.pack("!IHBB", 6 << 28, len(body), protocol, 255) + ends + body
    head = struct.pack("!BBHIBB", 0x45, 0, 20 + len(body), 0, 64, protocol)
    return b"\x08\x00" + head + _checksum(head + ends) + ends + body


def udp(source, target, from_port, to_port):
    return lambda data: _ip(source, target, 17, struct.pack("!4H", from_port, to_port, 8 + len(data), 0) + data, 6)


def arp(operation, mac, source, target):
    body = struct.pack("!3H2BH", 0x806, 1, 0x800, 6, 4, operation) + _mac(mac) + _packed(source) + bytes(6)
    return lambda data: body + _packed(target) + data


def icmp6(kind, source, target, about=None):
    """The mark goes in an option of an unassigned type."""
    head = struct.pack("!BBHI", kind, 0, 0, 0) + (_packed(about) if about else bytes(8 if kind == 134 else 0))
    return lambda data: _ip(source, target, 58, head + b"\xc8\x01" + data, 2)


def unreachable(source, target, packet):
    def error(data):
        body = struct.pack("!BBHI", 3, 3, 0, 0) + packet(data)[2:]
        body = body[:2] + _checksum(body) + body[4:]
        head, ends = struct.pack("!BBHIBB", 0x45, 0, 20 + len(body), 0, 64, 1), _packed(source) + _packed(target)
        return b"\x08\x00" + head + _checksum(head + ends) + ends + body

    return error


def link_local(mac):
    octets = _mac(mac)
    tail = bytes([octets[0] ^ 2]) + octets[1:3] + b"\xff\xfe" + octets[3:]
    return str(ipaddress.ip_address(b"\xfe\x80" + bytes(6) + tail))


class Outside(NamedTuple):
    """A network's wire, or its tunnel to one host."""

    way: str  # A physical network, or a host's address.
    segment: int

    @classmethod
    def of(cls, network):
        return [cls(way, network.segment or 0) for way in ([network.physnet] if network.physnet else network.hosts)]


def _belongs(receiver, network):
    """A frame of no network may go round outside, but must reach no port."""
    if not isinstance(receiver, Outside):
        return receiver.network == network
    ways = [] if network is None else [network.physnet] if network.physnet else HOSTS
    return network is None or (receiver.way in ways and receiver.segment == (network.segment or 0))


class Probe(NamedTuple):
    what: str
    network: object
    sender: object  # A port or an Outside, as is each receiver.
    frame: bytes
    receivers: tuple
    is_forbidden: bool  # It must reach none of them.


class Traffic:
    def __init__(self, host):
        self.host, self.rounds = host, ([], [], [], [])
        self.devices = [("", f"fard-{name}") for name in ("ex", "flat", "phy")]
        self.devices += list(dict.fromkeys(map(self._device, host.ports)))
        for port in host.ports:
            self._of_port(port)
        for network in {port.network for port in host.ports}:
            self._of_network(network)
        host.write("/tmp/frames.py", (HERE / "frames.py").read_text())

    @staticmethod
    def _device(port):
        if port.owner in (VM, SUBPORT):
            return "", far_end(port.device)
        return f"{'qdhcp' if port.device.startswith('tap') else 'qrouter'}-{port.id}", port.device

    def _add(self, what, network, sender, macs, packet, receivers, is_forbidden=False, turn=2):
        """Most packets go in turn 2, and their answers in turn 3."""
        number = sum(map(len, self.rounds))
        frame = _mac(macs[1]) + _mac(macs[0]) + packet(_MARK + struct.pack("!H", number))
        self.rounds[turn].append(Probe(what, network, sender, frame, tuple(receivers), is_forbidden))

    def _of_network(self, network):
        ports = [port for port in self.host.ports if port.network == network]
        for outside in Outside.of(network):
            mac, address = network.remote_vm(outside.way if outside.way in HOSTS else HOSTS[0])
            request = arp(1, mac, address, network.address(4, 250))
            self._add(f"a broadcast from {outside}", network, outside, (mac, EVERYONE), request, ports)
        tag = int(self.host.vsctl("get", "Port", self.host.row_name(ports[0]), "tag"))
        for physnet in ("ex", "flat"):
            self._add(f"VLAN {tag} on {physnet}", None, Outside(physnet, tag), (mac, EVERYONE), request, [])

    def _of_port(self, port):
        network = port.network
        outsides, remote = Outside.of(network), network.remote_vm(HOSTS[0])[0]
        neighbours = [each for each in self.host.ports if each.network == network and each != port]

        def add(what, *arguments, **options):
            self._add(f"{port.device} ({port.mac}): {what}", network, *arguments, **options)

        def connect(what, caller, callee, macs, ends, to_port=OPEN_PORT):
            own_port = 10000 + sum(map(len, self.rounds))
            add(what, caller, macs, udp(*ends, own_port, to_port), [callee])
            add(
                f"the answer to {what}",
                callee,
                macs[::-1],
                udp(*ends[::-1], to_port, own_port),
                [caller],
                turn=3,
            )

        for mac, ip in port.addresses:
            family = 6 if ":" in ip else 4
            far, nobody, forged = (network.address(family, last) for last in (200, 250, 99))
            if family == 4:
                add(f"ARP from {ip}", port, (mac, EVERYONE), arp(1, mac, ip, nobody), outsides)
                add(f"ARP to {ip}", outsides[0], (remote, mac), arp(2, remote, far, ip), [port])
                add("DHCP out", port, (port.mac, EVERYONE), udp("0.0.0.0", "255.255.255.255", 68, 67), outsides)
                add("DHCP in", outsides[0], (remote, port.mac), udp(far, ip, 67, 68), [port])
                forgeries = [arp(1, mac, forged, nobody)]
            else:
                local = link_local(port.mac)
                add(f"NS from {ip}", port, (mac, ALL_NODES), icmp6(135, ip, "ff02::1", nobody), outsides)
                add("RS", port, (mac, ALL_NODES), icmp6(133, local, "ff02::1"), outsides)
                add("DHCPv6 out", port, (mac, ALL_NODES), udp(local, "ff02::1", 546, 547), outsides)
                add("DHCPv6 in", outsides[0], (remote, mac), udp(far, local, 547, 546), [port])
                for own in (ip, local):
                    add(f"NA for {own}", port, (mac, remote), icmp6(136, own, far, own), outsides[:1])
                for kind in (135, 136) if self.host.release.startswith("14") else (134, 135, 136):  # 14 needs a rule.
                    add(
                        f"ICMPv6 {kind} in", outsides[0], (remote, mac), icmp6(kind, far, ip, kind > 134 and ip), [port]
                    )
                forgeries = []
            if port.owner == DVR:
                add("what it routes", port, (mac, remote), udp(forged, far, 9, OPEN_PORT), outsides[:1])
                continue
            connect(f"a connection from {ip}", port, outsides[0], (mac, remote), (ip, far), CLOSED_PORT)
            connect(f"a connection to {ip}", outsides[0], port, (remote, mac), (far, ip))
            add(f"from {ip} to a pair's MAC elsewhere", port, (mac, UNANNOUNCED_MAC), udp(ip, far, 8, 8), outsides)
            # Whether the agent routes to a pair's MAC depends on its release, and on the order of its ports.
            is_served = port.owner != SUBPORT and (mac == port.mac or self.host.flows(f"table=1,dl_dst={mac}"))
            if is_served and any(each.owner == DVR for each in neighbours):
                routed = udp(network.address(family, 201), ip, 9, OPEN_PORT)
                add(f"routed to {ip}", outsides[0], (OTHER_HOSTS_DVR_MAC, mac), routed, [port])
                add(f"from {ip} to be routed", port, (mac, remote), udp(ip, far, 7, 7), outsides[:1])
                # The switch must not learn from these that the router is outside.
                add(f"first routed to {ip}", outsides[0], (OTHER_HOSTS_DVR_MAC, mac), routed, [port], turn=0)
                router = next(each for each in neighbours if each.owner == DVR)
                add(f"from {ip} to its router", port, (mac, router.mac), udp(ip, far, 5, 5), [router], turn=1)
                answer = udp(far, ip, 7, 7)
                add(f"a routed answer to {ip}", outsides[0], (OTHER_HOSTS_DVR_MAC, mac), answer, [port], turn=3)
            near = [(each, own) for each in neighbours for own in each.ips if (":" in own) == (family == 6)]
            for other, own in near:
                connect(f"a connection from {own} to {ip}", other, port, (other.mac, mac), (own, ip))
            if port.is_filtered and family == 4:
                asked = udp(ip, far, 6, 6)
                add(f"from {ip} to a port that is closed", port, (mac, remote), asked, outsides[:1])
                add(
                    f"the ICMP error for {ip}",
                    outsides[0],
                    (remote, mac),
                    unreachable(far, ip, asked),
                    [port],
                    turn=3,
                )
            if port.is_filtered:
                for packet in [*forgeries, udp(forged, far, 9, OPEN_PORT)]:
                    add("a forged address", port, (mac, remote), packet, outsides, is_forbidden=True)
                strangers = [(outsides[0], remote, far), *((other, other.mac, own) for other, own in near)]
                for sender, from_mac, source in strangers:
                    closed = udp(source, ip, 9, CLOSED_PORT)
                    add(f"a closed port from {source}", sender, (from_mac, mac), closed, [port], is_forbidden=True)

    def _on_the_wire(self, sender, frame):
        if isinstance(sender, Outside) and sender.way in HOSTS:
            vxlan = struct.pack("!II", 1 << 27, sender.segment << 8) + frame
            return 2, _mac(UNDERLAY_MAC) + _mac(NEIGHBOUR_MAC) + udp(sender.way, LOCAL_IP, 9, 4789)(vxlan)
        if isinstance(sender, Outside):
            device, vlan = self.devices.index(("", f"fard-{sender.way}")), sender.segment
        else:
            device, vlan = self.devices.index(self._device(sender)), sender.number if sender.parent else 0
        return device, frame[:12] + struct.pack("!HH", 0x8100, vlan) + frame[12:] if vlan else frame

    def _receiver(self, device, frame):
        """With the frame's source MAC. A port does not take a frame with a tag that it does not know."""
        namespace, name = self.devices[device]
        is_tunnelled = name == "fard-phy"
        inner = frame[50:] if is_tunnelled else frame
        vlan = int.from_bytes(inner[14:16], "big") & 0xFFF if inner[12:14] == b"\x81\x00" else 0
        if is_tunnelled:
            outside = Outside(str(ipaddress.ip_address(frame[30:34])), int.from_bytes(frame[46:49], "big"))
            return None if vlan else outside, inner[6:12]
        if name.startswith("fard-"):
            return Outside(name[5:], vlan), inner[6:12]
        ports = (port for port in self.host.ports if self._device(port) == (namespace, name))
        return next((port for port in ports if vlan == (port.number if port.parent else 0)), None), inner[6:12]

    def send_large(self, port, size):
        """Adds a packet of this size to those that must get out."""
        network, (mac, ip) = port.network, port.addresses[0]
        packet = udp(ip, network.address(4, 200), 9, OPEN_PORT)
        macs, outside = (mac, network.remote_vm(HOSTS[0])[0]), Outside.of(network)[:1]
        self._add("a large packet", network, port, macs, lambda mark: packet(mark.ljust(size - 28)), outside)

    def _copies(self):
        rounds = [[self._on_the_wire(each.sender, each.frame) for each in probes] for probes in self.rounds]
        request = [self.devices, [[(device, frame.hex()) for device, frame in frames] for frames in rounds]]
        neighbours = "".join(f"ovs-appctl tnl/neigh/set br-phy {host} {NEIGHBOUR_MAC}; " for host in HOSTS)
        forget = "ovs-appctl revalidator/purge; ovs-appctl fdb/flush; ovs-appctl dpctl/flush-conntrack"
        script = f"{{ {neighbours}{forget}; }} >/dev/null; python3 -S /tmp/frames.py; {_UNLEARN}"
        output = self.host.sh(script, json.dumps(request))
        copies = {}
        for device, text in json.loads(output):
            frame = bytes.fromhex(text)
            _before, is_ours, number = frame.partition(_MARK)
            if is_ours:
                copies.setdefault(_MARK + number[:2], []).append(self._receiver(device, frame))
        return copies

    def losses(self):
        """Empty on a healthy host."""
        copies, lost = self._copies(), set()
        for probe in (probe for probes in self.rounds for probe in probes):
            own = copies.get(probe.frame[probe.frame.index(_MARK) :][:6], [])
            reached = {receiver for receiver, _source in own} - {None}
            if reached & set(probe.receivers) if probe.is_forbidden else set(probe.receivers) - reached:
                lost.add(f"{probe.what} {'gets through' if probe.is_forbidden else 'is lost'}")
            if not all(_belongs(each, probe.network) for each in reached):
                lost.add(f"{probe.what} reaches another network")
            is_routers = getattr(probe.sender, "owner", "") == DVR
            if is_routers and any(isinstance(at, Outside) and source != _mac(THIS_HOSTS_DVR_MAC) for at, source in own):
                lost.add(f"{probe.what} leaves with the router's MAC")
        return lost
