"""The watcher on a real switch. A port that goes leaves its flows, since no agent runs."""

import contextlib
import time

import pytest

from lab.bridges import Port
from lab.command import QUICK, Command
from lab.host import NUDGE, STATE_DIR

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


def has_cured(switch, port):
    return lambda state: not has_flows(switch, port) and not state["open_run"]


def leak_and_wait_for_cure(switch, watcher, port):
    switch.vsctl("del-port", port.name)
    watcher.wait_for(f"cure {port.number}", has_cured(switch, port), timeout=20)


def test_it_only_reports_unless_told_to_clean(switch, ports, command):
    before = switch.flows()
    with command.watching(*EAGER) as watcher:
        switch.vsctl("del-port", ports[0].name)
        watcher.wait_for("report", lambda state: state["needing_action"])

        assert "Needs action: flows:10:" in watcher.said
        assert (metric(switch, "needs_action"), metric(switch, "cleans")) == (1, 0)
        assert switch.flows() == before
    assert metric(switch, "alive_timestamp_seconds") == 0


def test_it_cleans_what_leaks_after_its_first_start_and_a_module_undoes_that(switch, ports, command):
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


@pytest.mark.slow
def test_it_misses_nothing_that_leaked_while_it_was_stopped(switch, ports, command):
    earlier, meanwhile, *_staying = ports
    switch.vsctl("del-port", earlier.name)
    with command.watching(*CLEANING):
        pass
    switch.vsctl("del-port", meanwhile.name)

    with command.watching(*CLEANING):
        assert [has_flows(switch, port) for port in ports] == [True, False, True, True]


@contextlib.contextmanager
def stopped_vm(switch, port):
    """Its domain is defined, and its row has lost its device."""
    switch.sh(
        "virsh define /dev/stdin",
        stdin=f"""<domain type='qemu'><name>stopped</name><memory unit='MiB'>32</memory><os><type>hvm</type></os>
            <devices><interface type='ethernet'><mac address='{port.mac}'/><target dev='{port.name}'/></interface>
            </devices></domain>""",
    )
    try:
        switch.sh(f"ip link delete {port.name}; ovs-appctl dpctl/del-if netdev@ovs-netdev {port.name}; {NUDGE}")
        yield
    finally:
        switch.sh("virsh undefine stopped")


def test_a_held_finding_is_looked_at_again(switch, ports, command):
    held, first, second, _staying = ports
    with command.watching(*CLEANING) as watcher:
        with stopped_vm(switch, held):
            leak_and_wait_for_cure(switch, watcher, first)
            assert has_flows(switch, held)

        leak_and_wait_for_cure(switch, watcher, second)  # Any look will do, and the beat's is five minutes away.

        assert not has_flows(switch, held)


def test_a_port_that_comes_and_leaks_unreported_during_a_look_is_cured(switch, ports, command):
    brief = Port.numbered(20)
    flood = f"for n in $(seq 400); do ovs-vsctl --no-wait set Interface {ports[3].name} external_ids:n=$n; done"
    wiring = switch.wiring_script(brief.name, brief.number, brief.mac, brief.flows(leaked=True), brief.tag)
    with command.watching("--clean", *QUICK) as watcher:
        with switch.intercepting(
            "ovs-ofctl", "*add-flows*", f"{flood}{wiring}ovs-vsctl del-port {brief.name}", after=True
        ):
            switch.vsctl("del-port", ports[0].name)
            watcher.wait_for("clean", lambda state: state["removed_flows"])

        watcher.wait_for("cure it", has_cured(switch, brief), timeout=20)


def test_a_burst_waits_for_an_operator_and_blocks_no_other_cure(switch, ports, command):
    *burst, single = ports
    with command.watching(*CLEANING, "--max-ports", "2") as watcher:
        looks = watcher.state["looks"]
        switch.vsctl(*(word for port in burst for word in ("--", "del-port", port.name)))
        watcher.wait_for("look", lambda state: state["looks"] > looks)
        leak_and_wait_for_cure(switch, watcher, single)

        assert [has_flows(switch, port) for port in ports] == [True, True, True, False]
        assert (metric(switch, "waiting_ports"), metric(switch, "failing")) == (3, 0)
        assert "The watcher leaves 3 of the stale ports to you" in command("audit", *QUICK[:2]).text

        switch.clean()
        watcher.wait_for("see that", lambda _state: not switch.audit()["watcher"]["stuck"])


def test_an_undo_lasts_until_somebody_else_removes_what_it_put_back(switch, ports, command):
    undone, later, after_restart, last = ports
    with command.watching(*CLEANING, "--keep-runs", "1") as watcher:
        leak_and_wait_for_cure(switch, watcher, undone)
        assert command("restore", "last").status == 0
        # A row that comes and goes with its MAC, so that something concerns this very leak.
        switch.add_dead_row("tapagain", undone.mac)
        switch.vsctl("del-port", "tapagain")
        leak_and_wait_for_cure(switch, watcher, later)  # This prunes the journal of the undone run.
        assert has_flows(switch, undone)

    with command.watching(*CLEANING) as watcher:
        leak_and_wait_for_cure(switch, watcher, after_restart)
        assert has_flows(switch, undone)

        switch.clean()
        leak_and_wait_for_cure(switch, watcher, last)
        switch.sh(f"ip link delete {undone.name}")
        leak_and_wait_for_cure(switch, watcher, switch.wire(undone))


@pytest.mark.slow
def test_it_respects_a_partial_undo_of_another_tools_run_that_it_did_not_see(switch, ports, command):
    undone, removed, later, _staying = ports
    with command.watching(*CLEANING):
        pass
    switch.vsctl("del-port", undone.name, "--", "del-port", removed.name)
    switch.restore(switch.clean()["run_id"], only=[undone.mac])

    with command.watching(*CLEANING) as watcher:
        leak_and_wait_for_cure(switch, watcher, later)

    assert [has_flows(switch, port) for port in ports] == [True, False, False, True]


@pytest.mark.slow
def test_an_undo_that_is_under_way_during_its_look_is_respected(switch, ports, command):
    undone, later, *_staying = ports
    with command.watching(*CLEANING) as watcher:
        leak_and_wait_for_cure(switch, watcher, undone)
        with switch.intercepting("ovs-ofctl", "*add-flows*", f"ovs-vsctl del-port {later.name}; sleep 3", after=True):
            assert command("restore", "last").status == 0
        watcher.wait_for("clean", has_cured(switch, later))

        assert has_flows(switch, undone)


@pytest.mark.slow
def test_the_audit_says_when_its_looks_fail_and_when_it_has_died(switch, ports, command):
    with command.watching(*CLEANING, "--spare", "web-1") as watcher:
        assert "watcher" not in command("audit", *QUICK[:2]).text
        switch.vsctl("del-port", ports[0].name)
        watcher.wait_for("fail", lambda state: state["error"])
        assert "The watcher's looks fail: spare names web-1" in command("audit", *QUICK[:2]).text

        watcher.stop("KILL")
        assert "The watcher has died" in command("audit", *QUICK[:2]).text
