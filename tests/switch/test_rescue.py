"""A VM that comes for its row after the clean-up has ended, and runs that are cut off."""

import pytest

from lab.command import QUICK, Command
from lab.host import STATE_DIR
from lab.shell import wait_for


def gets_its_row(switch, name):
    switch.sh(switch.device_script(name))
    return wait_for(f"{name} to get its row back", lambda: switch.ofport(name) > 0, timeout=20)


def test_a_late_vm_gets_its_row_back_with_no_second_run(switch):
    late, orphan = switch.add_dead_rows(2)
    ids = switch.vsctl("get", "Interface", late, "external_ids")
    run_id = switch.clean(min_row_age=0)["run_id"]

    assert gets_its_row(switch, late)

    assert (switch.rows(), switch.vsctl("get", "Interface", late, "external_ids")) == ({late}, ids)
    wait_for("the journal to forget it", lambda: switch.restore("")["runs"][0]["rows"] == 1, timeout=10)
    assert switch.restore(run_id)["restored"]["rows"] == 1
    assert switch.rows() == {late, orphan}


def test_one_process_serves_the_rows_of_several_runs_and_ends_when_none_is_left(switch):
    command, names = Command(switch), []
    for start in range(2):
        names += switch.add_dead_rows(1, start)
        # As from a timer, whose processes systemd ends with it.
        line = f"systemd-run --quiet --wait --pipe /opt/lab-neutron-ovs cleanup --min-row-age 0 {' '.join(QUICK)}"
        assert command.pasted(line).status == 0
    wait_for("the first process to end", lambda: len(switch.rescuers()) == 1, timeout=10)

    assert all(gets_its_row(switch, name) for name in names)

    wait_for("the process to end", lambda: not switch.rescuers(), timeout=30)
    assert not switch.sh(f"find {STATE_DIR} -name 'rescue*'")


def test_a_late_vm_does_not_wait_for_another_runs_lock(switch):
    [name] = switch.add_dead_rows(1)
    switch.clean(min_row_age=0)
    holder = switch.sh(f"setsid flock --no-fork {STATE_DIR} sleep 60 </dev/null >/dev/null 2>&1 & echo $!").strip()

    try:
        assert gets_its_row(switch, name)
    finally:
        switch.sh(f"kill {holder}")


def test_no_row_goes_unless_the_process_has_started(switch):
    [name] = switch.add_dead_rows(1)
    switch.sh(f"mkdir -p {STATE_DIR}/rescue-br-int.pyz")

    result = switch.clean(min_row_age=0, fails=True)

    assert "No row was removed" in result["msg"]
    assert (switch.rows(), switch.restore("")["runs"]) == ({name}, [])


@pytest.mark.slow
def test_a_vm_still_gets_its_row_after_a_quarter_of_an_hour(switch):
    [name] = switch.add_dead_rows(1)
    switch.clean(min_row_age=0)

    switch.sh("sleep 910")

    assert gets_its_row(switch, name)


def test_a_run_that_was_killed_before_its_delete_lists_nothing_as_removed(switch, leaked):
    flows = switch.flows()
    with switch.intercepting("ovs-ofctl", "*--bundle*", "kill -KILL $MODULE", instead=True):
        switch.sh(switch.module_command("ovs_stale", settle_seconds=0, run_id="killed"), check=False)
    assert switch.flows() == flows

    [killed] = switch.restore("")["runs"]
    assert (killed["flows"], killed["was_cut_off"]) == (0, True)
    assert "removed nothing" in Command(switch)("restore").text

    switch.clean()
    assert [run["flows"] for run in switch.restore("")["runs"]] == [0, len(leaked.stale)]


def test_a_run_that_was_killed_after_its_delete_lists_what_went(switch, leaked):
    with switch.intercepting("ovs-ofctl", "*--bundle*", "kill -KILL $MODULE", after=True):
        switch.sh(switch.module_command("ovs_stale", settle_seconds=0), check=False)

    assert [run["flows"] for run in switch.restore("")["runs"]] == [len(leaked.stale)]
