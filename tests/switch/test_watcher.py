"""The watcher on a real switch. A port that goes leaves its flows, since no agent runs."""

import time

import pytest

from lab.bridges import Port
from lab.command import QUICK, Command
from lab.host import STATE_DIR

EAGER = (*QUICK, "--looks-per-minute", "600", "--textfile-dir", "/tmp/textfile")
CLEANING = ("--clean", *EAGER)


@pytest.fixture
def ports(switch):
    switch.with_agents_flows().sh("rm -rf /tmp/textfile")
    return [switch.wire(Port.numbered(number)) for number in range(10, 14)]


@pytest.fixture
def command(switch):
    return Command(switch)


def metric(switch, name):
    lines = switch.sh("cat /tmp/textfile/neutron_ovs_watcher.prom").splitlines()
    return next(int(line.split()[-1]) for line in lines if line.startswith(f"neutron_ovs_watcher_{name}"))


def has_flows(switch, port):
    return bool(switch.flows_of(port.number, port.mac))


def test_it_only_reports_unless_told_to_clean(switch, ports, command):
    before = switch.flows()
    with command.watching(*EAGER) as watcher:
        switch.vsctl("del-port", ports[0].name)
        watcher.wait_for("report", lambda state: state["needing_action"])

        assert "Needs action: flows:10:" in watcher.said
        assert (metric(switch, "needs_action"), metric(switch, "cleans")) == (1, 0)
        assert switch.flows() == before
    assert metric(switch, "alive_timestamp_seconds") == 0


def test_it_cleans_for_the_port_that_went_alone_and_a_module_undoes_that(switch, ports, command):
    earlier, going, spared, _staying = ports
    switch.vsctl("del-port", earlier.name)
    before = switch.flows()
    with command.watching(*CLEANING, "--spare", spared.mac) as watcher:
        switch.vsctl("del-port", going.name, "--", "del-port", spared.name)
        watcher.wait_for("clean", lambda state: state["removed_flows"])

        assert [has_flows(switch, port) for port in ports] == [True, False, True, True]
        assert metric(switch, 'removed_total{what="flows"}') == len(going.flows())
        assert metric(switch, "needs_action") == 1
        assert command("watch").status == 3  # One is enough.
        audit = switch.audit()
        [run] = audit["local_runs"]
        assert (run["origin"]["tool"], audit["watcher"]["running"], audit["notes"][1:]) == ("watcher", True, [])

    switch.restore(run["run_id"])
    assert switch.flows() == before


def test_it_limits_its_looks_and_loses_no_port_by_that(switch, ports, command):
    with command.watching("--clean", *QUICK, "--looks-per-minute", "2") as watcher:
        switch.vsctl("del-port", ports[0].name)
        watcher.wait_for("clean", lambda state: state["removed_flows"])
        switch.vsctl("del-port", ports[1].name)
        time.sleep(4)

        assert (watcher.state["looks"], has_flows(switch, ports[1])) == (2, True)


def test_it_survives_a_restart_of_open_vswitch_and_sees_what_went_meanwhile(switch, ports, command):
    control = "/usr/share/openvswitch/scripts/ovs-ctl"
    with command.watching(*CLEANING) as watcher:
        switch.sh(f"kill -STOP {watcher.pid}; {control} --no-ovs-vswitchd restart")
        switch.vsctl("del-port", ports[0].name)
        switch.sh(f"kill -CONT {watcher.pid}")
        watcher.wait_for("clean", lambda state: state["removed_flows"])
        assert "cannot be heard" in watcher.said

        switch.restart_keeping_flows()
        switch.vsctl("del-port", ports[1].name)
        watcher.wait_for("clean again", lambda state: not has_flows(switch, ports[1]) and not state["open_run"])

        assert [has_flows(switch, port) for port in ports] == [False, False, True, True]
        assert (watcher.state["error"], watcher.state["halted"]) == ("", "")


def test_a_failed_outcome_check_halts_it_until_somebody_resumes_it(switch, ports, command):
    harm = f"/usr/bin/ovs-ofctl del-flows br-int table=71,reg5={ports[3].number}"
    with (
        command.watching(*CLEANING, "--timeout", "2") as watcher,
        switch.intercepting("ovs-ofctl", "*add-flows*", harm),
    ):
        switch.vsctl("del-port", ports[0].name)
        watcher.wait_for("halt", lambda state: state["halted"])
    assert metric(switch, "halted") == 1
    assert "failed its outcome check" in switch.audit()["watcher"]["halted"]

    with command.watching(*CLEANING) as watcher:
        switch.vsctl("del-port", ports[1].name)
        watcher.wait_for("report", lambda _state: "Needs action: flows:11:" in watcher.said)
        assert has_flows(switch, ports[1])

        assert command("watch", "--resume").status == 0
        watcher.wait_for("clean", lambda _state: not has_flows(switch, ports[1]))
    assert metric(switch, "halted") == 0


@pytest.mark.parametrize("victims", ["$MODULE", "$MODULE {watcher}"], ids=["its look", "all of it"])
def test_a_change_that_was_cut_off_before_its_check_halts_it(switch, ports, command, victims):
    with command.watching(*CLEANING) as watcher:
        kill = f"kill -KILL {victims.format(watcher=watcher.pid)}"
        with switch.intercepting("ovs-ofctl", "*add-flows*", kill, after=True):
            switch.vsctl("del-port", ports[0].name)
            watcher.wait_for("be killed", lambda _state: switch.succeeds("test -e /tmp/intercepted.status"))

    with command.watching(*CLEANING) as watcher:
        assert "was cut off before its outcome was checked" in watcher.state["halted"]


def test_a_damaged_record_halts_it(switch, ports, command):
    switch.write(f"{STATE_DIR}/watcher-br-int.json", "{}")

    with command.watching(*CLEANING) as watcher:
        assert "may have held a halt" in watcher.state["halted"]
