"""A restart has succeeded when the predecessor's flows are gone."""

import uuid

import pytest

from lab.cloud import Neutron
from lab.computes import compute

BRIDGES = {"br-int": 82, "br-ex": 0, "br-tun": 20}  # With a table that the agent sweeps.
LEFTOVER = "cookie=0xdead,table={},priority=77,dl_dst=fa:16:3e:00:de:ad,actions=drop"


@pytest.fixture(scope="module", params=[14, 29])
def cloud(request):
    neutron = Neutron(request.param)
    with compute(f"novs-agent-{uuid.uuid4().hex[:6]}", request.param, tunnels="1") as host:
        neutron.wait_for_agents(host)
        host.wait_for_sync()
        yield neutron, host


def leave_flow(host, bridge, table):
    host.sh(f"ovs-ofctl -O OpenFlow13 add-flow {bridge} {LEFTOVER.format(table)}")


def has_leftover(host, bridge):
    return "0xdead" in host.sh(f"ovs-ofctl -O OpenFlow13 dump-flows {bridge}")


def interfaces(host):
    return sorted(host.vsctl("--format=csv", "--columns=_uuid,name,ofport,external_ids", "list", "Interface").split())


def test_an_agent_without_ports_is_not_waited_for(cloud):
    _neutron, host = cloud
    leave_flow(host, "br-int", 82)

    assert host.module("neutron_agent_restart", sync_timeout=60)["ports_checked"] == 0

    assert has_leftover(host, "br-int")


@pytest.mark.parametrize("module", ["neutron_agent_restart", "neutron_agent_rollout"])
def test_a_quiet_agent_has_swept_each_bridge_and_no_port_has_changed(cloud, module):
    neutron, host = cloud
    network = neutron.network()
    vms = [network.boot(host).finish_booting() for _ in range(2)]
    for bridge, table in BRIDGES.items():
        leave_flow(host, bridge, table)
    before = interfaces(host)

    with vms[0].pinging(vms[1]) as pings:
        host.module(module, **({"restart": "always", "fixes": []} if module == "neutron_agent_rollout" else {}))
        left = [bridge for bridge in BRIDGES if has_leftover(host, bridge)]

    assert left == []
    assert interfaces(host) == before
    assert pings["lost"] < pings["sent"] / 20
    assert not host.alarms(settle_seconds=2)


def test_flows_that_the_agent_never_sweeps_are_not_waited_for(cloud):
    neutron, host = cloud
    neutron.network().boot(host).finish_booting()
    host.sh("""ovs-vsctl add-br br-old -- set Bridge br-old datapath_type=netdev \\
        -- add-port br-old phy-br-old -- set Interface phy-br-old type=patch options:peer=int-br-old \\
        -- add-port br-int int-br-old -- set Interface int-br-old type=patch options:peer=phy-br-old""")
    leave_flow(host, "br-old", 0)  # As on a bridge that was taken out of bridge_mappings.
    leave_flow(host, "br-int", 94)

    host.module("neutron_agent_restart", sync_timeout=60)

    assert has_leftover(host, "br-old")
    assert has_leftover(host, "br-int") == (neutron.release == 29)
