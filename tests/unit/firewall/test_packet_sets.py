"""The diagrams agree with Python's own sets, on fields with few values."""

import itertools

from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._firewall.packet_sets import (
    LAST,
    PEER_IP,
    PORT,
    PROTOCOL,
    PacketSets,
    box,
)

FIELDS, VALUES = (PROTOCOL, PORT, PEER_IP), range(6)
RANGES = st.lists(st.lists(st.sampled_from(VALUES[:-1]), min_size=2, max_size=2).map(sorted).map(tuple), max_size=3)
BOXES = st.lists(st.dictionaries(st.sampled_from(FIELDS), RANGES).map(box), max_size=4)
PACKETS = [
    tuple(dict(zip(FIELDS, values, strict=True)).get(field, 0) for field in range(len(LAST)))
    for values in itertools.product(VALUES, repeat=len(FIELDS))
]


def plainly(boxes):
    def fits(packet, fields):
        return all(any(low <= packet[field] <= high for low, high in ranges) for field, ranges in fields)

    return {packet for packet in PACKETS if any(fits(packet, each) for each in boxes)}


@given(BOXES, BOXES)
def test_operations_equality_and_samples(first, second):
    sets = PacketSets()
    ours, theirs, left, right = sets.of_any(first), sets.of_any(second), plainly(first), plainly(second)

    for operation, expected in ((sets.union, left | right), (sets.common, left & right), (sets.minus, left - right)):
        result = operation(ours, theirs)
        assert {packet for packet in PACKETS if sets.has(result, packet)} == expected
        assert bool(result) == bool(expected)
        assert not result or all(sets.has(result, each) for each in sets.samples(result, lambda _start: [0]))
    assert (ours == theirs) == (left == right)
