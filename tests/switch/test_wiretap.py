"""The soak excuses a fault only if the wiretap shows that no clean-up caused it."""

import time

import pytest

from lab.bridges import Port
from lab.wiretap import FOLDER, PREFIX, Wiretap

VM, LOST = Port.numbered(10), Port.numbered(11)
AGENTS_DELETE = "ovs-ofctl del-flows br-int reg5=10"
IDLE_REMOVAL = f"""{PREFIX} ovsdb-client transact '["Open_vSwitch",{{"op":"delete","table":"QoS","where":[]}}]'"""
REMOVAL = f"ovs-vsctl create QoS type=linux-noop; {IDLE_REMOVAL}"
NEW_ROW = f"""{PREFIX} ovsdb-client transact '["Open_vSwitch",{{"op":"insert","table":"Interface","row":{{}}}}]'"""
AGENTS_LOG = f"{FOLDER}/agent.log"


def agent_logs_an_update(port_id):
    return f"echo $(date -u '+%F %T.%3N') Port {port_id} updated. Details >> {AGENTS_LOG}"


def cleanups_delete(port):
    return f"echo delete reg5={port.number:#x} | {PREFIX} ovs-ofctl -O OpenFlow13 --bundle add-flows br-int -"


@pytest.mark.parametrize(
    ("script", "is_excused"),
    [
        (f"{cleanups_delete(LOST)}; {AGENTS_DELETE}", True),
        (cleanups_delete(LOST), False),
        (cleanups_delete(VM), False),
        (f"{REMOVAL}; {AGENTS_DELETE}", False),
        (f"{IDLE_REMOVAL}; {AGENTS_DELETE}", True),
        (f"{REMOVAL}; {agent_logs_an_update('this')}; {AGENTS_DELETE}", True),
        (f"{REMOVAL}; {agent_logs_an_update('another')}; {AGENTS_DELETE}", False),
        (f"{NEW_ROW}; {agent_logs_an_update('this')}; {AGENTS_DELETE}", False),
    ],
    ids=[
        "the agent deleted",
        "nobody deleted",
        "the clean-up deleted",
        "a removal prompted the agent",
        "the removal found no row",
        "the port's own update prompted it",
        "the update was another port's",
        "a rewiring caused the update",
    ],
)
def test_only_the_agents_unprompted_delete_is_an_excuse(switch, script, is_excused):
    switch.with_agents_flows(LOST.flows(leaked=True)).wire(VM)

    with Wiretap(switch, AGENTS_LOG) as wiretap:
        start = time.time()
        switch.sh(f"{script}; sleep 0.3")

    assert wiretap.deletions
    assert wiretap.shows_the_agent_did_it(VM.number, VM.mac, "this", start, time.time()) == is_excused


def test_a_bundle_answers_for_one_deletion_of_a_flow_and_not_for_the_agents_next(switch):
    flow = "table=60,priority=90,dl_dst=00:00:5e:00:01:07"
    write, delete = f"ovs-ofctl add-flow br-int {flow},actions=drop", f"ovs-ofctl --strict del-flows br-int {flow}"
    bundle = f"echo delete_strict cookie=0/0,{flow} | {PREFIX} ovs-ofctl -O OpenFlow13 --bundle add-flows br-int -"

    with Wiretap(switch, AGENTS_LOG) as wiretap:
        switch.sh(f"{write}; {bundle}; {write}; {delete}; sleep 0.3")

    assert wiretap.deletions_by_source() == ([wiretap.deletions[0]], [wiretap.deletions[1]])
