"""Ports that come back, and MACs that are shared. A wrong delete here bypasses a security group."""

import pytest

from lab.cloud import Vm
from lab.shell import wait_for

VRRP = {"ip_address": "192.0.2.1", "mac_address": "00:00:5e:00:01:07"}


@pytest.fixture
def closed_group(neutron):
    return [neutron.security_group(allow_ping=False)]


def test_the_switch_refuses_the_delete_when_the_mac_is_plugged_after_the_last_look(network, here, closed_group):
    neighbour = network.boot(here)
    vm = network.boot(here, security_groups=closed_group).leak()
    steering = [flow for flow in here.flows_of(vm.ofport, vm.mac) if "->reg5" in flow]
    wired = (
        f"until ovs-ofctl dump-flows br-int table=71,dl_src={vm.mac} | grep -q priority=65; do sleep 0.2; done; sleep 2"
    )

    with here.intercepting("ovs-ofctl", "*--bundle*", f"{vm.device_script}\n{vm.row_script()}\n{wired}"):
        here.clean()

    vm.wait_until_wired().finish_booting()
    assert len([flow for flow in here.flows_of(vm.ofport) if f"dl_dst={vm.mac}" in flow]) == len(steering)
    assert neighbour.pings_delivered_to(vm) == 0
    assert vm.reaches(neighbour)

    # What the same delete does without its guard.
    for flow in steering:
        selector = flow.partition(" actions")[0].partition(", ")[2].replace(" ", "")
        here.sh(f"ovs-ofctl --strict del-flows br-int {selector}")
    assert neighbour.pings_delivered_to(vm) > 0


@pytest.mark.slow
def test_the_survivor_of_a_shared_mac_is_named_and_rewired(network, here, closed_group):
    neighbour = network.boot(here)
    survivor = network.boot(here, allowed_address_pairs=[VRRP])
    here.sh(f"""
        ip -n {survivor.namespace} link add vrrp link eth0 address {VRRP["mac_address"]} type macvlan
        ip -n {survivor.namespace} address add {VRRP["ip_address"]}/32 dev vrrp
        ip -n {survivor.namespace} link set vrrp up
        ip -n {survivor.namespace} route add default dev vrrp table 7
        ip -n {survivor.namespace} rule add from {VRRP["ip_address"]} table 7""")
    survivor.finish_booting()
    neighbour.learn(VRRP["ip_address"], VRRP["mac_address"])
    neighbour.wait_to_reach(VRRP["ip_address"])
    # In no group with the survivor, so that the agent has no cause to touch the survivor again.
    network.boot(here, allowed_address_pairs=[VRRP], security_groups=closed_group).leak()
    assert not neighbour.reaches(VRRP["ip_address"])
    shared = here.flows(f"dl_dst={VRRP['mac_address']}")

    held = here.clean()

    [finding] = [finding for finding in held["findings"] if finding["kind"] == "miswired"]
    assert (finding["port_name"], finding["reason_code"]) == (survivor.tap, "steered_to_dead_port")
    assert held["removed"]["flows"] > 0
    assert here.flows(f"dl_dst={VRRP['mac_address']}") == shared

    with neighbour.pinging(survivor) as pings:
        assert here.clean(rewire=True)["rewired"] == [survivor.tap]
    assert here.ofport(survivor.tap) == survivor.ofport
    assert pings["lost"] < pings["sent"] / 2  # The agent rewrites the port's flows, and not in one step.
    assert neighbour.reaches(VRRP["ip_address"])
    assert here.audit(settle_seconds=5)["status"] == "clean"

    network.neutron.update_port(survivor.port, security_groups=closed_group)
    address = VRRP["ip_address"], VRRP["mac_address"]
    wait_for("the closed group to filter", lambda: neighbour.pings_delivered_to(survivor, *address) == 0, timeout=30)


@pytest.mark.slow
def test_a_live_port_that_lost_its_flows_is_rewired(network, here):
    neighbour, vm = network.boot(here), network.boot(here).finish_booting()
    wired = here.flows_of(vm.ofport)
    here.sh(f"ovs-ofctl del-flows br-int in_port={vm.ofport}")
    assert not vm.reaches(neighbour)

    result = here.clean(rewire=True)

    assert [finding["reason_code"] for finding in result["findings"]] == ["lost_flows"]
    vm.wait_to_reach(neighbour)
    here.settle()
    assert len(here.flows_of(vm.ofport)) == len(wired)


@pytest.mark.slow
def test_a_mac_steered_to_the_heir_of_its_number_is_freed(neutron, network, here, there):
    neighbour, departed = network.boot(here), network.boot(here).leak()
    heir = Vm(neutron, network.port(here), here).plug(f"ofport_request={departed.ofport}")
    moved = departed.move_to(there)
    here.settle()
    assert not neighbour.reaches(moved)

    result = here.clean()

    assert [finding["kind"] for finding in result["findings"]] == ["misdirected"]
    assert neighbour.reaches(moved)
    assert neighbour.reaches(heir)
    heir.unplug()
    here.restart_agent()  # It remembers the departed port.


@pytest.mark.slow
def test_rising_counters_mark_a_finding_as_dropping_traffic(network, here):
    neighbour, vm = network.boot(here), network.boot(here).leak()
    assert [finding["dropping_traffic"] for finding in here.audit(settle_seconds=2)["findings"]] == [False]
    neighbour.learn(vm.ip, vm.mac)

    ping = f"ip netns exec {neighbour.namespace} ping -q -i0.1 -w5 {vm.ip} >/dev/null &"
    result = here.module("ovs_stale_info", before=ping, settle_seconds=3)

    assert result["subjects"]["dropping_macs"] == [vm.mac]
