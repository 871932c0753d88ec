"""A flow's match as values and masks, to tell whether two can overlap and to step out of another's way."""

import contextlib
import ipaddress
from typing import Container, Dict, Iterator, Optional, Tuple

Bits = Tuple[int, int]
Match = Dict[str, Bits]  # A field that is not understood is left out, and so overlaps everything.

IPV4, IPV6 = 0x0800, 0x86DD
EXACT = -1
_TAGGED, _VLAN_BITS = 0x1000, 0x1FFF
PROTOCOLS = {
    "ip": (IPV4,), "icmp": (IPV4, 1), "tcp": (IPV4, 6), "udp": (IPV4, 17), "sctp": (IPV4, 132),
    "ipv6": (IPV6,), "icmp6": (IPV6, 58), "tcp6": (IPV6, 6), "udp6": (IPV6, 17), "sctp6": (IPV6, 132),
    "arp": (0x0806,), "rarp": (0x8035,), "mpls": (0x8847,), "mplsm": (0x8848,),
}  # fmt: skip
_CT_FLAGS = ("new", "est", "rel", "rpl", "inv", "trk", "snat", "dnat")
# Fields that take any mask.
_MASKABLE = {
    *(f"reg{number}" for number in range(16)),
    *("metadata", "pkt_mark", "tun_id", "ct_mark", "ct_label", "ct_state", "dl_src", "dl_dst"),
}
# For other fields, values that no network uses.
_ODD_VALUES = {
    "dl_type": [(0x88B5, EXACT), (0x88B6, EXACT)],
    "nw_proto": [(253, EXACT), (254, EXACT)],
    "ct_zone": [(0xFFFE, EXACT), (0xFFFD, EXACT)],
    "conj_id": [(0xFFFFFFFE, EXACT)],
    "vlan_tci": [(_TAGGED | 0xFFE, _VLAN_BITS), (0, _VLAN_BITS)],
}
_DESTINATION_OF = {IPV4: "nw_dst", IPV6: "ipv6_dst"}


def vlan(number: int) -> Bits:
    return (_TAGGED | number if 0 < number <= 0xFFF else 0, _VLAN_BITS)


def _integer(text: str) -> int:
    return int(text.replace(":", ""), 16) if ":" in text else int(text, 0)


def _bits(name: str, text: str) -> Bits:
    if name == "ct_state":
        flags = list(enumerate(_CT_FLAGS))
        mask = sum(1 << bit for bit, flag in flags if flag in text) if text[:1] in "+-" else 0xFF
        return sum(1 << bit for bit, flag in flags if flag in text and f"-{flag}" not in text), mask
    if name in _DESTINATION_OF.values():
        network = ipaddress.ip_network(text, strict=False)
        return int(network.network_address), int(network.netmask)
    if name == "in_port" and not text.isdigit():
        return 0xFFFE, EXACT  # LOCAL and the other reserved ports are no VM's.
    value, _slash, given_mask = text.partition("/")
    return _integer(value), _integer(given_mask) if given_mask else EXACT


def parse(fields: Dict[str, str]) -> Match:
    match: Match = {}
    for name, text in fields.items():
        with contextlib.suppress(ValueError):
            if name in PROTOCOLS:
                match.update(zip(("dl_type", "nw_proto"), ((value, EXACT) for value in PROTOCOLS[name])))
            elif name == "dl_vlan":
                match["vlan_tci"] = vlan(int(text, 0))
            else:
                match[name] = _bits(name, text)
    return match


def _differ(ours: Bits, theirs: Bits) -> bool:
    return bool((ours[0] ^ theirs[0]) & ours[1] & theirs[1])


def overlap(ours: Match, theirs: Match) -> bool:
    return not any(_differ(bits, theirs[name]) for name, bits in ours.items() if name in theirs)


def _narrower(ours: Match, name: str, theirs: Bits) -> Iterator[Bits]:
    destination = _DESTINATION_OF.get(ours.get("dl_type", (0, 0))[0])
    if name in _MASKABLE or name == destination:
        value, mask = ours.get(name, (0, 0))
        open_bits = theirs[1] & ~mask
        bit = open_bits & -open_bits
        yield value | bit & ~theirs[0], mask | bit
    elif name not in ours and (name != "nw_proto" or destination):
        yield from _ODD_VALUES.get(name, ())


def avoiding(ours: Match, theirs: Match, fixed: Container[str]) -> Optional[Match]:
    """`ours`, narrowed in a field that is not fixed until it misses `theirs`. None if no field will do."""
    if not overlap(ours, theirs):
        return ours
    for name, bits in theirs.items():
        for narrower in () if name in fixed else _narrower(ours, name, bits):
            if _differ(narrower, bits):
                return {**ours, name: narrower}
    return None


def _show(name: str, number: int) -> str:
    if name in ("dl_src", "dl_dst"):
        return ":".join(f"{byte:02x}" for byte in number.to_bytes(6, "big"))
    if name in _DESTINATION_OF.values():
        return str((ipaddress.IPv4Address if name == "nw_dst" else ipaddress.IPv6Address)(number))
    return str(number) if name == "in_port" else hex(number)


def text(match: Match) -> str:
    return ",".join(
        f"{name}={_show(name, value)}" + ("" if mask == EXACT else f"/{_show(name, mask)}")
        for name, (value, mask) in match.items()
    )
