"""VXLAN with l2population, the ARP responder and DVR: what a clean-up leaves, against what a restart leaves."""

import contextlib
import re

import pytest

from lab import routers
from lab.computes import compute

BRIDGES = ("br-int", "br-tun", "br-ex")


@pytest.fixture(params=[14, 29])
def cloud(request, clouds):
    neutron = clouds(request.param)
    with contextlib.ExitStack() as stack:
        names = (f"novs-vxlan{request.param}{letter}" for letter in "ab")
        hosts = [stack.enter_context(compute(name, request.param, dvr="true", tunnels="true")) for name in names]
        stack.callback(neutron.vms.clear)
        for host in hosts:
            neutron.wait_for_agents(host)
            routers.start_l3_agent(neutron, host)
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


def test_a_cleanup_leaves_nothing_that_hurts_and_a_restart_would_take(cloud):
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
    moved = routers.with_gateway(vm.leak().move_to(there), shared).finish_booting()
    its_peer.wait_to_reach(last_of_its_network.leak().move_to(there).finish_booting())
    assert not neighbour.reaches(moved)
    assert not behind_router.reaches(moved)

    assert here.clean()["after"]["status"] == "clean"

    for sender in (neighbour, behind_router):
        sender.wait_to_reach(moved)
    cleaned = everything(here)
    here.restart_agent()
    here.nudge_agent()
    here.settle()
    restarted = everything(here)
    print(tag, vm.ofport, vm.mac, last_of_its_network.ofport, last_of_its_network.mac)
    print(*sorted(cleaned - restarted), "-- restart only:", *sorted(restarted - cleaned), sep="\n")
    assert cleaned == restarted
