"""Lets one probe watch for several source MACs, since each probe makes the switch walk a whole table.

Its mask covers each of them, so it refuses whatever their own probes would have. It may also refuse for a stranger.
"""

import bisect
import re
from collections import defaultdict
from typing import Dict, Iterable, List, Sequence, Tuple

from .._model import match

# Neutron draws 24 bits at random, so at most one new port in a thousand falls under one mask.
MAX_OPEN_BITS = 14

_EVERY_BIT = (1 << 48) - 1
_SOURCE = re.compile(r"dl_src=([0-9a-f:]{17})(?!/)")


def _number(mac: str) -> int:
    return int(mac.replace(":", ""), 16)


def _open_bits(macs: Sequence[int]) -> int:
    bits = 0
    for mac in macs:
        bits |= mac ^ macs[0]
    return bits


def _source(macs: Sequence[int]) -> str:
    mask = _EVERY_BIT & ~_open_bits(macs)
    return match.text({"dl_src": (macs[0] & mask, mask if macs[1:] else match.EXACT)})


class Sharing:
    def __init__(self, macs_in_flows: Iterable[str]) -> None:
        """A probe that covered one of these MACs, other than its own, would trip over that MAC's flows."""
        self._taken = sorted(map(_number, macs_in_flows))

    def shared(self, selectors: Iterable[str]) -> List[str]:
        alone: List[str] = []
        alike: Dict[Tuple[str, str], List[int]] = defaultdict(list)
        for selector in selectors:
            head, *rest = _SOURCE.split(selector)
            if rest:
                alike[head, rest[1]].append(_number(rest[0]))
            else:
                alone.append(selector)
        groups = ((head, group, tail) for (head, tail), macs in alike.items() for group in self._groups(macs))
        return alone + [head + _source(group) + tail for head, group, tail in groups]

    def _groups(self, macs: Iterable[int]) -> List[List[int]]:
        groups: List[List[int]] = []
        for mac in sorted(macs):
            # Only its nearest neighbours have enough bits in common with it.
            fitting = next((group for group in groups[:-4:-1] if self._can_share([*group, mac])), None)
            if fitting:
                fitting.append(mac)
            else:
                groups.append([mac])
        return groups

    def _can_share(self, macs: Sequence[int]) -> bool:
        bits = _open_bits(macs)
        if bin(bits).count("1") > MAX_OPEN_BITS:
            return False
        lowest = macs[0] & ~bits
        near = self._taken[bisect.bisect_left(self._taken, lowest) : bisect.bisect(self._taken, lowest | bits)]
        return all(mac in macs for mac in near if mac & ~bits == lowest)
