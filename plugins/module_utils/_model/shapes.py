"""Every flow that Neutron writes for one port, with the guards that catch that port coming back."""

import functools
import re
from typing import Dict, FrozenSet, Iterable, List, NamedTuple, Optional, Pattern, Sequence, Set, Tuple

from . import guard_signs
from . import tables as t
from .flow import Flow
from .guard_signs import Guard

# How a flow names its port.
IN_PORT, REG5, SETS_REG5, OUTPUT, MAC_ONLY = "in_port", "reg5", "sets_reg5", "output", "mac_only"
# What a flow is for, where a verdict depends on it.
ENTRY, DROP, STEERS, ROUTER_ARP, LEARNED = "entry", "drop", "steers", "router_arp", "learned"
UNTAGGED = 0

_ONWARD = r"goto_table:|resubmit"
_ANY = r""
_RULES, _FW_RULES = range(70, 78), range(70, 1 << 16)  # Priorities.


class Filter(NamedTuple):
    """The tables of a feature that filters in flows."""

    first_table: int
    steering: Sequence[Tuple[int, int]]  # Of each, a filtered port has a flow for each of its MACs.
    rules: Sequence[Tuple[int, Sequence[int]]]  # The tables and priorities whose flows differ from port to port.


FILTERS = {
    "firewall": Filter(
        t.BASE_EGRESS,
        steering=[(t.TRANSIENT, 90), (t.ACCEPT_OR_INGRESS, 100)],
        rules=[(t.BASE_EGRESS, [95, 65]), (t.RULES_EGRESS, _RULES), (t.RULES_INGRESS, _RULES)],
    ),
    "FWaaS": Filter(
        t.FW_BASE_EGRESS,
        steering=[(t.TRANSIENT, 95)],
        rules=[(t.FW_BASE_EGRESS, [95, 65]), (t.FW_RULES_EGRESS, _FW_RULES), (t.FW_RULES_INGRESS, _FW_RULES)],
    ),
}


class Shape(NamedTuple):
    feature: str
    tables: Iterable[int]
    priorities: Optional[Iterable[int]]
    names_port_by: str
    guards: Sequence[Guard]  # A flow with none is never removed.
    # Match fields, sorted and joined by spaces, must fit this pattern. "vlan" is dl_vlan or vlan_tci.
    match: str = ".*"
    actions: str = _ANY
    role: str = ""


_SPOOFING = (guard_signs.ANTI_SPOOFING_NUMBER,)
_FIREWALL = (guard_signs.FIREWALL_NUMBER,)
# Without port security, FWaaS writes the firewall's entry.
_FWAAS = (guard_signs.FWAAS_NUMBER, guard_signs.FIREWALL_NUMBER)
# These features write no first flow of their own, so they rely on whichever the host's firewall writes.
_NUMBER = (guard_signs.FIREWALL_NUMBER, guard_signs.ANTI_SPOOFING_NUMBER, guard_signs.DIRECT_EGRESS_NUMBER)
_MAC = (guard_signs.FIREWALL_MAC, guard_signs.ANTI_SPOOFING_MAC, guard_signs.DIRECT_EGRESS_MAC)
_DVR_TO_SRC = [t.DVR_TO_SRC_MAC, t.DVR_TO_SRC_MAC_PHYSICAL]
_DVR_ARP = [t.ARP_DVR_MAC_TO_DST_MAC, t.ARP_DVR_MAC_TO_DST_MAC_PHYSICAL]
_RATE_LIMITS = [t.PACKET_RATE_LIMIT, t.BANDWIDTH_RATE_LIMIT]
_DHCP = [t.DHCP_IPV4, t.DHCP_IPV6]
_FWAAS_TABLES = [t.FW_BASE_EGRESS, t.FW_RULES_EGRESS, t.FW_ACCEPT_OR_INGRESS, t.FW_BASE_INGRESS, t.FW_RULES_INGRESS]

SHAPES = (
    Shape("anti-spoofing", [t.LOCAL_SWITCHING], [10], IN_PORT, _SPOOFING,
          "arp in_port|icmp6 icmp_type in_port", _ONWARD),
    Shape("anti-spoofing", [t.LOCAL_SWITCHING], [9], IN_PORT, _SPOOFING, "in_port", _ONWARD, ENTRY),
    Shape("anti-spoofing", [t.ARP_SPOOF], [2], IN_PORT, _SPOOFING,
          "arp arp_spa in_port|icmp6 icmp_type in_port nd_target"),
    Shape("anti-spoofing", [t.MAC_SPOOF], [2], IN_PORT, _SPOOFING, "dl_src in_port", _ONWARD),
    Shape("dead port", [t.LOCAL_SWITCHING], [2], IN_PORT, _NUMBER, "in_port", "^drop$", DROP),
    Shape("direct egress", [t.TRANSIENT], [9], IN_PORT, _NUMBER, "dl_src in_port", _ONWARD),
    Shape("direct egress", [t.LOCAL_MAC_DIRECT, t.ACCEPTED_EGRESS_TRAFFIC_NORMAL], [12], OUTPUT, _NUMBER,
          "dl_dst (reg6|vlan)", _ANY, STEERS),
    Shape("direct egress", [t.TRANSIENT_EGRESS], [10], IN_PORT, _NUMBER, "dl_dst dl_src in_port", "output:"),
    Shape("direct egress", [t.ACCEPTED_EGRESS_TRAFFIC_NORMAL], [10], MAC_ONLY, [guard_signs.DIRECT_EGRESS_MAC],
          "dl_dst dl_src reg6", "output:"),
    Shape("firewall", [t.TRANSIENT], [100], IN_PORT, _FIREWALL, "in_port", _ONWARD, ENTRY),
    Shape("firewall", [t.TRANSIENT], [90], SETS_REG5, [guard_signs.FIREWALL_MAC], "dl_dst vlan", _ONWARD, STEERS),
    Shape("firewall", [t.ACCEPT_OR_INGRESS], [100], SETS_REG5, [guard_signs.FIREWALL_MAC],
          "dl_dst reg6", _ONWARD, STEERS),
    Shape("firewall", [t.BASE_EGRESS], [95, 80, 70, 65, 10], REG5, _FIREWALL),
    Shape("firewall", [t.RULES_EGRESS, t.RULES_INGRESS], [*_RULES, 50, 40], REG5, _FIREWALL),
    Shape("firewall", [t.ACCEPT_OR_INGRESS], [90, 80], REG5, _FIREWALL),
    Shape("firewall", [t.BASE_INGRESS], [100, 95, 90, 80], REG5, _FIREWALL),
    Shape("logging", [t.ACCEPTED_EGRESS_TRAFFIC, t.ACCEPTED_INGRESS_TRAFFIC], _RULES, REG5, _FIREWALL),
    Shape("logging", [t.DROPPED_TRAFFIC], [53], REG5, _FIREWALL),
    Shape("DVR", _DVR_TO_SRC, [20, 4], MAC_ONLY, [guard_signs.DVR_MAC], "dl_dst vlan", "eth_src|mod_dl_src"),
    Shape("DVR", [t.TRANSIENT], [20, 4], OUTPUT, _NUMBER, "dl_dst vlan", _ANY, STEERS),
    Shape("DVR", _DVR_ARP, [5], OUTPUT, _NUMBER, "dl_dst vlan", "eth_dst|mod_dl_dst", ROUTER_ARP),
    Shape("DSCP", [t.LOCAL_SWITCHING], [65535], IN_PORT, _NUMBER, "in_port (ip |ipv6 )?reg2", _ONWARD),
    Shape("minimum bandwidth", [t.LOCAL_SWITCHING], [200], IN_PORT, _NUMBER, "in_port reg4", _ONWARD),
    Shape("meter", _RATE_LIMITS, [100], IN_PORT, _NUMBER, "dl_src in_port", _ONWARD),
    Shape("meter", _RATE_LIMITS, [100], MAC_ONLY, _MAC, "dl_dst vlan", _ONWARD),
    Shape("local_ip", [t.LOCAL_SWITCHING], [8], IN_PORT, _NUMBER, "in_port", _ONWARD),
    Shape("local_ip", [t.LOCAL_EGRESS], [10], IN_PORT, _NUMBER, "in_port", _ONWARD),
    Shape("local_ip", [t.LOCAL_IP, t.ACCEPTED_EGRESS_TRAFFIC_NORMAL], [20], OUTPUT, _NUMBER,
          ".*dl_dst dl_src .*nw_dst nw_src.*", _ANY, LEARNED),
    Shape("distributed DHCP", _DHCP, [100], IN_PORT, _NUMBER, "dl_src in_port tp_dst tp_src udp6?", "CONTROLLER"),
    Shape("metadata_path", [t.LOCAL_SWITCHING], [200], IN_PORT, _NUMBER,
          "in_port (ip nw_dst|nw_dst tcp|nw_dst tcp tp_dst)", "output:"),
    Shape("metadata_path", [t.LOCAL_SWITCHING], [200], OUTPUT, _NUMBER, "dl_dst in_port (ip nw_src |ip )?vlan"),
    Shape("metadata_path", [t.TRANSIENT], [200], IN_PORT, _NUMBER, "arp (arp_op )?arp_tpa in_port", "IN_PORT"),
    Shape("FWaaS", [t.TRANSIENT], [105], IN_PORT, _FWAAS, "in_port", _ONWARD, ENTRY),
    Shape("FWaaS", [t.TRANSIENT], [95], SETS_REG5, [guard_signs.FWAAS_MAC], "dl_dst vlan", _ONWARD, STEERS),
    Shape("FWaaS", [t.FW_ACCEPT_OR_INGRESS], [100], SETS_REG5, [guard_signs.FWAAS_MAC],
          "dl_dst( reg6)?", _ONWARD, STEERS),
    Shape("FWaaS", [t.ACCEPT_OR_INGRESS], [105], SETS_REG5, [guard_signs.FWAAS_MAC], "dl_dst reg6", _ONWARD, STEERS),
    Shape("FWaaS", _FWAAS_TABLES, None, REG5, _FWAAS),
    Shape("TaaS", [t.LOCAL_SWITCHING], [20], IN_PORT, _NUMBER, "in_port", "^NORMAL,.*output:"),
    Shape("TaaS", [t.LOCAL_SWITCHING], [20], OUTPUT, _NUMBER,
          "dl_dst( vlan)?", "^(strip_vlan,|pop_vlan,)?output:.*output:"),
    Shape("TaaS", [t.LOCAL_SWITCHING], [20], MAC_ONLY, _MAC, "dl_dst( vlan)?", "^NORMAL,.*output:"),
    Shape("TaaS", [t.LOCAL_SWITCHING], [25], OUTPUT, _NUMBER, "in_port vlan"),
)  # fmt: skip


class PortFlow(NamedTuple):
    """A flow of a known shape, with the port, MAC and VLANs that it names."""

    flow: Flow
    shape: Shape
    ofport: Optional[int]
    mac: str = ""
    vlans: FrozenSet[int] = frozenset()

    @property
    def keyed_by_mac(self) -> bool:
        """Its match does not name the port, so the same MAC plugged again would take this flow over."""
        return self.shape.names_port_by not in (IN_PORT, REG5)

    @property
    def leads_to_filter(self) -> bool:
        """For a firewall's entry flow: the port has port security."""
        return f"resubmit(,{FILTERS[self.shape.feature].first_table})" in self.flow.actions


_PLACED = [((table, each), shape) for shape in SHAPES for table in shape.tables for each in shape.priorities or [-1]]
_BY_REG5 = {place: shape for place, shape in _PLACED if shape.names_port_by == REG5}
_PLACES = {place for place, shape in _PLACED if shape.names_port_by != REG5}
_IN_OR_OUT = re.compile(r"(?:in_port=|output:)([^, ]+)")
# The stand-ins of `sos clean` start with 53:4f:53, which has the multicast bit.
UNICAST_MAC = re.compile(r"(?:[0-9a-f][02468ace]|53(?=:4f:53))(?::[0-9a-f]{2}){5}")
_SETS_REG5 = re.compile(r":0x([0-9a-f]+)->(?:reg5\b|NXM_NX_REG5\[\])")
_SETS_REG6 = re.compile(r":0x([0-9a-f]+)->(?:reg6\b|NXM_NX_REG6\[\])")
_SETS_MAC = re.compile(r"(?:set_field:|mod_dl_(?:src|dst):)([0-9a-f:]{17})")


def _register(pattern: Pattern[str], flow: Flow) -> Optional[int]:
    found = pattern.search(flow.actions)
    return int(found.group(1), 16) if found else None


def _vlans(flow: Flow, fields: Dict[str, str]) -> FrozenSet[int]:
    vlans = {int(fields[name], 0) for name in ("dl_vlan", "reg6") if name in fields}
    if "vlan_tci" in fields:
        vlans.add(int(fields["vlan_tci"].split("/")[0], 0) & 0xFFF)
    local = _register(_SETS_REG6, flow)
    return frozenset(vlans if local is None else vlans | {local})


def _place(flow: Flow, fields: Dict[str, str], shape: Shape) -> Optional[PortFlow]:
    ofport = None
    if shape.names_port_by == IN_PORT:
        ofport = flow.in_port
    elif shape.names_port_by == SETS_REG5:
        ofport = _register(_SETS_REG5, flow)
    elif shape.names_port_by == OUTPUT:
        ofport = next(iter(flow.outputs), None)
    addresses = (fields.get("dl_dst", ""), fields.get("dl_src", ""))
    mac = "" if shape.role == ROUTER_ARP else next(filter(UNICAST_MAC.fullmatch, addresses), "")
    if ofport is None and shape.names_port_by != MAC_ONLY:
        return None
    if not mac and (shape.names_port_by == MAC_ONLY or shape.role == STEERS):
        return None
    if shape.role == LEARNED:  # It matches only four bits of the VLAN.
        return PortFlow(flow, shape, ofport, mac)
    try:
        return PortFlow(flow, shape, ofport, mac, _vlans(flow, fields))
    except ValueError:  # A masked register is not one VLAN.
        return None


@functools.lru_cache(maxsize=1024)
def _shapes_matching(place: Tuple[int, int], fields: Tuple[str, ...]) -> List[Shape]:
    names = " ".join(sorted("vlan" if name in ("dl_vlan", "vlan_tci") else name for name in fields))
    candidates = (shape for at, shape in _PLACED if at == place and shape.names_port_by != REG5)
    return [shape for shape in candidates if re.fullmatch(shape.match, names)]


@functools.lru_cache(maxsize=1 << 16)  # A later look meets nearly the same flows.
def _recognised(table: int, priority: int, match: str, actions: str) -> Optional[PortFlow]:
    flow = Flow(table, priority, match, actions)
    fields = flow.fields
    fitting = (shape for shape in _shapes_matching(flow[:2], tuple(fields)) if re.search(shape.actions, actions))
    return next((_place(flow, fields, shape) for shape in fitting), None)


def recognise(flow: Flow) -> Optional[PortFlow]:
    """The shape of a flow that does not match on reg5."""
    known = _recognised(*flow[:4]) if flow[:2] in _PLACES else None
    return known and PortFlow(flow, *known[1:])


def recognise_reg5(flow: Flow, ofport: int) -> Optional[PortFlow]:
    """The shape of a flow that matches reg5. Neutron's name no second port."""
    shape = _BY_REG5.get((flow.table, flow.priority)) or _BY_REG5.get((flow.table, -1))
    if shape is None:
        return None
    names_ports = "in_port=" in flow.match or "output:" in flow.actions
    if names_ports and set(_IN_OR_OUT.findall(f"{flow.match} {flow.actions}")) - {str(ofport)}:
        return None
    return PortFlow(flow, shape, ofport)


def gateway_macs(flow: Flow) -> List[str]:
    """DVR's tables write a gateway's MAC into packets, and from Wallaby the first table has a flow for it."""
    if flow.table in (*_DVR_TO_SRC, *_DVR_ARP):
        return _SETS_MAC.findall(flow.actions)
    return UNICAST_MAC.findall(flow.match) if flow[:2] == (t.LOCAL_SWITCHING, 99) else []


def named_ofports(flow: Flow) -> Set[int]:
    """The ports that a flow of unknown shape mentions."""
    numbers = {int(word) for word in _IN_OR_OUT.findall(f"{flow.match} {flow.actions}") if word.isdigit()}
    return numbers.union(int(digits, 16) for digits in _SETS_REG5.findall(flow.actions))
