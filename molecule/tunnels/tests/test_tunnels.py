"""VXLAN with l2population, the ARP responder and DVR: what a clean-up leaves, against what a restart leaves."""

import re

import pytest

from lab import routers
from lab.computes import with_tunnels_and_dvr

BRIDGES = ("br-int", "br-tun", "br-ex")


@pytest.fixture(params=[14, 29])
def cloud(request, clouds):
    neutron = clouds(request.param)
    with with_tunnels_and_dvr(neutron, 2) as hosts:
        for host in hosts:
            routers.start_agent(neutron, host)
        yield neutron, *hosts


def everything(host):
    """Each bridge's flows, without their cookies and without those that the switch learns."""
    dumps = {name: host.sh(f"ovs-ofctl -O OpenFlow13 --no-stats --no-names dump-flows {name}") for name in BRIDGES}
    return {
        (name, re.sub(r"cookie=\w+, ?| ?reset_counts", "", line).strip())
        for name, dump in dumps.items()
        for line in dump.splitlines()
        if "hard_timeout" not in line.partition("actions=")[0]
    }


def test_a_restart_would_take_only_flows_that_hurt_no_vm(cloud):
    neutron, here, there = cloud
    vxlan = {"provider:network_type": "vxlan"}
    shared, routed, lonely = (neutron.network(f"10.9.{number}.0/24", **vxlan) for number in range(3))
    routers.join(shared, routed)
    neighbour, vm = (routers.with_gateway(shared.boot(here), shared) for _ in range(2))
    behind_router = routers.with_gateway(routed.boot(here), routed)
    last_of_its_network, its_peer = lonely.boot(here), lonely.boot(there)
    its_peer.wait_to_reach(last_of_its_network)
    behind_router.wait_to_reach(vm)
    tag = here.vsctl("get", "Port", last_of_its_network.tap, "tag")
    tunnel_id = neutron.call("GET", f"networks/{lonely.id}")["network"]["provider:segmentation_id"]
    moved = routers.with_gateway(vm.leak().move_to(there), shared).finish_booting()
    last_of_its_network.leak()
    assert here.flows_of(last_of_its_network.ofport, last_of_its_network.mac)
    if neutron.release == 14:  # To 29, the news of the move is a reason to drop all but one of its flows.
        assert not neighbour.reaches(moved)
        assert not behind_router.reaches(moved)

    after = here.clean()["after"]

    assert not after["needs_action"]
    assert after["held_reasons"] == ({} if neutron.release == 14 else {"no_sibling": 1})
    for sender in (neighbour, behind_router):
        sender.wait_to_reach(moved)
    newcomer = lonely.boot(here).finish_booting()  # The flows that were left serve it.
    newcomer.wait_to_reach(its_peer)
    lonely.boot(there).wait_to_reach(newcomer)
    newcomer.unplug()
    here.settle()
    cleaned = everything(here)
    here.restart_agent()
    here.nudge_agent()
    here.settle()
    restarted = everything(here)
    names_network = re.compile(rf"(dl_vlan={tag}|tun_id={tunnel_id:#x})\b").search
    of_that_network = {(bridge, flow) for bridge, flow in cleaned if bridge == "br-tun" and names_network(flow)}
    held = {(bridge, flow) for bridge, flow in cleaned if flow.startswith("table=1,") and f"dl_dst={vm.mac}" in flow}
    assert of_that_network
    assert cleaned - restarted == of_that_network | held
    assert not restarted - cleaned
