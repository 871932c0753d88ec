"""When a restarted agent counts as synced. The lab cannot hold a real agent in each of these states."""

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._agent import sync
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.flow import parse_flows
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._model.snapshot import Row
from lab.bridges import Port

LIVE, LOST = Port.numbered(10), Port.numbered(11)


@pytest.mark.parametrize(
    ("old_flows", "sweeps_late", "synced"),
    [
        ([], False, True),
        (LOST.flows(leaked=True), False, False),
        (LOST.flows(leaked=True), True, True),
        (LIVE.flows(), True, False),
    ],
)
def test_only_an_agent_that_sweeps_late_may_leave_old_flows_and_never_a_live_ports(
    monkeypatch, old_flows, sweeps_late, synced
):
    monkeypatch.setattr(sync, "neutron_ports", lambda _switch: [Row("u", LIVE.name, "br-int", LIVE.number, {}, tag=1)])

    assert sync._are_mere_leftovers(None, parse_flows(old_flows), sweeps_late) == synced


def test_a_port_that_is_not_traced_before_or_after_a_restart_has_no_paths_to_lose():
    traced, failing, untraced = ["VLAN", "paths", "DVR flows"], ["VLAN"], ["VLAN", "not traced"]

    assert sync.losses({"tap1": traced}, {"tap1": failing}) == ["tap1 (paths, DVR flows)"]
    assert sync.losses({"tap1": traced, "tap2": untraced}, {"tap1": untraced, "tap2": failing}) == []
