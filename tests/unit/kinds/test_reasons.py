"""Each reason code is provoked by a fault, on a host or in files that give no finding without it."""

import pytest

from lab.field import Case
from lab.simulated.faults import SCENES
from lab.simulated.host import EAGER, codes
from lab.sosreport_faults import SOSREPORT_SCENES

# These hold a port's flows as well as its row.
WHOLLY_HELD = (
    "vm_stopped",
    "steered_to_other_port",
    "libvirt_unavailable",
    "port_arriving",
    "number_inherited",
    "steered_to_dead_port",
)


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


@pytest.mark.parametrize("fault", SOSREPORT_SCENES)
def test_a_fault_in_a_sosreport_gets_its_reason_and_nothing_is_called_stale(tmp_path, fault):
    report = Case("frozen-switch", tmp_path).edit("*", 'flow-restore-wait="true"')
    assert codes(report.audit()) == []

    fault(report)
    result = report.audit()

    assert verdicts(result, fault.__name__) == {SOSREPORT_SCENES[fault]}
    assert result["subjects"]["stale_ids"] == []
