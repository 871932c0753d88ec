"""Each piece of evidence that holds a row which would otherwise be stale."""

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._core.flow import FlowDump
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._core.snapshot import Domain, Evidence, Row, Snapshot
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._engine.verdicts import judge
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._witnesses.neutron import read_answers

ROW = Row("u", "tap1", "br-int", -1, {"iface-id": "p", "vm-id": "vm"}, error="(No such device)")
NOW = 10_000


def answers(asked=("p",), age=0):
    return {"neutron": read_answers({"as_of": NOW - age, "asked_port_ids": asked, "ports": []}, NOW)}


@pytest.mark.parametrize(
    ("row", "evidence", "code"),
    [
        ({}, {}, "orphaned_row"),
        ({}, {"first_seen": {}}, "too_young"),
        ({}, {"first_seen": {"u": NOW * 2}}, "too_young"),
        ({}, {"devices": {"tap1"}}, "port_arriving"),
        ({}, {"domains": [Domain("vm", "a", True, frozenset())]}, "vm_on_host"),
        ({}, {"domains": [Domain("other", "a", True, frozenset({"tap1"}))]}, "vm_without_device"),
        ({"error": "(Address family not supported)"}, {}, "other_error"),
        ({"type": "dpdkvhostuserclient"}, {}, "not_vm_port"),
        ({}, answers(), "port_gone"),
        ({}, answers(asked=()), "neutron_not_asked"),
        ({}, answers(age=301), "neutron_unavailable"),
    ],
)
def test_the_verdict_on_a_row(row, evidence, code):
    snapshot = Snapshot("br-int", FlowDump(), frozenset(), [ROW._replace(**row)], [], [])

    [finding] = judge(snapshot, Evidence(NOW, [], first_seen={"u": 0})._replace(**evidence), 3600)

    assert finding.why.code == code
