"""Sets of packets, as decision diagrams over ranges of values. Two equal sets are one number.

A node divides the values of one field into ranges, and leads from each to a node of a later field. A remote group's
addresses are one node, which all of its rules share. The port's own fields come first, so that ports share the rest.
"""

import bisect
from collections import defaultdict
from typing import Callable, Dict, Iterable, Iterator, List, Mapping, Optional, Sequence, Tuple

# "Own" is the port's end of a packet, whichever way it goes. For ICMP, the two ports hold its type and its code.
ETHERTYPE, OWN_MAC, OWN_IP, PROTOCOL, PORT, SOURCE_PORT, PEER_IP, PEER_MAC = range(8)
LAST = [(1 << bits) - 1 for bits in (16, 48, 128, 8, 16, 16, 128, 48)]
NONE, ALL = 0, 1

Range = Tuple[int, int]  # Both ends belong to it.
Box = Tuple[Tuple[int, Tuple[Range, ...]], ...]  # Fields in their order, each with the values that it may have.
Values = Tuple[int, ...]  # One packet.
_Node = Tuple[int, Tuple[int, ...], Tuple[int, ...]]  # A field, where each of its ranges starts, and their nodes.


def box(fields: Mapping[int, Iterable[Range]]) -> Box:
    return tuple((field, tuple(fields[field])) for field in sorted(fields))


def exactly(*values: int) -> List[Range]:
    return [(value, value) for value in values]


def _union(first: int, second: int) -> Optional[int]:
    return ALL if ALL in (first, second) else first or second if not first or not second or first == second else None


def _common(first: int, second: int) -> Optional[int]:
    if NONE in (first, second):
        return NONE
    return second if first in (ALL, second) else first if second == ALL else None


def _minus(first: int, second: int) -> Optional[int]:
    return NONE if first in (NONE, second) or second == ALL else None if second else first


class PacketSets:
    def __init__(self) -> None:
        self._nodes: List[_Node] = [(len(LAST), (), ())] * 2
        self._numbers: Dict[_Node, int] = {}
        self._results: Dict[Tuple[object, int, int], int] = {}

    def _node(self, field: int, ranges: Iterable[Tuple[int, int]]) -> int:
        """From the start and the node of each range."""
        starts: List[int] = []
        children: List[int] = []
        for start, child in ranges:
            if not children or children[-1] != child:
                starts.append(start)
                children.append(child)
        if len(children) == 1:
            return children[0]
        node = (field, tuple(starts), tuple(children))
        number = self._numbers.setdefault(node, len(self._nodes))
        if number == len(self._nodes):
            self._nodes.append(node)
        return number

    def _within(self, field: int, ranges: Iterable[Range], child: int) -> int:
        starts, end = {0: NONE}, -1
        for low, high in sorted(ranges):
            if low > end + 1 or end < 0:
                starts.update({end + 1: NONE, low: child} if low > end + 1 else {low: child})
            end = max(end, high)
        if end < LAST[field]:
            starts[end + 1] = NONE
        return self._node(field, sorted(starts.items()))

    def of(self, fields: Box) -> int:
        result = ALL
        for field, ranges in reversed(fields):
            result = self._within(field, ranges, result)
        return result

    def of_any(self, boxes: Iterable[Box]) -> int:
        """Those that differ only in their last field are put together first, which is far cheaper."""
        alike: Dict[Tuple[Box, int], List[Range]] = defaultdict(list)
        for each in boxes:
            if not each:
                return ALL
            alike[each[:-1], each[-1][0]] += each[-1][1]
        return self.union(*(self.of((*rest, (field, tuple(ranges)))) for (rest, field), ranges in alike.items()))

    def _apply(self, settle: Callable[[int, int], Optional[int]], first: int, second: int) -> int:
        result = settle(first, second)
        if result is None:
            result = self._results.get((settle, first, second))
        if result is None:
            field = min(self._nodes[first][0], self._nodes[second][0])
            ours, theirs = self._by_start(first, field), self._by_start(second, field)
            ranges, left, right = [], NONE, NONE
            for start in sorted(ours.keys() | theirs.keys()):
                left, right = ours.get(start, left), theirs.get(start, right)
                ranges.append((start, self._apply(settle, left, right)))
            result = self._results[settle, first, second] = self._node(field, ranges)
        return result

    def _by_start(self, packets: int, field: int) -> Dict[int, int]:
        own_field, starts, children = self._nodes[packets]
        return dict(zip(starts, children)) if own_field == field else {0: packets}

    def union(self, *sets: int) -> int:
        if len(sets) < 2:
            return sets[0] if sets else NONE
        half = len(sets) // 2
        return self._apply(_union, self.union(*sets[:half]), self.union(*sets[half:]))

    def common(self, first: int, second: int) -> int:
        return self._apply(_common, first, second)

    def minus(self, first: int, second: int) -> int:
        return self._apply(_minus, first, second)

    def choose(self, test: int, inside: int, outside: int) -> int:
        """What `inside` has within `test`, and what `outside` has beyond it."""
        if inside == ALL:
            return self.union(test, outside)
        return self.union(self.common(test, inside), self.minus(outside, test))

    def _ranges(self, packets: int, field: int) -> Iterator[Tuple[int, int, int]]:
        own_field, starts, children = self._nodes[packets]
        if own_field != field:
            return iter([(0, LAST[field], packets)])
        return zip(starts, (*(start - 1 for start in starts[1:]), LAST[field]), children)

    def around(self, packets: int, packet: Values) -> Optional[List[Range]]:
        """For each field, the range in which the set treats values as it does this packet's. None if it lacks it."""
        ranges = [(0, last) for last in LAST]
        while packets > ALL:
            field, starts, children = self._nodes[packets]
            place = bisect.bisect(starts, packet[field])
            ranges[field] = (starts[place - 1], starts[place] - 1 if place < len(starts) else LAST[field])
            packets = children[place - 1]
        return ranges if packets else None

    def has(self, packets: int, packet: Values) -> bool:
        return self.around(packets, packet) is not None

    def samples(self, packets: int, usual: Callable[[Values], Sequence[int]], start: Values = ()) -> Iterator[Values]:
        """One packet of each part of the set. `usual` gives the values to prefer for the field after `start`."""
        if len(start) == len(LAST):
            yield start
            return
        preferred, choices = usual(start), []
        for low, high, child in self._ranges(packets, len(start)):
            if child:
                # The first address of a prefix is seldom a host's.
                other = (len(preferred), low + (high - low > 2))
                choices.append((*next(((n, v) for n, v in enumerate(preferred) if low <= v <= high), other), child))
        for _rank, value, child in sorted(choices):
            yield from self.samples(child, usual, (*start, value))
