"""What the watcher takes and leaves, when it looks, and when it says that it is stuck."""

import os
import shutil
import subprocess
import time

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._audit.survey import Survey
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._audit.verdicts import judge
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._findings import look
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._findings.finding import waits
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._findings.selection import Selection
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.memory import Memory
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.snapshot import Row
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._settings.groups import CleanupSettings
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._state.records import Record
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._state.watcher_record import (
    WatcherRecord,
    WatcherState,
)
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._watcher import triage
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._watcher.pace import Pace
from lab.bridges import SHARED_FLOWS, Port, snapshot_of
from lab.shell import REPO

A, B, C, D = map(Port.numbered, range(10, 14))


class Libvirt(look.Evidence):
    def __init__(self, owned):
        self._macs = {port.mac for port in owned}

    def owns(self, row):
        return look.Answer(look.YES, waits("owned", "")()) if row.mac in self._macs else look.Answer(look.NO, None)


def dead_row(port, uuid):
    ids = {"iface-id": port.id, "attached-mac": port.mac, "vm-uuid": port.id}
    return Row(uuid, port.name, "br-int", -1, ids, error="No such device", tag=port.tag)


class Host:
    """Gives `decide` one look after another, and keeps what it remembers."""

    def __init__(self, **chosen):
        self.chosen, self.left_alone, self.undos = {"max_ports": 2, "min_row_age": 0, **chosen}, None, {}

    def look(self, *leaked, rows=(), owned=(), live=(), flows=None, undone=(), may_clean=True, **snapshot):
        """Returns the kind and the MAC of what is taken."""
        chosen = CleanupSettings(self.chosen)
        lines = [*SHARED_FLOWS, *(flow for port in leaked for flow in port.flows(leaked=True))]
        dead = [dead_row(port, f"{port.number}-{len(self.undos)}") for port in rows]
        seen = snapshot_of(lines if flows is None else flows, live, dead)._replace(**snapshot)
        seen = look.Look(seen, [Libvirt(owned)], Memory({}), chosen)
        judged = judge(seen)
        survey = Survey(seen, judged, Selection.of(chosen).apply(judged, seen))
        self.undos = {**self.undos, f"run{len(self.undos)}": 1} if undone else self.undos
        self.decision = triage.decide(survey, self.left_alone, self.undos, undone, chosen, may_clean)
        self.left_alone = self.decision.left_alone
        return {(finding.kind.name, *finding.macs) for finding in self.decision.take}

    def records(self):
        """What a clean-up of the last decision would journal."""
        return [Record.of(each, each.remedy.remove_row and copy_of(each.row)) for each in self.decision.take]


def copy_of(row):
    return {"interface": {"name": row.name}, "port": {"name": row.name}}


def flows_of(*ports):
    return {("flows", port.mac) for port in ports}


@pytest.fixture
def host():
    """It was clean at the first start."""
    started = Host()
    started.look()
    return started


def test_it_leaves_what_was_there_first_until_that_has_gone():
    host = Host()

    assert host.look(A, rows=[B]) == set()
    assert host.look(A, C, rows=[B]) == flows_of(C)
    assert host.look() == set()
    assert host.look(A, rows=[B]) == {("flows", A.mac), ("row", B.mac)}


def test_what_a_stopped_vm_owns_is_taken_once_it_is_let_go_even_if_it_was_there_first():
    host = Host()

    assert host.look(A, rows=[A], owned=[A]) == set()
    assert host.look(A, rows=[A]) == {("flows", A.mac), ("row", A.mac)}


def test_a_leak_that_is_left_stays_so_when_another_port_takes_its_number_until_that_port_leaks_too():
    host, heir = Host(), Port(A.number, B.mac, A.tag)
    steering = [flow for flow in A.flows(leaked=True) if f"dl_dst={A.mac}" in flow and "->reg5" in flow]
    host.look(A)

    assert host.look(A, live=[heir]) == set()
    assert host.look(flows=[*SHARED_FLOWS, *steering, *heir.flows()], live=[heir]) == set()
    assert host.look(flows=[*SHARED_FLOWS, *steering, *heir.flows(leaked=True)]) == {("flows", A.mac, heir.mac)}


@pytest.mark.parametrize("restart", [{"flows": []}, {"awaits_flows": True}])
def test_a_restart_of_open_vswitch_makes_it_forget_nothing(restart):
    host = Host()
    host.look(A)
    host.look(**restart)

    assert host.look(A) == set()


def test_a_first_start_during_such_a_restart_waits_for_the_flows():
    host = Host()
    host.look(flows=[], awaits_flows=True)

    assert host.look(A) == set()


def test_a_burst_waits_and_blocks_nothing_before_or_after(host):
    assert host.look(A, B) == flows_of(A, B)
    assert (host.look(A, B, C), host.decision.waiting_ports) == (set(), 3)
    assert (host.look(A, B, C, D), host.decision.waiting_ports) == (flows_of(D), 3)
    assert (host.look(A), host.decision.waiting_ports) == (set(), 1)
    assert (host.look(), host.decision.waiting_ports) == (set(), 0)


def test_the_rows_of_a_burst_do_not_make_a_second_one_when_they_come_of_age(host):
    host.chosen["min_row_age"] = 3600
    host.look(A, B, C, rows=[A, B, C])
    host.chosen["min_row_age"] = 0

    assert (host.look(A, B, C, D, rows=[A, B, C]), host.decision.waiting_ports) == (flows_of(D), 3)


def test_a_higher_max_ports_releases_a_burst(host):
    host.look(A, B, C)
    host.chosen["max_ports"] = 3

    assert (host.look(A, B, C), host.decision.waiting_ports) == (flows_of(A, B, C), 0)


def test_what_is_spared_is_neither_taken_nor_counted(host):
    host.chosen["spare"] = [A.mac]

    assert host.look(A, B, C) == flows_of(B, C)


def test_what_leaks_while_it_may_not_clean_is_taken_when_it_may(host):
    assert (host.look(A, B, C, may_clean=False), host.decision.waiting_ports) == (set(), 0)
    assert host.look(A) == flows_of(A)


def test_what_an_undo_put_back_stays_until_somebody_else_removes_it(host):
    host.look(A, rows=[B])
    removed = host.records()

    assert host.look(A, rows=[B], undone=removed) == set()
    assert host.look(A, C, rows=[B]) == flows_of(C)
    host.look()
    assert host.look(A, rows=[B]) == {("flows", A.mac), ("row", B.mac)}


def test_a_partial_undo_holds_only_its_part(host):
    host.look(A, B)
    host.look(A, undone=host.records())

    assert host.look(A, B) == flows_of(B)


def test_what_it_leaves_alone_outlasts_its_process_and_joins_a_record_of_release_1_1_0(tmp_path):
    shutil.copy(REPO / "tests/data/formats/1.1.0/host/watcher-br-int.json", tmp_path)
    warnings, host = [], Host()
    record = WatcherRecord(str(tmp_path), "br-int", warnings)
    assert (record.read().left_alone, record.describe().stuck) == (None, "")

    host.look(A)
    record.write(record.read()._replace(left_alone=host.left_alone))
    host.left_alone = record.read().left_alone

    assert host.look(A, B) == flows_of(B)
    assert (record.read().removed_flows, warnings) == (58, [])


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        ({}, ""),
        ({"halted": "Run 1 did harm."}, "has stopped cleaning. Run 1 did harm."),
        ({"error": "No switch."}, "looks fail: No switch. Read its log"),
        ({"waiting_ports": 105}, "leaves 105 of the stale ports to you"),
        ({"alive_at": 1.0}, "has died"),
        ({"alive_at": 0.0, "error": "No switch.", "waiting_ports": 105}, ""),
    ],
)
def test_its_record_says_why_it_is_stuck(tmp_path, state, cause):
    record = WatcherRecord(str(tmp_path), "br-int", [])
    record.write(WatcherState(**{"alive_at": time.time(), "pid": os.getpid(), **state}))

    stuck = record.describe().stuck
    assert cause in stuck
    assert bool(stuck) == bool(cause)


def test_a_watcher_that_was_killed_is_known_to_be_dead_at_once(tmp_path):
    with subprocess.Popen(["true"]) as ended:
        record = WatcherRecord(str(tmp_path), "br-int", [])
    record.write(WatcherState(time.time(), pid=ended.pid))

    assert ("has died" in record.describe().stuck, record.describe().running) == (True, False)


def test_it_looks_every_five_minutes_and_an_event_only_makes_that_sooner():
    pace = Pace(6)
    pace.looked(1000, 1001, has_failed=False)
    moments = [pace.due]
    for now, is_urgent in ((1002, False), (1003, True), (1003.5, True), (1003.5, False)):
        pace.wake(now, is_urgent)
        moments.append(pace.due)

    assert moments == [1300, 1030, 1004, 1004, 1004]


def test_ports_that_keep_changing_leave_looks_for_ports_that_go():
    pace = Pace(6)
    for now in range(1000, 1200):
        pace.wake(now, is_urgent=False)
        if pace.due <= now:
            pace.looked(now, now, has_failed=False)
    for now in range(1200, 1208, 2):
        pace.wake(now, is_urgent=True)
        assert pace.due == now + 1
        pace.looked(now + 1, now + 1, has_failed=False)


def test_the_watchers_pace_bounds_its_looks_and_backs_off():
    pace, starts, now = Pace(6), [], 1000.0
    for _ in range(60):
        now = max(now, pace.earliest)
        starts.append(now)
        pace.looked(now, now + 1, has_failed=False)
        now += 1
    pauses = []
    for _ in range(8):
        now += 1000
        pace.looked(now, now, has_failed=True)
        pauses.append(pace.earliest - now)

    assert starts[:6] == [1000.0 + second for second in range(6)]
    assert min(later - earlier for earlier, later in zip(starts, starts[6:], strict=False)) == 60
    assert pauses == [5, 10, 20, 40, 80, 160, 300, 300]
