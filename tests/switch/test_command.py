"""The command on a live switch, beside the modules."""

import pytest

from lab.bridges import Port
from lab.command import PATH, QUICK, Command
from lab.host import STATE_DIR

LOST = "fa:16:3e:fc:fb:0c"
AT_ONCE = QUICK[:2]


@pytest.fixture
def command(switch):
    return Command(switch)


def test_the_printed_cure_and_the_printed_undo_work_when_pasted(switch, leaked, command):
    before = switch.flows()

    audit = command("audit", *AT_ONCE, "--state-dir", "/tmp/other state")
    cured = command.pasted(f"{audit.after('Cure:')} {' '.join(QUICK)}")
    assert (audit.status, cured.status, len(before - switch.flows())) == (2, 0, 38)
    assert switch.succeeds("test -d '/tmp/other state/journal'")

    assert command.pasted(cured.after("Undo:")).status == 0
    assert switch.flows() == before
    switch.sh("rm -r '/tmp/other state'")


def test_the_command_and_the_modules_undo_each_others_runs(switch, leaked, command):
    before = switch.flows()

    run_id = command("cleanup", *QUICK, "--json", "--note", "INC-42").json["run_id"]
    assert command("audit", *AT_ONCE).status == 0
    [told] = switch.audit()["local_runs"]
    assert (told["run_id"], told["flows"], told["origin"]["tool"], told["origin"]["note"]) == (
        run_id,
        75,
        "command",
        "INC-42",
    )
    switch.restore(run_id)
    assert switch.flows() == before

    run_id = switch.clean()["run_id"]
    assert run_id in command("restore").text
    assert command("restore", "last").status == 0
    assert switch.flows() == before
    assert command("restore", "a-typo").status == 3


def test_a_rehearsal_changes_nothing_and_shows_each_flow(switch, leaked, command):
    before = switch.state()

    said = command("cleanup", "--check", "--diff", *QUICK)

    assert (said.status, said.text.count("\n- cookie=")) == (2, 75)
    assert switch.state() == before


def test_it_waits_for_the_modules_lock(switch, leaked, command):
    before = switch.flows()

    said = command.pasted(f"mkdir {STATE_DIR}; flock {STATE_DIR} {PATH} cleanup --timeout 1")

    assert (said.status, "Another run holds" in said.text) == (3, True)
    assert switch.flows() == before


def test_its_audit_starts_a_rows_clock_for_the_modules(switch, command):
    switch.with_agents_flows().add_dead_rows(1)

    assert command("audit", *AT_ONCE, "--check").status == 0
    assert not switch.succeeds(f"test -e {STATE_DIR}")
    command("audit", *AT_ONCE)
    switch.sh("sleep 1")

    assert switch.clean(min_row_age=1)["removed"]["rows"] == 1


def test_a_switch_that_does_not_answer_is_no_clean_one(switch, command):
    with switch.frozen("ovs-vswitchd"):
        assert command("audit", "--timeout", "1").status == 3
    assert "Run it as root" in command.pasted(f"setpriv --reuid=65534 {PATH} audit").text


def test_why_names_a_cure_that_works_when_pasted(switch, leaked, command):
    said = command("why", LOST, *AT_ONCE)

    assert (said.status, said.text[:6]) == (2, "BROKEN")
    assert command.pasted(f"{said.after('Cure:')} {' '.join(QUICK)}").status == 0
    assert not switch.flows_of(21)


def test_removing_all_that_is_stale_leaves_what_leaked_after_the_audit(switch, command):
    *shown, later = (switch.wire(Port.numbered(number)) for number in (10, 11, 12))
    switch.with_agents_flows()
    for port in shown:
        switch.vsctl("del-port", port.name)
    line = command("audit", *AT_ONCE).after("Remove all that is stale:")
    switch.vsctl("del-port", later.name)

    command.pasted(line)

    assert [bool(switch.flows_of(port.number)) for port in (*shown, later)] == [False, False, True]


def test_the_cure_that_a_rehearsal_prints_keeps_its_settings(switch, leaked, command):
    rehearsal = command("cleanup", "--check", *QUICK, "--note", "INC-42", "--max-ports", "500")

    assert "--max-ports 500" in rehearsal.after("Cure:")
    command.pasted(rehearsal.after("Cure:"))
    [run] = switch.audit()["local_runs"]
    assert (run["origin"]["note"], len(run["ids"])) == ("INC-42", 1)
    assert command("restore").after("Undo the newest:").endswith(run["run_id"])
