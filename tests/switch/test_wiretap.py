"""The soak excuses a fault only if the wiretap shows that no clean-up caused it."""

import time

import pytest

from lab.bridges import Port
from lab.wiretap import PREFIX, Wiretap

VM, LOST = Port.numbered(10), Port.numbered(11)
AGENTS_DELETE = "ovs-ofctl del-flows br-int reg5=10"
ROW_CHANGE = '["Open_vSwitch",{"op":"delete","table":"QoS","where":[]}]'


def cleanups_delete(port):
    return f"echo delete reg5={port.number:#x} | {PREFIX} ovs-ofctl -O OpenFlow13 --bundle add-flows br-int -"


@pytest.mark.parametrize(
    ("script", "is_excused"),
    [
        (f"{cleanups_delete(LOST)}; {AGENTS_DELETE}", True),
        (cleanups_delete(LOST), False),
        (cleanups_delete(VM), False),
        (f"{PREFIX} ovsdb-client transact '{ROW_CHANGE}'; {AGENTS_DELETE}", False),
    ],
    ids=["the agent deleted", "nobody deleted", "the clean-up deleted", "the clean-up prompted the agent"],
)
def test_only_the_agents_unprompted_delete_is_an_excuse(switch, script, is_excused):
    switch.with_agents_flows(LOST.flows(leaked=True)).wire(VM)

    with Wiretap(switch) as wiretap:
        start = time.time()
        switch.sh(f"{script}; sleep 0.3")

    assert wiretap.deletions
    assert wiretap.shows_the_agent_did_it(VM.number, VM.mac, start, time.time()) == is_excused
