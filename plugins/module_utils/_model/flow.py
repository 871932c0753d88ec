"""Reads flows as ovs-ofctl prints them, in any OpenFlow version, with or without statistics."""

import re
from collections import defaultdict
from itertools import filterfalse
from typing import Callable, Dict, Iterable, List, NamedTuple, Optional, Set, Tuple

from .tables import BASE_EGRESS, CANARY, LOCAL_SWITCHING, TRANSIENT

# The table and priority at which each firewall first matches a port's packets.
ENTRY_FLOWS = ((TRANSIENT, 100), (LOCAL_SWITCHING, 9))
DEFAULT_PRIORITY = 32768

FlowKey = Tuple[int, int, str]

_FLOW = re.compile(
    r" *(?:cookie=(0x[0-9a-f]+|0), )?(?:duration=([0-9]+(?:\.[0-9]+)?)s, )?(?:table=([0-9]+), )?"
    r"(?:n_packets=([0-9]+|\?), n_bytes=(?:[0-9]+|\?), )?"
    r"((?:(?:idle_timeout|hard_timeout|importance)=[0-9]+, "
    r"|(?:send_flow_rem|check_overlap|reset_counts|no_packet_counts|no_byte_counts) )*)"
    r"(?:idle_age=[0-9]+, )?(?:hard_age=[0-9]+, )?"
    r" *(?:priority=([0-9]+),?)?(?:([a-z][\w=,.:/+|()-]*) | )?actions=(\S(?:.*\S)?)\s*$",
    re.ASCII,
)
# The look-behind keeps out xreg5; a masked reg5 does not name one port.
_MATCHES_REG5 = re.compile(r"reg5=(?<![a-z]reg5=)0x([0-9a-f]+)(?:,\S*)? actions=\S")
_FIELD = re.compile(r"([^,=]+)=?([^,]*)")
_SOURCE_MAC = re.compile(r"dl_src=([0-9a-f:]{17})[, ]")
_DURATION = re.compile(r"duration=([0-9]+(?:\.[0-9]+)?)s")
_ZONE = re.compile(r"ct_zone=([0-9]+)")
_TAGGED = re.compile(r"dl_vlan=|vlan_tci=0x[13579bdf]...(?:$|[,/])")
_PUSHES_VLAN = re.compile(r"push_vlan:0x8100,set_field:([0-9]+)->vlan_vid")
_SETS_VLAN = re.compile(r"set_field:([0-9]+)->vlan_vid|mod_vlan_vid:([0-9]+)")
_JUMP = re.compile(r"(?:goto_table:|resubmit\(,)([0-9]+)")
_OUTPUT = re.compile(r"output:([0-9]+)\b")
_SETS_DSCP = re.compile(r"set_field:([0-9]+)->ip_dscp")
_REPLY_HEADER = re.compile(r"\s*(?:(?:OFPST|NXST)_FLOW reply.*\s*)?$")
# Before Open vSwitch 2.17, IP protocol 2 is printed as a word that its own parser rejects.
_IGMP = re.compile(r"(?<![^,])igmp(?![^,])")


class Flow(NamedTuple):
    table: int
    priority: int
    match: str
    actions: str
    cookie: int = 0
    options: str = ""
    packets: int = 0
    age: float = 0.0

    @property
    def key(self) -> FlowKey:
        """What the switch tells flows apart by."""
        return (self.table, self.priority, self.match)

    @property
    def fields(self) -> Dict[str, str]:
        return dict(_FIELD.findall(self.match))

    @property
    def in_port(self) -> Optional[int]:
        value = self.fields.get("in_port", "") if "in_port=" in self.match else ""
        return int(value) if value.isdigit() else None

    @property
    def vlan(self) -> Optional[int]:
        """The one that it matches."""
        fields = self.fields
        value = fields.get("dl_vlan") or fields.get("vlan_tci", "").partition("/")[0]
        return int(value, 0) & 0xFFF if re.fullmatch("0x[0-9a-f]+|[1-9][0-9]*", value) else None

    @property
    def new_vlan(self) -> Optional[int]:
        found = _SETS_VLAN.search(self.actions)
        return int(found.group(1) or found.group(2)) & 0xFFF if found else None

    @property
    def outputs(self) -> List[int]:
        return [int(number) for number in _OUTPUT.findall(self.actions)]

    @property
    def is_learned(self) -> bool:
        return "hard_timeout" in self.options

    @property
    def selector(self) -> str:
        return f"table={self.table},priority={self.priority},{self.match}".rstrip(",")

    @property
    def text(self) -> str:
        """The flow as add-flows takes it and `parse_flow` reads it."""
        match = f",{self.match}" if self.match else ""
        head = f"cookie={self.cookie:#x}, table={self.table}, {self.options}priority={self.priority}"
        return f"{head}{match} actions={self.actions}"

    @property
    def needs_openflow10(self) -> bool:
        """OpenFlow 1.3 rejects an action on a header that the match does not ask for, as in TaaS and Stein's DSCP."""
        if "->ip_dscp" in self.actions or "mod_nw_tos" in self.actions:
            return not {"ip", "ipv6"} & set(self.fields)
        pops_first = re.search("pop_vlan|strip_vlan", self.actions.partition("push_vlan")[0])
        return bool(pops_first) and not _TAGGED.search(self.match)

    @property
    def text_for_openflow10(self) -> str:
        text = _SETS_DSCP.sub(lambda found: f"mod_nw_tos:{int(found.group(1)) << 2}", self.text)
        text = _PUSHES_VLAN.sub(lambda found: f"mod_vlan_vid:{int(found.group(1)) & 0xFFF}", text)
        return text.replace("reset_counts ", "")


def parse_flow(line: str) -> Optional[Flow]:
    found = _FLOW.match(line)
    if not found:
        return None
    cookie, age, table, packets, options, priority, match, actions = found.groups("")
    if "igmp" in match:
        match = _IGMP.sub("ip,nw_proto=2", match)
    return Flow(
        int(table or 0),
        int(priority or DEFAULT_PRIORITY),
        match,
        actions,
        int(cookie or "0", 16),
        options,
        int(packets) if packets.isdigit() else 0,
        float(age or 0),
    )


def parse_flows(lines: Iterable[str]) -> List[Flow]:
    return [flow for flow in map(parse_flow, lines) if flow]


def jumps(flows: Iterable[Flow]) -> Set[int]:
    """The tables to which these flows send packets."""
    return set(map(int, _JUMP.findall(" ".join({flow.actions for flow in flows}))))


class FlowDump:
    """A bridge's flows. Nearly all match reg5, a port's number; those are parsed only if someone asks."""

    def __init__(self, lines: Iterable[str] = (), on_arrival: Callable[[Flow], object] = id) -> None:
        """`on_arrival` gets each of the `others` while the rest of the dump is still on its way."""
        self.lines_by_reg5: Dict[int, List[str]] = {}
        self.senders: Dict[str, Set[int]] = defaultdict(set)  # MAC -> reg5 values that may send from it
        self.others: List[Flow] = []
        self.unreadable: List[str] = []
        self.shared_lines: List[str] = []  # A remote group's addresses, which serve every port of a network.
        self._parsed: Dict[int, Tuple[List[Flow], List[str]]] = {}
        self._sort(lines, on_arrival)

    def _sort(self, lines: Iterable[str], on_arrival: Callable[[Flow], object]) -> None:
        by_hex: Dict[str, List[str]] = defaultdict(list)
        find_reg5 = _MATCHES_REG5.search
        for line in lines:
            reg5 = find_reg5(line)
            if reg5:
                digits = reg5.group(1)
                by_hex[digits].append(line)
                source = "dl_src=" in line and _SOURCE_MAC.search(line)
                if source:
                    self.senders[source.group(1)].add(int(digits, 16))
            elif " actions=conjunction(" in line and "in_port=" not in line:
                self.shared_lines.append(line)
            else:
                flow = parse_flow(line)
                if flow:
                    self.others.append(flow)
                    on_arrival(flow)
                elif not _REPLY_HEADER.match(line):
                    self.unreadable.append(line.strip())
        for digits, owned in by_hex.items():
            self.lines_by_reg5.setdefault(int(digits, 16), []).extend(owned)

    def matching_reg5(self, ofport: int) -> Tuple[List[Flow], List[str]]:
        """The flows that match this number, and the lines among them that cannot be read."""
        if ofport not in self._parsed:
            lines = self.lines_by_reg5.get(ofport, [])
            parsed = list(map(parse_flow, lines))
            unreadable = [line.strip() for line, flow in zip(lines, parsed) if flow is None]
            self._parsed[ofport] = ([flow for flow in parsed if flow], unreadable)
        return self._parsed[ofport]

    def matching_reg5_from_any_mac(self, table: int, priority: int) -> List[Flow]:
        mark = f"priority={priority},"
        lines = (line for owned in self.lines_by_reg5.values() for line in owned if mark in line)
        return [flow for flow in parse_flows(filterfalse(_SOURCE_MAC.search, lines)) if flow.table == table]

    def oldest_age(self, ofport: int) -> float:
        """Of the flows that match this number, without parsing them."""
        return max(map(float, _DURATION.findall("".join(self.lines_by_reg5.get(ofport, ())))), default=0.0)

    def zones(self, ofport: int) -> Set[int]:
        """The conntrack zones, which are local VLANs, that the flows of this number match."""
        return set(map(int, _ZONE.findall("".join(self.lines_by_reg5.get(ofport, ())))))

    @property
    def marker(self) -> Optional[int]:
        return marker_cookie(self.others)

    @property
    def has_ovn_flows(self) -> bool:
        """OVN keeps the logical switch in metadata, which the agent never uses."""
        return any("metadata=" in flow.match for flow in self.others)

    @property
    def has_firewall(self) -> bool:
        return any(flow.table == BASE_EGRESS for flow in self.others)

    def __len__(self) -> int:
        return sum(map(len, self.lines_by_reg5.values())) + len(self.others) + len(self.shared_lines)


def marker_cookie(flows: Iterable[Flow]) -> Optional[int]:
    """The cookie of the flow by which the OVS agent marks its bridge."""
    return next((f.cookie for f in flows if f.table == CANARY and f[1:4] == (0, "", "drop")), None)
