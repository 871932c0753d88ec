"""Each piece of evidence that holds a row which would otherwise be stale."""

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._audit.verdicts import judge
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._findings.look import Look
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.domain import Domain
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.memory import Memory, Sighting
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.snapshot import Row
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._settings.groups import RowAgeSettings
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._system.clock import Moment
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._witnesses.devices import DeviceList
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._witnesses.libvirt import Domains
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._witnesses.neutron import Answers
from lab.bridges import Port, snapshot_of

ROW = Row("u", "tap1", "br-int", -1, {"iface-id": "p", "vm-id": "vm"}, error="(No such device)")
NOW = 10_000
LIVE = Port.numbered(10)
LIVE_VM = Domain(LIVE.id, "live", True, frozenset())


def answers(asked=("p",), age=0):
    return {"neutron": [Answers({"as_of": NOW - age, "asked_port_ids": asked, "ports": []}, NOW)]}


def verdict(row, sightings=None, devices=(), domains=(LIVE_VM,), neutron=(), live=(LIVE,), others=()):
    snapshot = snapshot_of([], live, [row, *others])
    memory = Memory({"u": Sighting(0, NOW)} if sightings is None else sightings)
    witnesses = [DeviceList(set(devices), {}, "br-int"), Domains(domains, snapshot), *neutron]
    [finding] = [each for each in judge(Look(snapshot, witnesses, memory, RowAgeSettings())) if each.kind.name == "row"]
    return finding.why.code


@pytest.mark.parametrize(
    ("row", "evidence", "code"),
    [
        ({}, {}, "orphaned_row"),
        ({}, {"sightings": {}}, "too_young"),
        ({}, {"devices": {"tap1"}}, "port_arriving"),
        ({}, {"domains": [Domain("vm", "a", True, frozenset())]}, "vm_on_host"),
        ({}, {"domains": [Domain("other", "a", True, frozenset({"tap1"}))]}, "vm_without_device"),
        ({"error": "(Address family not supported)"}, {}, "other_error"),
        ({"type": "dpdkvhostuserclient"}, {}, "not_vm_port"),
        ({}, answers(), "port_gone"),
        ({}, answers(asked=()), "neutron_not_asked"),
        ({}, answers(age=301), "neutron_unavailable"),
        ({}, {"domains": []}, "libvirt_unavailable"),
        ({}, {"domains": [], **answers()}, "libvirt_unavailable"),
        ({}, {"domains": [Domain("unrelated", "a", True, frozenset())]}, "libvirt_unavailable"),
        ({}, {"domains": [], "live": []}, "orphaned_row"),
    ],
)
def test_the_verdict_on_a_row(row, evidence, code):
    assert verdict(ROW._replace(**row), **evidence) == code


@pytest.mark.parametrize(("owner", "code"), [({"owner": "kuryr"}, "orphaned_row"), ({}, "libvirt_unavailable")])
def test_a_containers_port_is_no_vm_that_libvirt_must_know(owner, code):
    container = Row("c", "tap2", "br-int", 9, {"iface-id": "c", "vm-uuid": LIVE.id, **owner})

    assert verdict(ROW, domains=[], live=[], others=[container]) == code


@pytest.mark.parametrize(
    ("now", "age"),
    [
        (Moment(NOW + 7200, "boot", 505), 5),
        (Moment(NOW - 7200, "boot", 505), 5),
        (Moment(NOW + 7200, "next boot", 60), 60),
        (Moment(NOW - 7200, "next boot", 60), 0),
    ],
)
def test_an_age_survives_a_clock_that_jumps(now, age):
    assert now.since(Moment(NOW, "boot", 500)) == age
