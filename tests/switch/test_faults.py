"""After every fault: no live flow is gone, all that was removed comes back, and the next run converges."""

import json

import pytest

from lab.host import STATE_DIR
from lab.playbooks import playbook
from lab.recordings import bare

STEPS = {
    "first look": ("ovs-ofctl", "*dump-flows*"),
    "copying rows": ("ovsdb-client", '*\\"ofport\\",\\"==\\",-1*'),
    "deleting flows": ("ovs-ofctl", "*--bundle*"),
    "deleting rows": ("ovsdb-client", '*\\"delete\\"*'),
}
UNDO_STEPS = {"adding flows": ("ovs-ofctl", "*--bundle*"), "adding rows": ("ovsdb-client", '*\\"insert\\"*')}
FAULTS = {
    "killed": "kill -KILL $MODULE",  # The command that it had started still runs.
    "killed with its command": "kill -KILL $MODULE",
    "vswitchd frozen": "kill -STOP $(cat /run/openvswitch/ovs-vswitchd.pid)",
    "ovsdb frozen": "kill -STOP $(cat /run/openvswitch/ovsdb-server.pid)",
    "ovsdb restarted": "ovs-ctl --no-ovs-vswitchd restart",
    "vswitchd restarted": "ovs-ctl --no-ovsdb-server restart",  # This saves and restores the flows.
}


@pytest.fixture
def world(switch, leaked):
    switch.add_dead_rows(2)
    return switch.flows(), switch.rows()


def under_fault(switch, step, fault, module, **arguments):
    pids = "cat /run/openvswitch/{ovs-vswitchd,ovsdb-server}.pid"
    before = switch.sh(pids)
    script = f"PATH=/usr/share/openvswitch/scripts:/usr/sbin:/usr/bin; {FAULTS[fault]}"
    command = switch.module_command(module, run_id="r", timeout=2 if "frozen" in fault else 30, **arguments)
    with switch.intercepting(*step, script, instead="with its command" in fault):
        output = switch.sh(f"{command} 2>&1", check=False)
    switch.sh(f"kill -CONT $({pids}); while pgrep -x 'ovs-ofctl|ovsdb-client'; do sleep 0.1; done")
    switch.nudge_switch()
    assert (switch.sh(pids) != before) == ("restarted" in fault)
    assert "Traceback" not in output
    return output


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(
    "step", [step if "delet" in step else pytest.param(step, marks=pytest.mark.slow) for step in STEPS]
)
def test_a_fault_during_a_cleanup(switch, leaked, world, step, fault):
    output = under_fault(switch, STEPS[step], fault, "ovs_stale", settle_seconds=0, min_row_age=0)

    assert "frozen" not in fault or json.loads(output)["failed"]
    assert set(map(bare, world[0] - switch.flows())) in (set(), leaked.stale)
    switch.restore("r")
    assert (switch.flows(), switch.rows()) == world
    assert switch.clean(min_row_age=0)["remaining"] == dict.fromkeys(
        ["stale_flows", "stale_rows", "held_flows", "held_rows"], 0
    )


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("step", UNDO_STEPS)
@pytest.mark.slow
def test_a_fault_during_an_undo(switch, world, step, fault):
    switch.clean(min_row_age=0, run_id="r")
    clean = switch.flows()

    under_fault(switch, UNDO_STEPS[step], fault, "ovs_stale_restore")

    assert switch.flows() in (clean, world[0])
    switch.restore("r")
    assert (switch.flows(), switch.rows()) == world


@pytest.mark.parametrize(("daemon", "named"), [("ovsdb-server", "OVSDB"), ("ovs-vswitchd", "ovs-vswitchd")])
def test_a_hung_daemon_fails_the_host_with_a_plain_message(switch, world, daemon, named):
    with switch.frozen(daemon):
        run = playbook("cleanup", [switch], fails=True, timeout=2, min_row_age=0)

    assert run.host(switch)["status"] == "failed"
    assert named in run.host(switch)["errors"][0]
    assert "no answer within 2 s" in run.host(switch)["errors"][0]
    assert (switch.flows(), switch.rows()) == world


@pytest.mark.parametrize(
    ("socket", "named"), [("db.sock", "OVSDB cannot be reached"), ("br-int.mgmt", "ovs-vswitchd cannot be read")]
)
def test_an_unreachable_daemon_is_never_read_as_clean(switch, world, socket, named):
    switch.sh(f"mv /run/openvswitch/{socket} /run/away")
    try:
        assert named in switch.clean(fails=True)["msg"]
    finally:
        switch.sh(f"mv /run/away /run/openvswitch/{socket}")
    assert (switch.flows(), switch.rows()) == world


def test_an_agent_restart_between_the_looks_stops_the_run(switch, world):
    restart = "/usr/bin/ovs-ofctl add-flow br-int cookie=0x99,table=23,priority=0,actions=drop"
    with switch.intercepting("ovs-ofctl", "*dump-ports-desc*", restart):
        assert "agent restarted" in switch.clean(fails=True)["msg"]

    assert len(switch.flows()) == len(world[0])


@pytest.mark.parametrize("mount", ["size=4k", "ro"])
def test_nothing_is_removed_without_a_journal(switch, world, mount):
    switch.sh(f"mkdir -p {STATE_DIR}; mount -t tmpfs -o {mount} tmpfs {STATE_DIR}")
    try:
        assert "journal" in switch.clean(fails=True, min_row_age=0)["msg"]
    finally:
        switch.sh(f"umount {STATE_DIR}")
    assert (switch.flows(), switch.rows()) == world


def test_a_journal_cut_short_gives_back_its_whole_records_and_says_so(switch, world):
    switch.clean(run_id="r", min_row_age=0)
    switch.sh(f"truncate -s -20 {STATE_DIR}/journal/r/0002.jsonl")

    result = switch.restore("r", fails=True)

    assert "lost 1 of its 2 records" in result["msg"]
    assert switch.flows() == world[0]
    assert len(world[1] - switch.rows()) == 1


def test_two_runs_at_once_remove_everything_once(switch, world):
    first, second = (switch.module_command("ovs_stale", settle_seconds=1, min_row_age=0, run_id=name) for name in "ab")

    results = [
        json.loads(line)
        for line in switch.sh(f"{first} >/tmp/a & {second} >/tmp/b; wait; cat /tmp/[ab]").split("\n")
        if line
    ]

    assert sorted(result["removed"]["flows"] for result in results) == [0, 75]
    for name in "ab":
        switch.restore(name)
    assert (switch.flows(), switch.rows()) == world


def test_a_run_that_cannot_get_the_lock_says_so(switch, world):
    holder = f"mkdir -p {STATE_DIR}; exec 9<{STATE_DIR}; flock 9"

    assert "Another run" in switch.clean(before=holder, timeout=1, fails=True)["msg"]
    assert (switch.flows(), switch.rows()) == world


def test_a_flow_that_outlives_its_delete_fails_the_run(switch, leaked):
    rewritten = "/usr/bin/ovs-ofctl add-flow br-int cookie=0x10,table=71,priority=10,reg5=21,actions=drop"
    switch.sh(rewritten.replace("0x10", "0x20"))

    with switch.intercepting("ovs-ofctl", "*--bundle*", rewritten):
        assert "still there" in switch.clean(fails=True)["msg"]


def test_an_undo_needs_no_free_space_and_two_at_once_restore_everything_once(switch, world):
    switch.sh(f"mkdir -p {STATE_DIR}; mount -t tmpfs -o size=2m tmpfs {STATE_DIR}")
    try:
        switch.clean(min_row_age=0, run_id="r")
        assert not switch.succeeds(f"cat /dev/zero > {STATE_DIR}/filler")
        undo = switch.module_command("ovs_stale_restore", run_id="r")
        output = switch.sh(f"{undo} >/tmp/a & {undo} >/tmp/b; wait; cat /tmp/[ab]")
    finally:
        switch.sh(f"umount {STATE_DIR}")

    assert sorted(json.loads(line)["restored"]["flows"] for line in output.split("\n") if line) == [0, 75]
    assert (switch.flows(), switch.rows()) == world
