"""Neutron's features write per-port flows of other shapes. On a healthy host none of them is stale."""

import pytest

from lab import routers
from lab.shell import wait_for
from lab.trunks import Trunk


@pytest.fixture
def routed(neutron, network, here):
    """Two VMs on different networks behind a distributed router."""
    routers.start_agent(neutron, here)
    networks = network, neutron.network("198.51.100.0/24")
    routers.join(*networks)
    vms = [routers.with_gateway(each.boot(here), each) for each in networks]
    vms[0].wait_to_reach(vms[1])
    return vms


def limited(neutron, network, host):
    policy = neutron.create("policy", "qos/policies", name="limited")["id"]
    rules = f"qos/policies/{policy}"
    neutron.create("dscp_marking_rule", f"{rules}/dscp_marking_rules", dscp_mark=26)
    neutron.create("bandwidth_limit_rule", f"{rules}/bandwidth_limit_rules", max_kbps=9000, direction="ingress")
    return network.boot(host, qos_policy_id=policy)


def test_a_router_a_trunk_qos_and_a_disabled_port_are_left_alone(neutron, network, routed, here):
    sub_network = neutron.network("203.0.113.0/24")
    parent, sub = Trunk(network, sub_network, here).vms
    shaped, disabled = limited(neutron, network, here), network.boot(here)
    pairs = [routed, (routed[0], parent), (sub_network.boot(here), sub), (routed[0], shaped)]
    neutron.update_port(disabled.port, admin_state_up=False)
    wait_for("the dead VLAN", lambda: here.vsctl("get", "Port", disabled.tap, "tag") == "4095")
    for sender, receiver in pairs:
        sender.wait_to_reach(receiver)
    here.settle()
    healthy = here.flows()
    assert any("ip_dscp" in flow for flow in healthy)
    assert any("table=2," in flow and shaped.mac in flow for flow in healthy)  # DVR, for a VLAN network.

    assert here.agent(preflight=True)["has_routers"]
    assert [(f["port_name"], f["needs_action"]) for f in here.audit(settle_seconds=1)["findings"]] == [
        (disabled.tap, False)
    ]
    lost = limited(neutron, network, here).leak()
    result = here.clean(min_row_age=0)

    assert result["removed"]["flows"] > 30
    assert not here.flows_of(lost.ofport, lost.mac)
    assert here.flows() >= healthy
    assert {finding["kind"] for finding in here.audit()["findings"]} <= {"qos", "dead_vlan"}
    assert all(sender.reaches(receiver) for sender, receiver in pairs)
    assert not routed[0].reaches(disabled)
