"""An undo puts back what a run removed, and never over anything newer."""

import pytest

from lab.simulated.host import BUNDLE, EAGER, TRANSACTION
from lab.simulated.vms import Vm

GONE, OTHER_MAC = Vm.numbered(11), "fa:16:3e:99:99:99"


def reasons(result):
    return " ".join(each["reason"] for each in result["skipped_entries"])


@pytest.fixture
def flows_removed(host):
    host.leak_flows(GONE)
    host.cleanup()
    return host


@pytest.fixture
def row_removed(host):
    host.leak_row(GONE)
    host.switch.set("Interface", GONE.name, ofport_request=30)
    host.cleanup(**EAGER)
    return host


def test_all_that_a_run_removed_comes_back_once(host):
    host.add_qos(of=host.leak_flows(host.leak_row(11)))
    host.leak_tap(12)
    host.add_trunk(13, has_vm=False)
    host.add_qos(ids={"id": "another port", "_type": "linux-noop"})
    host.agent.is_deaf = True
    before = host.contents()
    assert len(host.cleanup(**EAGER)["removed"]["ids"]) == 5

    assert host.restore()["outcome"] == "proven"

    assert host.contents() == before
    assert host.switch.row(GONE.name, "Port")["tag"] == 1
    assert not host.restore()["changed"]
    assert len(host.restore(run_id="")["runs"][0]["undos"]) == 1


def test_check_mode_restores_nothing(flows_removed):
    assert flows_removed.restore(check=True)["changed"]
    assert not flows_removed.flows_of(GONE)


def test_only_restores_no_other_vm(host):
    other = host.leak_flows(12)
    host.leak_flows(GONE)
    host.cleanup()

    host.restore(only=[GONE.mac])

    assert (bool(host.flows_of(GONE)), bool(host.flows_of(other))) == (True, False)


def test_an_undo_waits_for_the_lock(flows_removed):
    flows_removed.take_lock()

    assert "Another run holds" in flows_removed.restore(fails=True, timeout=1)["msg"]


def test_no_flow_comes_back_to_a_number_that_is_in_use_again(flows_removed):
    flows_removed.boot(GONE._replace(mac=OTHER_MAC), wired=False)

    assert "Ofport 11 is in use again" in reasons(flows_removed.restore())
    assert not flows_removed.flows_of(GONE)


def test_no_steering_comes_back_for_a_mac_that_is_in_use_again(flows_removed):
    flows_removed.boot(GONE._replace(number=12), wired=False)

    assert f"{GONE.mac} is in use again" in reasons(flows_removed.restore())
    assert not flows_removed.flows.matching(GONE.mac)


def test_a_newer_flow_with_the_same_match_stays(flows_removed):
    flows_removed.flows.add("table=73,priority=80,reg5=0xb actions=drop")

    assert "A newer flow" in reasons(flows_removed.restore())
    assert flows_removed.flows.matching("priority=80,reg5=0xb actions=drop")


def test_no_flow_comes_back_to_a_bridge_that_is_no_longer_the_agents(flows_removed):
    flows_removed.flows.delete("table=23")

    assert not flows_removed.restore()["changed"]


def test_a_port_that_comes_back_during_the_undo_keeps_its_flows_and_stops_no_other_ports_undo(host):
    other = host.leak_flows(12)
    host.leak_flows(GONE)
    host.cleanup()
    host.at(BUNDLE, lambda: host.boot(GONE._replace(number=13)))

    assert "came back during the undo" in reasons(host.restore())
    assert not host.flows.matching(r"0xb\b")
    assert host.flows_of(other)


def test_no_flow_comes_back_without_a_guard(flows_removed):
    flows_removed.flows.add("table=60,priority=100 actions=NORMAL")

    assert "in its guard's way" in reasons(flows_removed.restore())
    assert not flows_removed.flows_of(GONE)


def test_a_switch_that_refuses_the_flows_fails_the_undo(flows_removed):
    for attempt in range(2):
        flows_removed.fail_at(BUNDLE, skip=attempt)

    assert flows_removed.restore(fails=True)["restored"]["flows"] == 0


def test_an_undo_that_failed_half_way_is_checked_too(flows_removed):
    flows_removed.at(BUNDLE, lambda: flows_removed.flows.delete("table=73, priority=80,reg5=0xa "))
    for attempt in range(2):
        flows_removed.fail_at(BUNDLE, skip=attempt)

    assert flows_removed.restore(fails=True, timeout=1)["outcome"] == "harmed"


def test_an_undo_is_checked_like_any_change(flows_removed):
    flows_removed.at(BUNDLE, lambda: flows_removed.flows.delete("table=73, priority=80,reg5=0xa "))

    assert flows_removed.restore(fails=True, timeout=1)["outcome"] == "harmed"


def edit_journal(host, edit):
    [path] = host.state_dir.glob("journal/*/*.jsonl")
    path.write_text(edit(path.read_text()))


def test_a_line_of_the_journal_that_is_no_ports_flow_is_not_added(flows_removed):
    edit_journal(flows_removed, lambda text: text.replace('"flows": [', '"flows": ["priority=9999 actions=drop", '))

    assert "damaged" in reasons(flows_removed.restore())
    assert not flows_removed.flows.matching("priority=9999")


def test_a_damaged_journal_gives_its_whole_records_and_fails(host):
    host.leak_flows(GONE)
    host.leak_flows(12)
    host.cleanup()
    edit_journal(host, lambda text: text[:-20])

    assert "not whole" in host.restore(fails=True)["msg"]
    assert host.flows_of(GONE)


@pytest.mark.parametrize(
    ("newer", "name", "reason"),
    [
        (GONE, GONE.name, "A newer row is named"),
        (GONE, "qvo" + GONE.name[3:], "is now live as"),
        (GONE._replace(number=12), None, "is now live as"),
    ],
    ids=["its name", "its port id", "its MAC"],
)
def test_no_row_comes_back_when_a_live_row_has_taken_its_place(row_removed, newer, name, reason):
    row_removed.plug(newer, name)
    if name and name.startswith("qvo"):
        row_removed.switch.set_ids(name, {"attached-mac": OTHER_MAC})

    transactions = row_removed.moments.count(TRANSACTION)

    assert reason in reasons(row_removed.restore())
    assert row_removed.moments.count(TRANSACTION) == transactions


def test_a_row_does_not_take_back_a_number_that_another_port_has(row_removed):
    row_removed.boot(30)

    assert row_removed.restore()["restored"]["rows"] == 1
    assert "ofport_request" not in row_removed.switch.row(GONE.name)


@pytest.mark.parametrize("rival", [(GONE, "qvo" + GONE.name[3:]), (30,)], ids=["its port id", "its number"])
def test_ovsdb_refuses_a_row_whose_place_is_taken_during_the_undo(row_removed, rival):
    row_removed.at(TRANSACTION, lambda: row_removed.plug(*rival))

    assert row_removed.restore()["restored"]["rows"] == 0
    assert GONE.name not in row_removed.switch.row_names


def test_no_row_comes_back_when_a_port_that_is_not_bound_yet_has_its_mac(row_removed):
    row_removed.plug(GONE._replace(number=12), wired=False)

    assert "is now live as" in reasons(row_removed.restore())


def test_a_full_disk_fails_the_undo(row_removed):
    row_removed.switch.database.write_error = "I/O error"

    assert "refused to restore" in row_removed.restore(fails=True)["msg"]


def test_a_qos_row_that_os_vif_has_made_again_is_not_doubled(host):
    host.add_qos(of=host.leak_row(GONE))
    host.cleanup(**EAGER)
    host.add_qos()

    assert host.restore()["restored"]["rows"] == 1
    assert len(host.switch.database.tables["QoS"]) == 1
