"""Each reason code is provoked by a fault, on a host or in files that give no finding without it."""

import pytest

from lab.field import Case
from lab.simulated.faults import ACTION, HELD, NO_ACTION, SCENES
from lab.simulated.host import EAGER, codes

# These hold a port's flows as well as its row.
WHOLLY_HELD = ("vm_stopped", "libvirt_unavailable", "port_arriving", "number_inherited", "steered_to_dead_port")


def verdicts(result, code):
    return {(each["verdict"], each["needs_action"]) for each in result["findings"] if each["reason_code"] == code}


@pytest.mark.parametrize("name", SCENES)
def test_a_fault_gets_its_reason_and_only_what_is_stale_goes(host, name):
    scene = SCENES[name]
    vm = scene.second_vm(host)
    assert codes(host.audit()) == []

    options = scene.fault(host, vm) or {}
    result = host.cleanup(**{**EAGER, **options})

    assert verdicts(result, scene.code) == {(scene.verdict, scene.needs_action)}
    assert set(result["removed"]["ids"]) == set(result["subjects"]["stale_ids"])
    assert scene.code not in WHOLLY_HELD or not result["changed"]


def lose_device(report):
    report.edit("ovs[d-][bv]*", r"error +: \[\]\n(?=external_ids.*attached-mac)", 'error : "(No such device)"\n')
    return report.edit("ovs[d-][bv]*", r"(?s)(name +: tap(?:(?!\n\n).)*?\nofport +): \d+", r"\1: -1")


def vm_defined(report):
    lose_device(report)
    next(report.path.rglob("virsh_*")).unlink()


def age_unknown(report):
    lose_device(report).edit("virsh_*", r".*instance-.*\n")
    next(report.path.rglob("instance-*.xml")).unlink()


def cut_dump(report):
    report.edit("*dump-flows_br-int", r"(?m)^.*table=24, .*priority=0 .*$", "...")


def incomplete_report(report):
    cut_dump(report)
    report.edit("*dump-flows_br-int", r"priority=9,in_port=\d+", "priority=9,in_port=77")


FILE_SCENES = {
    vm_defined: (HELD, NO_ACTION),
    age_unknown: (HELD, ACTION),
    cut_dump: (HELD, ACTION),
    incomplete_report: (HELD, ACTION),
}


@pytest.mark.parametrize("fault", FILE_SCENES)
def test_a_fault_in_a_sosreport_gets_its_reason_and_nothing_is_called_stale(tmp_path, fault):
    report = Case("frozen-switch", tmp_path).edit("*", 'flow-restore-wait="true"')
    assert codes(report.audit()) == []

    fault(report)
    result = report.audit()

    assert verdicts(result, fault.__name__) == {FILE_SCENES[fault]}
    assert result["subjects"]["stale_ids"] == []
