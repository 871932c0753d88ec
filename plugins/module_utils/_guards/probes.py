"""Turns the guards of some flows into probes that overlap nothing which is on the bridge now."""

import functools
from collections import defaultdict
from typing import Dict, FrozenSet, Iterable, Iterator, List, NamedTuple, Optional, Sequence, Set, Tuple

from .._model import match, shapes
from .._model.flow import Flow
from .._model.guard_signs import BY_DESTINATION, BY_IN_PORT, BY_REG5, BY_SOURCE, Guard, Sign
from .._model.match import Match
from .._model.shapes import PortFlow
from .._model.snapshot import Snapshot

FIRST_RESERVED_OFPORT = 0xFF00
_REG5_BITS, _OFPORT_BITS = 32, 16
# check_overlap lets an identical match overwrite, so this sets every probe apart from the agent's flows.
_MARK = {"reg0": "0x6e6f7673"}


class Probe(NamedTuple):
    table: int
    selector: str
    late: bool  # It overlaps flows that are leaving, so it must come after their deletes.


class Blocked(Exception):
    """Somebody else's flow would trip every probe of a guard."""

    def __init__(self, flow: Flow) -> None:
        super().__init__(flow.selector)
        self.flow = flow


class _Port(NamedTuple):
    """What a guard watches for."""

    ofport: Optional[int]  # None where the number is in use, or not known.
    mac: str
    vlans: FrozenSet[int]

    @property
    def value(self) -> str:
        return self.mac or str(self.ofport)


def cover_all_but(exempt: Iterable[int], value: int = 0, bits: int = _OFPORT_BITS) -> Iterator[Tuple[int, int]]:
    """Values and masks of reg5 that together match every port number except the exempt ones."""
    mask = ((1 << bits) - 1) << (_REG5_BITS - bits)
    inside = [number for number in exempt if number & mask == value]
    if not inside:
        yield value, mask
    elif bits < _REG5_BITS:
        yield from cover_all_but(inside, value, bits + 1)
        yield from cover_all_but(inside, value | 1 << (_REG5_BITS - bits - 1), bits + 1)


class Prober:
    def __init__(self, snapshot: Snapshot) -> None:
        self._dump = snapshot.flows
        self._live = snapshot.live_ofports
        self._places: Dict[Tuple[int, int, str], Dict[str, List[Flow]]] = {}

    def probes(self, flows: Sequence[PortFlow], leaving: bool) -> List[Probe]:
        """For one finding's flows, which are to be deleted or else added. Raises Blocked."""
        gone = {each.flow for each in flows} if leaving else set()
        numbers = {each.ofport for each in flows if each.ofport and each.ofport not in self._live} if leaving else set()
        first_flow_leaked = leaving and any(each.shape.names_port_by == shapes.IN_PORT for each in flows)
        wanted = {(id(each.shape), each.ofport, each.mac, each.vlans): each for each in flows}
        found: Dict[Tuple[int, _Port], List[Probe]] = {}
        for each in wanted.values():
            is_free = each.ofport and each.ofport < FIRST_RESERVED_OFPORT and each.ofport not in self._live
            for guard in each.shape.guards:
                by_number = guard[0][0].key in (BY_IN_PORT, BY_REG5)
                port = _Port(each.ofport, "", frozenset()) if by_number else _Port(None, each.mac, each.vlans)
                if (is_free or not by_number) and (id(guard), port) not in found:
                    found[id(guard), port] = self._first_clear_way(guard, port, gone, numbers, first_flow_leaked)
        return list(dict.fromkeys(probe for probes in found.values() for probe in probes))

    def _first_clear_way(
        self, guard: Guard, port: _Port, gone: Set[Flow], numbers: Set[int], first_flow_leaked: bool
    ) -> List[Probe]:
        obstacles = []
        for way in guard:
            signs = [sign for sign in way if first_flow_leaked or not sign.second_line]
            try:
                return [probe for sign in signs for probe in self._of_sign(sign, port, gone, numbers)]
            except Blocked as blocked:
                obstacles.append(blocked)
        raise obstacles[0]

    def _of_sign(self, sign: Sign, port: _Port, gone: Set[Flow], numbers: Set[int]) -> Iterator[Probe]:
        neighbours = self._neighbours(sign, port.value)
        exempt: Set[int] = set()
        late = any(flow in gone for flow in neighbours)
        if sign.key == BY_SOURCE and "reg5" in sign.also_matches:
            # Another port may have the same MAC, as a trunk's parent or on another network.
            senders = self._dump.senders.get(port.mac, set())
            numbered = {flow: int(flow.fields["reg5"], 0) for flow in neighbours if _names_one_reg5(flow)}
            exempt, late = (senders - numbers).union(numbered.values()), bool(senders & numbers)
            neighbours = [flow for flow in neighbours if flow not in numbered]
        registers = [f",reg5={bits:#x}/{mask:#x}" for bits, mask in cover_all_but(exempt)] if exempt else [""]
        for selector in _selectors(sign, port, tuple(flow for flow in neighbours if flow not in gone)):
            yield from (Probe(sign.table, selector + register, late) for register in registers)

    def _neighbours(self, sign: Sign, value: str) -> List[Flow]:
        """The flows at the sign's place that name this port, or no one port."""
        place = (sign.table, sign.priority, sign.key)
        if place not in self._places:
            flows = [flow for flow in self._dump.others if flow[:2] == place[:2]]
            if sign.key == BY_SOURCE and "reg5" in sign.also_matches:
                flows += self._dump.matching_reg5_from_any_mac(sign.table, sign.priority)
            self._places[place] = defaultdict(list)
            for flow in flows:
                named = flow.fields.get(sign.key, "")
                self._places[place]["" if "/" in named else named].append(flow)
        own = self._dump.matching_reg5(int(value))[0] if sign.key == BY_REG5 else []
        known = self._places[place]
        return [*known.get("", ()), *known.get(value, ()), *(flow for flow in own if flow[:2] == place[:2])]


def _names_one_reg5(flow: Flow) -> bool:
    value = flow.fields.get("reg5", "")
    return value.startswith("0x") and "/" not in value


@functools.lru_cache(maxsize=1 << 14)  # The second look guards the same ports.
def _selectors(sign: Sign, port: _Port, staying: Tuple[Flow, ...]) -> List[str]:
    base = match.parse({sign.key: port.value, **_MARK, **({sign.protocol: ""} if sign.protocol else {})})
    starts = _on_its_networks(base, port) if sign.key == BY_DESTINATION else [base]
    clear = filter(None, (_clear_of(start, sign, staying) for start in starts))
    return [f"table={sign.table},priority={sign.priority},{match.text(each)}" for each in clear]


def _on_its_networks(base: Match, port: _Port) -> List[Match]:
    """The agent's flows match the tag or reg6, and each of those overlaps a probe that has both."""
    return [{**base, "vlan_tci": match.vlan(v), **match.parse({"reg6": str(v)})} for v in sorted(port.vlans)] or [base]


def _clear_of(probe: Match, sign: Sign, staying: Sequence[Flow]) -> Optional[Match]:
    """None where Neutron's own flow for this port stays: the sign then shows nothing new."""
    for flow in staying:
        narrowed = match.avoiding(probe, match.parse(flow.fields), (sign.key, *sign.also_matches))
        if narrowed is None:
            if shapes.recognise(flow):
                return None
            raise Blocked(flow)
        probe = narrowed
    return probe
