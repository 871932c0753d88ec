"""Finds the packets on which a port's firewall and Neutron disagree, and has the switch confirm them."""

import itertools
from collections import defaultdict
from typing import Dict, Iterable, Iterator, List, NamedTuple, Optional, Sequence, Set, Tuple

from .._base.text import listed
from .._model.intent import EGRESS, PortIntent
from .._model.snapshot import Row
from .._paths import packets
from .._paths.endpoints import Endpoint
from .._paths.packets import Packet
from .._paths.proof import Proof, Tracer
from .._paths.segments import Entrance
from .._paths.trace import Trace
from . import fields, native, rules
from .causes import Cause, cause_of
from .fields import ARP, ICMP, ICMPV6, IPV4, IPV6, TCP, UDP, Unreadable
from .firewalls import Filter, Firewalls
from .packet_sets import ETHERTYPE, OWN_IP, OWN_MAC, PEER_IP, PEER_MAC, PORT, PROTOCOL, SOURCE_PORT, Values, box

_SAMPLES = 4  # Of each difference.
_UNCONFIRMED = "the switch's trace of a packet does not agree with what its flows seem to say"


class Sample(NamedTuple):
    direction: str
    state: str
    packet: Values


class Drift(NamedTuple):
    row: Row
    port: PortIntent
    is_too_open: bool
    claims: Sequence[str]  # Each names a packet, so that a later comparison can try it again.
    causes: Sequence[Cause] = ()  # Empty while it may be a change that is on its way.
    shown_by: str = ""  # A packet, in words.
    trace: Optional[Packet] = None


class Comparison(NamedTuple):
    drifts: Sequence[Drift] = ()
    gaps: Sequence[str] = ()
    departures: Sequence[str] = ()


def _usual_values(port: PortIntent, start: Values) -> Sequence[int]:
    """What makes a packet that a person would pick."""
    version = 6 if start and start[ETHERTYPE] == IPV6 else 4
    is_icmp = start[PROTOCOL:] and start[PROTOCOL] in (ICMP, ICMPV6)
    return {
        ETHERTYPE: [IPV4, IPV6, ARP],
        OWN_MAC: [fields.mac_number(port.mac)],
        OWN_IP: [fields.addresses(ip)[0] for ip in port.ips if fields.version_of(ip) == version],
        PROTOCOL: [TCP, UDP, ICMP if version == 4 else ICMPV6],
        PORT: [8 if version == 4 else 128] if is_icmp else [22, 80, 443],
        SOURCE_PORT: [0 if is_icmp else 49152],
        PEER_IP: [fields.addresses(packets.STRANGER[version])[0]],
        PEER_MAC: [fields.mac_number(packets.STRANGERS_MAC)],
    }[len(start)]


def traced_packet(endpoint: Endpoint, sample: Sample) -> Packet:
    (source, target), row = fields.macs_of(sample.packet, sample.direction), endpoint.row
    rest, states = fields.for_trace(sample.packet, sample.direction), (sample.state,) * len(endpoint.replying)
    if sample.direction == EGRESS:
        return packets.sent_by(endpoint, source, target, rest, states)
    entrance = next(iter(endpoint.segment.entrances), Entrance(row.bridge, f"in_port=LOCAL,dl_vlan={row.tag}", ""))
    return packets.entering(entrance, source, target, rest, states)


def lets_through(trace: Trace, row: Row, direction: str, is_off: bool) -> Optional[bool]:
    """None if the packet did not get as far as the port's firewall."""
    flows = [hop.flow for hop in trace.on(row.bridge) if hop.flow.table in native.TABLES[direction]]
    if not flows:
        return True if is_off and (trace.outputs or trace.tunnelled or "NORMAL" in trace.text) else None
    return native.outcome(flows[-1].actions, direction, str(row.ofport)) == native.ACCEPT


class _Comparer:
    def __init__(self, firewalls: Firewalls, proof: Proof, tracer: Optional[Tracer]) -> None:
        self._firewalls, self._sets, self._proof, self._tracer = firewalls, firewalls.sets, proof, tracer
        self._hurt = proof.hurt
        self._suspected: Dict[Tuple[str, bool], List[Sample]] = defaultdict(list)
        for kind, *words in (claim.split() for claim in firewalls.intent.suspected or ()):
            if kind in ("open", "closed"):
                packet = tuple(int(each, 16) for each in words[3:])
                self._suspected[words[0], kind == "open"].append(Sample(words[1], words[2], packet))

    def _differences(self, port: PortIntent, own: Filter, is_too_open: bool) -> Dict[Tuple[str, str], int]:
        sets, found = self._sets, {}
        for (direction, state), admitted in own.admitted.items():
            least, most = self._firewalls.rules.allowed(port, direction, own.driver)
            wrong = sets.minus(admitted, most) if is_too_open else sets.minus(least, admitted)
            wrong = sets.common(wrong, self._firewalls.compared[(direction, own.driver) == (EGRESS, rules.NATIVE)])
            if wrong and sets.minus(wrong, self._with_itself(port)):
                found[direction, state] = wrong
        return found

    def _with_itself(self, port: PortIntent) -> int:
        """Such packets do not occur, and without ipsets a port is left out of its own remote groups."""
        return self._sets.of(box({PEER_IP: map(fields.addresses, port.ips)}))

    def _samples(self, port: PortIntent, differences: Dict[Tuple[str, str], int]) -> Iterator[Sample]:
        for (direction, state), own in sorted(differences.items(), key=lambda each: each[0], reverse=True):
            if state == native.NEW or own != differences.get((direction, native.NEW)):
                found = self._sets.samples(
                    self._sets.minus(own, self._with_itself(port)), lambda start: _usual_values(port, start)
                )
                yield from (Sample(direction, state, each) for each in itertools.islice(found, _SAMPLES))

    def _confirmed(
        self, row: Row, own: Filter, is_too_open: bool, samples: Sequence[Sample]
    ) -> Iterator[Tuple[Sample, Optional[Packet]]]:
        endpoint = self._proof.ports.get(row.name)
        if self._tracer is None or endpoint is None or own.driver != rules.NATIVE:
            yield from ((each, None) for each in samples)
            return
        traced = [traced_packet(endpoint, each) for each in samples]
        for sample, packet, text in zip(samples, traced, list(self._tracer.traces(traced))):
            if text and lets_through(Trace(text, row.bridge), row, sample.direction, own.is_off) is is_too_open:
                yield sample, packet

    def drifts(self, row: Row, port: PortIntent, own: Filter) -> Iterator[Drift]:
        # A port that fails its traces has a finding of its own, which says more than that it is closed.
        for is_too_open in (True,) if row.name in self._hurt else (True, False):
            differences = self._differences(port, own, is_too_open)
            if not differences:
                continue
            samples = standing = list(self._samples(port, differences))
            if self._firewalls.intent.suspected is not None:
                earlier = self._suspected[port.id, is_too_open]
                standing = [each for each in earlier if self._sets.has(differences.get(each[:2], 0), each.packet)]
            head = f"{'open' if is_too_open else 'closed'} {port.id}"
            claims = [" ".join([head, *each[:2], *map("{:x}".format, each.packet)]) for each in standing or samples]
            drift = Drift(row, port, is_too_open, claims)
            confirmed = list(self._confirmed(row, own, is_too_open, standing))
            if standing and not confirmed:
                raise Unreadable(_UNCONFIRMED)
            if confirmed:
                causes = [
                    cause_of(
                        self._firewalls, port, own, each.direction, each.packet, differences[each[:2]], is_too_open
                    )
                    for each, _traced in confirmed
                ]
                first, traced = confirmed[0]
                later = "" if first.state == native.NEW else ", in a connection that is established"
                words = fields.in_words(first.packet, first.direction) + later
                drift = drift._replace(
                    causes=list({each.subject or each.text: each for each in reversed(causes)}.values())[::-1],
                    shown_by=words,
                    trace=traced,
                )
            yield drift


def compare(
    firewalls: Firewalls, ports: Iterable[Tuple[Row, PortIntent]], proof: Proof, tracer: Optional[Tracer]
) -> Comparison:
    comparer, unfiltered = _Comparer(firewalls, proof, tracer), []
    drifts: List[Drift] = []
    unread: Dict[str, List[str]] = defaultdict(list)
    departures: List[str] = []
    groups: Set[str] = set()
    for row, port in ports:
        try:
            own = firewalls.of(row, port)
            if own is None:
                unfiltered += [row.name] if port.has_port_security else []
                continue
            drifts.extend(comparer.drifts(row, port, own))
            if own.driver == rules.NATIVE:
                groups.update(port.groups)
        except Unreadable as cause:
            unread[str(cause)].append(row.name)
    for name in sorted(groups & firewalls.intent.groups.keys()):
        departures += rules.departures(firewalls.intent.groups[name])
    if unfiltered:
        departures.append(
            f"Neutron gives {listed(unfiltered)} port security, but this agent's settings do not filter such ports."
        )
    if firewalls.ignores_ipv6:
        departures.append(
            "IPv6 is turned off on this host, so the hybrid firewall does not filter its VMs' IPv6 packets. To have "
            "them filtered, set net.ipv6.conf.default.disable_ipv6 to 0 and restart the agent."
        )
    gaps = [f"Not checked: the firewall of {listed(names)}, because {cause}." for cause, names in unread.items()]
    return Comparison(drifts, gaps, departures)
