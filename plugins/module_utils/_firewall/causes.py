"""Says what a packet on which the firewall and Neutron disagree comes down to: a rule, a member or an address pair."""

from typing import NamedTuple

from .._base.text import listed
from .._model.intent import EGRESS, Group, PortIntent, Rule
from . import fields
from .firewalls import Filter, Firewalls
from .packet_sets import ETHERTYPE, OWN_IP, OWN_MAC, PEER_IP, PORT, Values


class Cause(NamedTuple):
    text: str
    is_the_ports: bool = False  # It lies in the port's own flows or record, which wiring it again can mend.
    subject: str = ""  # A member's address, which is told of once however many rules it concerns.


def rule_name(group: Group, rule: Rule) -> str:
    return f"rule {rule.id} of the security group {group.name}"


def _of_own_address(firewalls: Firewalls, port: PortIntent, own: Filter, packet: Values, is_too_open: bool) -> bool:
    sets, rules = firewalls.sets, firewalls.rules
    if packet[ETHERTYPE] == fields.ARP:
        return True
    if is_too_open:
        return not sets.has(rules.sources(port, own.driver).most, packet)
    # No packet at all gets out from that address.
    address = sets.of(tuple((field, ((packet[field], packet[field]),)) for field in (ETHERTYPE, OWN_MAC, OWN_IP)))
    admitted = (sets.common(each, firewalls.compared[False]) for key, each in own.admitted.items() if key[0] == EGRESS)
    is_pair = fields.ip_text(packet, packet[OWN_IP]) not in port.ips[:1]
    return is_pair and not any(sets.common(each, address) for each in admitted)


def cause_of(
    firewalls: Firewalls, port: PortIntent, own: Filter, direction: str, packet: Values, wrong: int, is_too_open: bool
) -> Cause:
    """`wrong` is the set of packets that this one stands for."""
    if own.is_off:
        return Cause("Neutron gives it port security, but the agent does not filter it.", True)
    if not port.has_port_security:
        return Cause("Neutron has its port security off, but the agent still filters it.", True)
    around = firewalls.sets.around(wrong, packet) or []
    if direction == EGRESS and _of_own_address(firewalls, port, own, packet, is_too_open):
        address = f"{fields.span(packet, around[OWN_IP])} with the MAC {fields.mac_text(packet[OWN_MAC])}"
        if is_too_open:
            return Cause(f"It can send from {address}, which is none of its addresses or address pairs.", True)
        return Cause(f"It cannot send from {address}, which is one of its addresses or address pairs.", True)
    peers, way = fields.span(packet, around[PEER_IP]), "out to" if direction == EGRESS else "in from"
    what, remotes = f"{fields.service(packet, around[PORT])} {way} {peers}", firewalls.intent.remotes
    allowing = firewalls.rules.allowing(port, direction, packet)
    if not is_too_open and allowing:
        group, rule = allowing
        member = f" for members of {remotes[rule.remote].name}" if rule.remote else ""
        return Cause(
            f"It does not let {what}, which {rule_name(group, rule)} allows{member}.",
            not rule.remote,
            peers if member else "",
        )
    near = listed(
        remotes[rule.remote].name
        for _group, rule in firewalls.rules.for_service(port, direction, packet)
        if rule.remote
    )
    if near and peers != "any address":
        text = f"It lets {what}. Its rules allow that only for members of {near}, and this address is none."
        return Cause(text, subject=peers)
    return Cause(f"It lets {what}, which no rule of its security groups allows.")
