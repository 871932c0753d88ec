"""What Neutron's rules say of one packet at one port, and whether the port's firewall agrees."""

from typing import NamedTuple, Optional

from .._base.text import listed
from .._findings import cures
from .._findings.look import Look
from .._firewall import fields, native
from .._firewall.causes import rule_name
from .._firewall.fields import Unreadable
from .._firewall.packet_sets import Values
from .._model.intent import EGRESS
from .._model.snapshot import Row
from .._paths.packets import STRANGERS_MAC
from .._results.why import BROKEN, FILTERED, FINE, NOT_CHECKED, SECURITY_GROUP, PathStep

SOURCE_PORT = 49152
_LIST_RULES = cures.cloud("openstack security group rule list --long {group}")


class Probe(NamedTuple):
    """A connection's first packet."""

    source: str
    target: str
    protocol: str = "icmp"
    port: int = 0

    @property
    def version(self) -> int:
        return fields.version_of(self.source)

    def at(self, mac: str, direction: str) -> Values:
        own, peer = (fields.addresses(ip)[0] for ip in fields.source_and_target(direction, self.source, self.target))
        if self.protocol == "icmp":
            service = (fields.ICMP, 8, 0) if self.version == 4 else (fields.ICMPV6, 128, 0)
        else:
            service = (fields.protocol_number(self.protocol), self.port, SOURCE_PORT)
        macs = [fields.mac_number(each) for each in (mac, STRANGERS_MAC)]
        return (fields.ETHERTYPES[self.version], macs[0], own, *service, peer, macs[1])

    @property
    def for_trace(self) -> str:
        return fields.for_trace(self.at(STRANGERS_MAC, EGRESS), EGRESS)


def step(look: Look, row: Row, direction: str, probe: Probe, what: str) -> Optional[PathStep]:
    """None unless Neutron has told of this port."""
    firewalls, port = look.firewalls, look.intended_ports.get(row.port_id)
    if firewalls is None or port is None or port.is_trusted:
        return None
    packet, way = probe.at(row.mac, direction), f"{'out of' if direction == EGRESS else 'into'} {row.name}"
    try:
        own = firewalls.of(row, port)
        if own is None:
            return PathStep(SECURITY_GROUP, FINE, f"{what} is let {way}, which this agent does not filter")
        least, most = (
            firewalls.sets.has(each, packet) for each in firewalls.rules.allowed(port, direction, own.driver)
        )
        allowing = firewalls.rules.allowing(port, direction, packet) if port.has_port_security else None
    except Unreadable as cause:
        return PathStep(SECURITY_GROUP, NOT_CHECKED, str(cause))
    is_admitted = firewalls.sets.has(own.admitted[direction, native.NEW], packet)
    basis = rule_name(*allowing) if allowing else "its port security, which is off"
    groups = listed(firewalls.intent.groups[each].name for each in port.groups if each in firewalls.intent.groups)
    none = f"No {direction} rule of its security groups ({groups or 'it has none'}) allows it."
    if is_admitted and most:
        return PathStep(SECURITY_GROUP, FINE, f"{what} is let {way} by {basis}")
    if is_admitted or least:
        switch = f"{'lets' if is_admitted else 'does not let'} {what} {way}"
        rule = none if is_admitted else f"It is allowed by {basis}."
        text = f"Neutron and the switch disagree. The switch {switch}. {rule}"
        return PathStep(SECURITY_GROUP, BROKEN, text, cures.RESYNC_WITH_NEUTRON)
    if allowing and not most:
        none = f"{probe.source} is none of the port's addresses or address pairs."
    cure = _LIST_RULES.filled(group=port.groups[0]) if port.groups else None
    return PathStep(SECURITY_GROUP, FILTERED, f"{what} is not let {way}. {none}", cure)
