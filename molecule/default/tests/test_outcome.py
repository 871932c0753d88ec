"""Harm to a live port, with a real agent to cause it or to mend it."""

import pytest

from lab.churn import VRRP
from lab.cloud import Vm
from lab.playbooks import playbook
from lab.traffic import Traffic
from lab.trunks import Trunk

BUNDLE = ("ovs-ofctl", "*--bundle*")
ROW_DELETE = ("ovsdb-client", '*\\"delete\\"*')


@pytest.fixture
def closed_group(neutron):
    return [neutron.security_group(allow_ping=False)]


@pytest.mark.slow
def test_a_vm_that_restarts_on_a_departed_vms_number_keeps_its_rules_until_it_is_rewired(network, here, closed_group):
    neighbour, heir = network.boot(here), network.boot(here, security_groups=closed_group)
    # Only the neighbour may ping the departed VM, so the stranger shows any moment without a filter.
    stranger, only_neighbour = network.boot(here), network.neutron.security_group(allow_ping=False)
    rule = {"direction": "ingress", "protocol": "icmp", "remote_ip_prefix": f"{neighbour.ip}/32"}
    network.neutron.create("security_group_rule", security_group_id=only_neighbour, **rule)
    departed = network.boot(here, security_groups=[only_neighbour]).leak()
    assert neighbour.pings_delivered_to(heir) == 0

    heir.lose_device(keeps_domain=True).start(f"ofport_request={departed.ofport}")
    here.settle()

    assert (heir.ofport, neighbour.pings_delivered_to(heir)) == (departed.ofport, 2)
    here.clean()
    [finding] = here.audit(settle_seconds=1)["findings"]
    assert (finding["port_name"], finding["reason_code"], finding["needs_action"]) == (
        heir.tap,
        "inherited_rules",
        True,
    )

    with Traffic(here) as traffic:
        heir.meet(stranger)
        traffic.watch("heir", heir, stranger, closed=True)
        result = here.clean(rewire=True)
        here.settle()
        episodes = traffic.episodes()

    assert (result["rewired"], result["outcome"], result["after"]["status"]) == ([heir.tap], "proven", "clean")
    assert neighbour.pings_delivered_to(heir) == 0
    # The Stein agent drops a few packets whenever it writes a port's flows.
    assert {episode.fault for episode in episodes} <= {"cut off"}
    assert sum(episode.pings for episode in episodes) < 20 < traffic.sent
    heir.unplug()
    here.restart_agent()  # It remembers the departed port.


def test_a_port_that_loses_flows_during_a_cleanup_is_mended_and_fails_the_host(network, here, closed_group):
    neighbour, vm = network.boot(here), network.boot(here, security_groups=closed_group)
    lost = network.boot(here).leak()

    with here.intercepting(*BUNDLE, f"ovs-ofctl del-flows br-int dl_dst={vm.mac}", after=True):
        result = here.clean(fails=True)

    assert "They are whole again" in result["msg"]
    assert (result["rewired"], result["stop_run"]) == ([vm.tap], True)
    assert neighbour.pings_delivered_to(vm) == 0
    assert vm.reaches(neighbour)
    assert not here.flows_of(lost.ofport, lost.mac)


@pytest.mark.slow
def test_the_agent_taking_a_shared_macs_flows_during_a_cleanup_is_reported_and_is_no_harm(network, here):
    staying, leaving = (network.boot(here, allowed_address_pairs=[VRRP]) for _ in range(2))
    network.boot(here).leak()
    is_steered = f"/usr/bin/ovs-ofctl dump-flows br-int dl_dst={VRRP['mac_address']} | grep table=60"
    unplug = f"ovs-vsctl del-port {leaving.tap}; while {is_steered}; do sleep 0.1; done"

    with here.intercepting(*BUNDLE, unplug, after=True):
        result = here.clean()

    assert (result["outcome"], result["rewired"]) == ("proven", [])
    [alarm] = [finding for finding in result["after"]["findings"] if finding["needs_action"]]
    assert (alarm["port_name"], alarm["reason_code"]) == (staying.tap, "lost_flows")


@pytest.mark.slow
def test_a_row_is_held_if_the_agent_would_take_a_shared_macs_steering_with_it(network, here):
    leaving, staying = (network.boot(here, allowed_address_pairs=[VRRP]).finish_booting() for _ in range(2))
    steering = f"table=60,dl_dst={VRRP['mac_address']}"
    leaving.lose_device(wakes_agent=False)

    first, once_its_flows_are_gone = here.clean(min_row_age=0), here.clean(min_row_age=0)

    assert first["removed"]["flows"]
    assert first["held_reasons"]["shared_mac"] == once_its_flows_are_gone["held_reasons"]["shared_mac"] == 1
    assert leaving.tap in here.rows()
    assert here.flows(steering)

    neither_held_nor_hidden = "_minding_address_pairs(_unless_a_mac_is_shared(finding, look), look)", "finding"
    with here.mutated("_audit/verdicts.py", *neither_held_nor_hidden):
        unguarded = here.clean(min_row_age=0, rescue_seconds=4, fails=True)
    assert [harm["port_name"] for harm in unguarded["harmed"]] == [staying.tap]


@pytest.mark.slow
def test_a_subport_with_its_parents_mac_is_left_alone_and_can_be_rewired(neutron, network, here):
    sub_network = neutron.network("203.0.113.0/24")
    trunk, neighbour = Trunk(network, sub_network, here), sub_network.boot(here)
    parent, sub = trunk.vms
    network.boot(here).leak()
    wired = here.flows_of(parent.ofport) | here.flows_of(sub.ofport)

    assert here.clean()["after"]["status"] == "clean"
    assert here.flows() >= wired

    here.sh(f"ovs-ofctl del-flows br-int in_port={sub.ofport}")
    assert not sub.reaches(neighbour, 1)
    assert here.clean(rewire=True)["rewired"] == [sub.row_name]
    sub.wait_to_reach(neighbour)
    trunk.unplug()


def test_a_vm_that_returns_to_its_row_during_the_delete_gets_its_network(network, here):
    neighbour, vm = network.boot(here), network.boot(here).lose_device()
    here.write("/tmp/libvirt-starts-it", f"sleep 2\n{vm.device_script}")

    # os-vif finds the row as it wants it, and libvirt later makes the tap and no row.
    with here.intercepting(*ROW_DELETE, f"{vm.row_script()}; bash /tmp/libvirt-starts-it &"):
        result = here.clean(min_row_age=0, rescue_seconds=4)

    assert (result["removed"]["rows"], len(result["put_back"])) == (0, 1)
    neighbour.wait_to_reach(vm.wait_until_wired())


@pytest.mark.slow
def test_neutron_shows_a_return_before_the_host_can(neutron, network, here, there):
    neighbour, vm = network.boot(here), Vm(neutron, network.port(there), here).add_row()
    body = f'{{"port": {{"binding:host_id": "{here.neutron_name}"}}}}'
    url, headers = f"{neutron.url}/v2.0/ports/{vm.id}", {"Content-Type": "application/json"}
    request = f"Request({url!r}, {body.encode()}, {headers}, method='PUT')"
    here.write("/tmp/bind.py", f"from urllib.request import *\nbuild_opener(ProxyHandler({{}})).open({request})")

    with here.intercepting(*ROW_DELETE, "python3 /tmp/bind.py"):
        run = playbook("cleanup", [here], environment=neutron.credentials)

    assert vm.tap in here.rows()
    assert run.host(here)["removed"]["rows"] == 0
    assert "it was put back" in run.output
    neighbour.wait_to_reach(vm.start())
