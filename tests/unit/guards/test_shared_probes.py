import re

from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._guards.shared_probes import MAX_OPEN_BITS, Sharing

CLOSE_OR_FAR = st.integers(0, 63) | st.integers(0, (1 << 24) - 1)
MACS = st.sets(CLOSE_OR_FAR.map(lambda bits: "fa:16:3e:" + bits.to_bytes(3, "big").hex(":")), max_size=30)


def probe(mac, table=71):
    return f"table={table},priority=65,dl_src={mac},reg0=0x1"


def number(mac):
    return int(mac.replace(":", ""), 16)


def bits_of(selector):
    value, mask = re.fullmatch(probe(r"([^,/]+)/?([^,]*)"), selector).groups()
    return number(value), number(mask or "ff" * 6)


@given(MACS, MACS)
def test_shared_probes_cover_each_of_their_macs_and_no_other_that_has_flows(stale, others):
    shared = [bits_of(selector) for selector in Sharing(stale | others).shared(map(probe, stale))]

    assert {mac for mac in stale | others if any(number(mac) & mask == value for value, mask in shared)} == stale
    assert all(mask.bit_count() >= 48 - MAX_OPEN_BITS for _value, mask in shared)


def test_only_probes_that_differ_in_nothing_but_their_source_are_shared():
    first, second, third = (f"fa:16:3e:00:00:0{digit}" for digit in "123")
    unlike = [probe(second, table=25), "table=60,priority=100,in_port=7", f"table=94,priority=12,dl_dst={first}"]

    shared = Sharing([first, third]).shared([probe(first), *unlike, probe(third)])

    assert sorted(shared) == sorted([probe(f"{first}/ff:ff:ff:ff:ff:fd"), *unlike])
