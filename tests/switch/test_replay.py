"""A recording is traced in a private switch, by a user who is not root."""

import json

import pytest

from lab.command import PATH, Command
from lab.recordings import NAMES
from lab.shell import REPO, run

DATA = "/tmp/data"
# The alarm, words that it must have, and a VM that it hurts.
FAULTS = {
    "lost-port-flow": ("lost_flows", ["ARP from 192.0.2.217", "table 71 of br-int"], "fa:16:3e:b1:96:be"),
    "partial-flood": ("flows_missing", ["vxlan-0a2c000c", "table 22 of br-tun"], "fa:16:3e:7a:31:1f"),
    "shadowing-flow": ("agent_overridden", ["priority=900,tun_id=0x388,in_port=11"], "fa:16:3e:7a:31:1f"),
    "unreached-table": ("flows_missing", ["table 0 of br-ex", "restart the agent"], "fa:16:3e:a1:99:7d"),
    "lost-dvr-flow": ("maybe_not_routed", ["unless its subnet is on no router"], "fa:16:3e:a1:99:7d"),
    "lost-default-flow": ("flows_missing", ["table 61 of br-int, where no flow matches"], "tap12f891ac-9e"),
    "broken-qbr": ("link_down", ["qbr33317ab2-47"], "instance-00000033"),
    "dead-vlan-mode": ("wrong_vlan_mode", ["tap14317ab2-47"], "tap14317ab2-47"),
    "small-mtu": ("card_too_small", ["9000", "1500"], "tap14317ab2-47"),
    "trunk-vlan": ("trunk_tagged", ["tap29317ab2-47"], "instance-00000029"),
    "wrong-network": ("shared_vlan", ["Two tenants"], "tap1f317ab2-47"),
}


@pytest.fixture(scope="module")
def as_nobody(running_switch):
    Command(running_switch)
    running_switch.sh(f"rm -rf {DATA}")
    run("docker", "cp", REPO / "tests/data", f"{running_switch.name}:{DATA}")
    running_switch.sh(f"chmod -R a+rX {DATA}")

    def command(words):
        user = "setpriv --reuid=nobody --regid=nogroup --clear-groups --inh-caps=-all"
        return json.loads(running_switch.sh(f"{user} {PATH} {words} --json", check=False))

    return command


def untraced(result):
    return [gap for gap in result["not_checked"] if "not traced" in gap]


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_in_a_recording_is_the_one_finding_and_the_cause_that_why_gives(as_nobody, name):
    code, words, vm = FAULTS[name]

    result = as_nobody(f"audit {DATA}/field/{name}")

    [finding] = result["findings"]
    assert (finding["reason_code"], untraced(result)) == (code, [])
    assert [word for word in words if word not in finding["reason"]] == []
    answer = as_nobody(f"why {vm} {DATA}/field/{name}")
    assert (answer["verdict"], answer["cause"].partition(" In a trace")[0]) == (
        "broken",
        finding["reason"].partition(" In a trace")[0],
    )


@pytest.mark.parametrize("name", [*(f"recordings/{name}" for name in NAMES), "field/healthy-subport", "sosreport"])
def test_no_trace_fails_where_no_live_port_is_hurt(as_nobody, name):
    result = as_nobody(f"audit {DATA}/{name}")

    assert ([finding["reason"] for finding in result["findings"] if finding["trace"]], untraced(result)) == ([], [])


def test_why_traces_a_packet_between_two_vms_of_a_recording(as_nobody):
    question = "why fa:16:3e:b1:96:be --peer fa:16:3e:25:1d:35"

    assert as_nobody(f"{question} {DATA}/recordings/stein-healthy")["verdict"] == "fine"
    assert "the flows lack its address" in as_nobody(f"{question} {DATA}/field/lost-group-member")["cause"]
    assert "conntrack" in as_nobody(f"why 192.0.2.217 {DATA}/field/invalid-conntrack")["cause"]


def test_a_replay_leaves_nothing_behind_and_meets_no_other_switch(as_nobody, switch):
    state = "ls /tmp; pgrep ovs; ip -o link; ovs-vsctl show"
    before = switch.sh(state)

    assert Command(switch)("audit", f"{DATA}/field/shadowing-flow").status == 2

    assert switch.sh(state) == before


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ("s/fa:16:3e/53:4f:53/g", "disguised"),
        ("s/actions=NORMAL/actions=group:7/", "could not replay"),
        ("s,eno2,../eno2,g", "can have the name"),
    ],
)
def test_what_cannot_be_replayed_is_said_so_and_still_judged(as_nobody, switch, edit, cause):
    switch.sh(f"rm -rf {DATA}/edited; cp -r {DATA}/field/dead-vlan-mode {DATA}/edited")
    switch.sh(f"find {DATA}/edited -type f -exec sed -i '{edit}' {{}} +")

    result = as_nobody(f"audit {DATA}/edited")

    assert cause in untraced(result)[0]
    assert "wrong_vlan_mode" in result["held_reasons"]
