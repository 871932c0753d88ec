"""The packets that the native firewall's flows admit for a port."""

import re
from collections import defaultdict
from typing import Dict, FrozenSet, Iterable, List, NamedTuple, Optional, Set, Tuple

from .._model import match as matches
from .._model import tables as t
from .._model.flow import DEFAULT_PRIORITY, Flow, FlowDump
from .._model.intent import EGRESS, INGRESS
from . import fields
from .fields import Unreadable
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
    Box,
    PacketSets,
    Range,
    box,
    exactly,
)

# What conntrack says of a connection's first packet, and of its later ones. Replies are the traces' concern.
NEW, ESTABLISHED = "trk,new", "trk,est"
STATES, _UNTRACKED = (NEW, ESTABLISHED), ""
TABLES = {EGRESS: (t.BASE_EGRESS, t.RULES_EGRESS), INGRESS: (t.BASE_INGRESS, t.RULES_INGRESS)}
ACCEPT, DROP, TO_RULES = "accept", "drop", "to the rules"

_OWN = "own"  # Takes the place of a field or a number that names the port, so that ports' flows can be the same.
_LINE = re.compile(r"table=([78][12]),.* (\S*) actions=(.*\S)")
_NETWORK = re.compile(r"reg6=(0x[0-9a-f]+)(?![0-9a-f/])")
_CLAUSE = re.compile(r"conjunction\(([0-9]+),([0-9]+)/([0-9]+)\)")
_GOES_ON = re.compile(r"(?:ct\([^)]*table=|resubmit\(,|goto_table:)([0-9]+)")
_ONLY_NOTES = re.compile(r"(?:drop|ct_clear|ct\(commit.*|output:[0-9]+|(?:resubmit\(,|goto_table:)9[23]\)?|,)*")
_OF_A_PORT = ("reg5", "reg6", "in_port", "ct_zone")
_NUMBERS = {
    "dl_type": ETHERTYPE, "nw_proto": PROTOCOL, "tp_dst": PORT, "tp_src": SOURCE_PORT, "icmp_type": PORT,
    "icmp_code": SOURCE_PORT,
}  # fmt: skip
_ENDS = {"nw_src": 0, "ipv6_src": 0, "arp_spa": 0, "nw_dst": 1, "ipv6_dst": 1, "arp_tpa": 1}

_Line = Tuple[str, str, str]  # A flow's table, its priority with its match, and its actions.
_Conjunction = Tuple[int, int]  # A priority and an id.


class _Entry(NamedTuple):
    priority: int
    conj_id: Optional[int]
    packets: Box
    actions: str


class _Table(NamedTuple):
    """Flows, with those of one priority and one effect put together."""

    plain: Dict[Tuple[int, str], int]  # By priority and outcome.
    clauses: Dict[_Conjunction, Dict[str, int]]  # By the clause's number.
    concluded: Dict[int, List[Tuple[int, str]]]  # By conj_id, the packets and the outcome of each flow.


def outcome(actions: str, direction: str, own: str = _OWN) -> str:
    tables = set(map(int, _GOES_ON.findall(actions)))
    if TABLES[direction][1] in tables:
        return TO_RULES
    onward = {t.ACCEPT_OR_INGRESS, t.ACCEPTED_EGRESS_TRAFFIC, t.ACCEPTED_EGRESS_TRAFFIC_NORMAL}
    is_sent = re.search(rf"output:{own}\b", actions) if direction == INGRESS else tables & onward or "output" in actions
    if is_sent or "NORMAL" in actions:
        return ACCEPT
    if _ONLY_NOTES.fullmatch(actions):
        return DROP
    raise Unreadable(f"a flow has the actions {actions}")


def _masked(text: str) -> List[Range]:
    """Of a field of 16 bits."""
    value, _slash, mask = text.partition("/")
    number, bits = int(value, 0), int(mask or "0xffff", 0)
    size = bits & -bits or 1 << 16
    if (bits | size - 1) == 0xFFFF:
        return [(number & bits, (number & bits) + size - 1)]
    return [(low, low + size - 1) for low in range(0, 1 << 16, size) if low & bits == number & bits]


def _applies(match: Dict[str, str], direction: str, state: str) -> bool:
    """What still names a port or a network names another's."""
    named = [name for name in _OF_A_PORT if name in match]
    if any("/" not in match[name] and (name != "in_port" or direction == EGRESS) for name in named):
        return False
    flags = matches.parse({"ct_state": "".join(f"+{each}" for each in state.split(",") if each) or "-trk"})
    wanted = matches.parse({name: match.pop(name) for name in ("ct_state", "ct_mark") if name in match})
    actual = {"ct_state": (flags["ct_state"][0], matches.EXACT), "ct_mark": (0, matches.EXACT)}
    return "nd_target" not in match and matches.overlap(actual, wanted)


def _packets(match: Dict[str, str], direction: str) -> Box:
    ips, macs = (fields.source_and_target(direction, *each) for each in ((OWN_IP, PEER_IP), (OWN_MAC, PEER_MAC)))
    found: Dict[int, List[Range]] = {}
    for name, value in match.items():
        if name in matches.PROTOCOLS:
            found.update(zip((ETHERTYPE, PROTOCOL), map(exactly, matches.PROTOCOLS[name])))
        elif name in _NUMBERS:
            found[_NUMBERS[name]] = _masked(value)
        elif name in _ENDS:
            found[ips[_ENDS[name]]] = [fields.addresses(value)]
        elif name in ("dl_src", "dl_dst") and "/" not in value:
            found[macs[name == "dl_dst"]] = exactly(fields.mac_number(value))
        elif name != _OWN:
            raise Unreadable(f"a flow matches {name}={value}")
    return box(found)


def _anonymous(text: str, ofport: int, tag: int) -> str:
    for field in (f"reg5={ofport:#x}", f"in_port={ofport}", f"reg6={tag:#x}", f"ct_zone={tag}"):
        text = text.replace(f"{field},", f"{_OWN},").replace(f"{field} ", f"{_OWN} ")
    return text.replace(f"output:{ofport},", f"output:{_OWN},").replace(f"output:{ofport}\n", f"output:{_OWN}\n")


class NativeFirewall:
    def __init__(self, sets: PacketSets, flows: FlowDump) -> None:
        self._sets, self._flows = sets, flows
        self._entries: Dict[Tuple[str, str, str], Optional[Tuple[int, Optional[int], Box]]] = {}
        self._tables: Dict[Tuple[FrozenSet[_Line], str], _Table] = {}
        self._accepted: Dict[Tuple[FrozenSet[_Line], FrozenSet[_Line], str], int] = {}
        self._of_networks: Dict[int, Dict[int, FrozenSet[_Line]]] = {}
        self._shared_lines: Dict[int, List[str]] = defaultdict(list)
        self._general = [f"{flow.text}\n" for flow in flows.others if flow.table in (*TABLES[EGRESS], *TABLES[INGRESS])]
        for line in flows.shared_lines:
            network = _NETWORK.search(line)
            (self._shared_lines[int(network.group(1), 16)] if network else self._general).append(line)

    @staticmethod
    def _by_table(lines: Iterable[str], ofport: int, tag: int) -> Dict[int, FrozenSet[_Line]]:
        found: Dict[int, Set[_Line]] = defaultdict(set)
        for line in _LINE.findall(_anonymous("\n".join(lines) + "\n", ofport, tag)):
            found[int(line[0])].add(line)
        return defaultdict(frozenset, {table: frozenset(own) for table, own in found.items()})

    def _entry(self, line: _Line, direction: str, state: str) -> Optional[_Entry]:
        key = (line[1], direction, state)
        if key not in self._entries:
            match = Flow(0, 0, re.sub(r"\bigmp\b", "ip,nw_proto=2", line[1]), "").fields
            priority, conj_id = int(match.pop("priority", DEFAULT_PRIORITY)), match.pop("conj_id", None)
            applies = _applies(match, direction, state)
            self._entries[key] = (
                (priority, int(conj_id, 0) if conj_id else None, _packets(match, direction)) if applies else None
            )
        known = self._entries[key]
        return _Entry(*known, line[2]) if known else None

    def _table(self, lines: FrozenSet[_Line], direction: str, state: str) -> _Table:
        if (lines, state) in self._tables:
            return self._tables[lines, state]
        plain: Dict[Tuple[int, str], List[Box]] = defaultdict(list)
        clauses: Dict[Tuple[_Conjunction, str], List[Box]] = defaultdict(list)
        table = _Table({}, defaultdict(dict), defaultdict(list))
        for entry in filter(None, (self._entry(line, direction, state) for line in lines)):
            if entry.actions.startswith("conjunction("):
                for conj_id, number, count in _CLAUSE.findall(entry.actions):
                    if count != "2":
                        raise Unreadable(f"a conjunction has {count} clauses")
                    clauses[(entry.priority, int(conj_id)), number].append(entry.packets)
            elif entry.conj_id is None:
                plain[entry.priority, outcome(entry.actions, direction)].append(entry.packets)
            else:
                table.concluded[entry.conj_id].append((self._sets.of(entry.packets), outcome(entry.actions, direction)))
        table.plain.update({key: self._sets.of_any(boxes) for key, boxes in plain.items()})
        for (conjunction, number), boxes in clauses.items():
            table.clauses[conjunction][number] = self._sets.of_any(boxes)
        self._tables[lines, state] = table
        return table

    def _with_outcome(self, wanted: str, own: _Table, shared: _Table) -> int:
        """From the lowest priority up. A packet whose conjunction no flow takes up gets the best plain flow."""
        sets, result, plain = self._sets, NONE, NONE
        for priority in sorted({key[0] for key in (*own.plain, *own.clauses)}):
            matched, taken = [], []
            for key in (key for key in own.clauses if key[0] == priority):
                halves = (sets.union(*(each.clauses.get(key, {}).get(n, NONE) for each in (own, shared))) for n in "12")
                matched.append(sets.common(*halves))
                flows = own.concluded.get(key[1], ())
                taken += [sets.common(matched[-1], packets) for packets, effect in flows if effect == wanted]
            if sorted(matched) != sorted(taken):
                result = sets.choose(sets.union(*matched), plain, result)
            result = sets.union(sets.union(*taken), result)
            for effect in sorted((key[1] for key in own.plain if key[0] == priority), key=wanted.__eq__):
                packets, inside = own.plain[priority, effect], ALL if effect == wanted else NONE
                result, plain = sets.choose(packets, inside, result), sets.choose(packets, inside, plain)
        return result

    def admitted(self, ofport: int, tag: int) -> Dict[Tuple[str, str], int]:
        """By direction and state."""
        sets, found = self._sets, {}
        own = self._by_table([*self._flows.lines_by_reg5.get(ofport, ()), *self._general], ofport, tag)
        if tag not in self._of_networks:
            self._of_networks[tag] = self._by_table(self._shared_lines[tag], 0, tag)
        shared = self._of_networks[tag]
        for direction, (base, rules) in TABLES.items():
            first = [self._table(each[base], direction, _UNTRACKED) for each in (own, shared)]
            direct, tracked = (self._with_outcome(wanted, *first) for wanted in (ACCEPT, TO_RULES))
            for state in STATES:
                key = (own[rules], shared[rules], state)
                if key not in self._accepted:
                    second = (self._table(each[rules], direction, state) for each in (own, shared))
                    self._accepted[key] = self._with_outcome(ACCEPT, *second)
                found[direction, state] = sets.union(direct, sets.common(tracked, self._accepted[key]))
        return found
