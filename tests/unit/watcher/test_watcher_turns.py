"""The watcher removes nothing unless it was told to, and stops for good at the first doubt."""

import pytest

from lab.simulated.host import BUNDLE, DUMP, Killed, kill
from lab.simulated.seams import watch


def leak_after_its_start(host, number=11):
    watch(host, 0.1)
    return host.leak_flows(number)


@pytest.mark.parametrize("clean", [False, True])
def test_it_removes_a_new_leak_only_if_it_was_told_to_clean_and_no_older_one(host, clean):
    older = host.leak_flows(12)
    new = leak_after_its_start(host)

    watch(host, 0.1, clean=clean)

    assert (bool(host.flows_of(new)), bool(host.flows_of(older))) == (not clean, True)


def test_it_halts_after_a_failed_outcome_check(host):
    leak_after_its_start(host)
    host.at(BUNDLE, lambda: host.flows.delete("table=73, priority=80,reg5=0xa "))
    watch(host, 0.1, clean=True, timeout=1)
    later = host.leak_flows(12)

    assert "HALTED" in watch(host, 0.1, clean=True)
    assert host.flows_of(later)


def test_it_halts_after_a_run_that_was_cut_off(host):
    leak_after_its_start(host)
    host.at(BUNDLE, lambda: host.at(DUMP, kill))
    with pytest.raises(Killed):
        watch(host, 0.1, clean=True)
    vm = host.leak_flows(12)

    assert "cut off" in watch(host, 0.1, clean=True)
    assert host.flows_of(vm)


def test_it_halts_if_its_record_is_damaged(host):
    host.state_dir.mkdir()
    (host.state_dir / "watcher-br-int.json").write_text("{")

    assert "HALTED" in watch(host, 0.1, clean=True)


def test_it_removes_nothing_while_its_record_cannot_be_written(host):
    vm = leak_after_its_start(host)
    host.at(DUMP, (host.state_dir / ".watcher-br-int.json.new").mkdir)

    assert "removes nothing" in watch(host, 0.1, clean=True)
    assert host.flows_of(vm)


def test_an_undo_lasts_beside_it(host):
    vm = leak_after_its_start(host)
    watch(host, 0.1, clean=True)
    host.restore()

    watch(host, 6, clean=True)

    assert host.flows_of(vm)


def test_an_undo_that_ends_during_its_look_lasts_too(host):
    vm = leak_after_its_start(host)
    watch(host, 0.1, clean=True)
    watch(host, 0.1, clean=True)
    host.restore()
    undos, aside = host.state_dir / "undos", host.folder / "undos"
    undos.rename(aside)
    host.at(DUMP, lambda: aside.rename(undos))

    watch(host, 0.1, clean=True)

    assert host.flows_of(vm)
