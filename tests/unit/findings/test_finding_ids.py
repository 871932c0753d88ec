"""A clean-up is never wider than what was asked, shown or approved."""

import pytest

from lab.bridges import SHARED_FLOWS, Port, findings_of
from lab.modules import run_module
from lab.recordings import FOLDER

FIRST, SECOND = Port(14, "fa:16:3e:00:00:01", 1), Port(14, "fa:16:3e:00:00:02", 1)


def stale_by_id(flows):
    return {each.id: each for each in findings_of([*SHARED_FLOWS, *flows], []) if each.is_stale}


def test_an_id_does_not_pass_to_the_flows_of_a_second_vm_that_leaks_on_the_same_number():
    [seen] = stale_by_id(FIRST.flows(leaked=True))
    # The agent replaces the flows that match the number, and leaves those that steer the first VM's MAC.
    left = [flow for flow in FIRST.flows(leaked=True) if "reg5=" not in flow]

    [(later, finding)] = stale_by_id([*left, *SECOND.flows(leaked=True)]).items()

    assert finding.macs == (FIRST.mac, SECOND.mac)
    assert later != seen


@pytest.mark.parametrize("name", ["tap0a1b2c3d-4e", "0a1b2c3d-4e5f-4a6b-8c7d-9e0f1a2b3c4d", "web-1"])
def test_an_audit_says_that_an_accepted_name_may_be_among_the_stale_flows(name):
    accepted = [{"name": name, "why": "a ticket is open", "until": "2999-01-01"}]

    result = run_module("ovs_sosreport_info", path=FOLDER / "stein-native-leaked", accepted=accepted)

    assert any("known only by their MAC" in note for note in result["notes"])
