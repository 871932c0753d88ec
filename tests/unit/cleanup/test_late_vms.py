"""A VM that comes for a row which has been removed."""

import json

import pytest

from lab.simulated.host import EAGER, RESCUER, TRANSACTION, WAIT


def its_device(host, vm):
    host.devices.add(vm.name)


def its_domain(host, vm):
    host.libvirt.define(vm)


@pytest.mark.parametrize("comes", [its_device, its_domain])
def test_a_vm_that_comes_just_after_the_removal_gets_its_row_back(host, comes):
    vm = host.leak_row(11)
    host.at(WAIT, lambda: comes(host, vm), skip=2)

    result = host.cleanup(min_row_age=0)

    assert vm.name in host.switch.row_names
    assert (result["removed"]["rows"], len(result["put_back"])) == (0, 1)


@pytest.mark.parametrize("options", [{}, {"approved": []}])
def test_a_vm_that_comes_later_gets_its_row_back_from_the_next_clean_up_with_no_approval(host, options):
    vm = host.leak_row(11)
    host.cleanup(**EAGER)
    host.clock.sleep(3600)
    its_device(host, vm)
    its_domain(host, vm)

    assert host.cleanup(**options)["put_back"]
    assert vm.name in host.switch.row_names


def test_a_row_that_went_days_ago_is_not_put_back(host):
    vm = host.leak_row(11)
    host.cleanup(**EAGER)
    host.clock.sleep(3 * 86400)
    its_device(host, vm)

    assert not host.cleanup()["changed"]


def test_no_row_goes_unless_the_rescuer_has_started(host):
    vm = host.leak_row(11)
    for attempt in range(2):
        host.fail_at(RESCUER, skip=attempt)

    assert "No row was removed" in host.cleanup(fails=True, **EAGER)["msg"]
    assert (vm.name in host.switch.row_names, host.journals()) == (True, "")


@pytest.mark.parametrize(("comes", "minutes", "seconds"), [(its_device, 20, 2), (its_domain, 1, 12)])
def test_the_rescuer_gives_a_late_vm_its_row_within_seconds(host, comes, minutes, seconds):
    vm, rows = host.leak_row(11), []
    host.cleanup(**EAGER)
    host.at(WAIT, lambda: comes(host, vm), skip=60 * minutes)
    host.at(WAIT, lambda: rows.extend(host.switch.row_names), skip=60 * minutes - 1)
    late = host.moments.count(WAIT) + 60 * minutes + seconds

    host.rescuer()

    assert (vm.name in rows, vm.name in host.switch.row_names) == (False, True)
    assert host.moments[: len(host.moments) - host.moments[::-1].index(TRANSACTION)].count(WAIT) <= late


def test_a_later_runs_rescuer_serves_an_earlier_runs_rows_and_none_that_nobody_wants(host):
    early = host.leak_row(11)
    host.cleanup(**EAGER)
    unwanted = host.leak_row(12)
    host.cleanup(**EAGER)
    its_device(host, early)
    host.at(WAIT, (host.state_dir / "rescue-br-int.pyz").unlink, skip=3)

    host.rescuer()

    assert (early.name in host.switch.row_names, unwanted.name in host.switch.row_names) == (True, False)


def test_the_rescuer_does_not_wait_for_another_run_to_end(host):
    vm = host.leak_row(11)
    host.cleanup(timeout=1, **EAGER)
    host.take_lock()
    its_device(host, vm)

    host.rescuer()

    assert vm.name in host.switch.row_names


def test_a_row_that_nova_has_made_again_and_then_deleted_is_not_put_back(host):
    vm = host.leak_row(11)
    host.cleanup(**EAGER)
    host.boot(vm)
    host.at(WAIT, lambda: host.switch.delete_port(vm.name))
    transactions = host.moments.count(TRANSACTION)

    host.rescuer()

    assert host.moments.count(TRANSACTION) == transactions


@pytest.mark.parametrize("by", ["a later rescuer", "the next clean-up"])
def test_nor_is_it_put_back_by_what_comes_after_that_rescuer(host, by):
    vm = host.leak_row(11)
    host.cleanup(**EAGER)
    host.boot(vm)
    host.rescuer()
    host.leak_row(12)
    host.cleanup(**EAGER)

    host.switch.delete_port(vm.name)  # Its device and its domain go a moment later.
    host.at(WAIT, (host.state_dir / "rescue-br-int.pyz").unlink, skip=3)
    host.rescuer() if by == "a later rescuer" else host.cleanup()

    assert vm.name not in host.switch.row_names


def test_a_served_row_is_forgotten_once_it_could_not_be_put_back_anyway(host):
    def served_after_a_return(number):
        vm = host.leak_row(number)
        host.cleanup(**EAGER)
        host.boot(vm)
        host.rescuer()
        return len(json.loads((host.state_dir / "served-br-int.json").read_text())["removals"])

    counts = [served_after_a_return(11), served_after_a_return(12)]
    host.clock.sleep(3 * 86400)

    assert [*counts, served_after_a_return(13)] == [1, 2, 1]
