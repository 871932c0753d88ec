"""The fixes that every release needs: each fault on a real agent without its fix, and none with it."""

import uuid

import pytest

from lab.churn import Churn
from lab.cloud import Neutron, Vm
from lab.computes import compute
from lab.shell import wait_for
from lab.traffic import Traffic

EARLIER_FIXES = ["lp1992109", "lost_removal"]
SOAK_EVENTS = 40
# Stands for a slow answer from the server, at the place where the agent waits for one.
SLOW_SERVER = """
import os, time
def _slowly(*arguments, _details=CacheBackedPluginApi.get_devices_details_list_and_failed_devices, **options):
    while os.path.exists("/var/lib/neutron/wait"):
        open("/var/lib/neutron/waiting", "w").close()
        time.sleep(0.1)
    return _details(*arguments, **options)
CacheBackedPluginApi.get_devices_details_list_and_failed_devices = _slowly
"""


@pytest.fixture(scope="module", params=[14, 21, 29])
def cloud(request):
    neutron = Neutron(request.param)
    with compute(f"novs-fixed-{uuid.uuid4().hex[:6]}", request.param) as host:
        neutron.wait_for_agents(host)
        host.wait_for_sync()
        host.sh(f"cat >> {host.agent()['site_packages']}/neutron/agent/rpc.py", stdin=SLOW_SERVER)
        network = neutron.network()
        yield neutron, host, network, network.boot(host)


def run_with(host, *fixes):
    host.module("neutron_agent_patch", state="absent")
    host.module("neutron_agent_patch", fixes=[*EARLIER_FIXES, *fixes])
    host.restart_agent()
    host.nudge_agent()
    host.settle()


def race_an_update_with_the_unplug(neutron, network, host):
    """The agent has read its events and is about to look the updated port up, when the row goes."""
    vm = network.boot(host, port_security_enabled=False).finish_booting()
    host.sh("rm -f /var/lib/neutron/waiting; touch /var/lib/neutron/wait")
    neutron.update_port(vm.port, name="updated")
    wait_for("the agent to take the update", lambda: host.succeeds("test -e /var/lib/neutron/waiting"))
    vm.unplug()
    host.sh("sleep 1; rm /var/lib/neutron/wait")
    host.settle()
    host.nudge_agent()
    host.settle()
    return host.flows_of(vm.ofport, vm.mac)


def test_an_update_that_races_with_an_unplug(cloud):
    neutron, host, network, _neighbour = cloud
    run_with(host)
    assert race_an_update_with_the_unplug(neutron, network, host)

    run_with(host, "skipped_port")

    assert not race_an_update_with_the_unplug(neutron, network, host)


def heirs_flows_when_its_predecessor_goes(network, host, neighbour):
    stopped = network.boot(host).lose_device(keeps_domain=True)
    heir = Vm(network.neutron, network.port(host), host).plug(f"ofport_request={stopped.ofport}").finish_booting()
    neighbour.wait_to_reach(heir)
    stopped.unplug()
    host.settle()
    flows = host.flows(f"reg5={heir.ofport}")
    heir.unplug()
    return flows


def test_a_port_keeps_its_flows_when_the_last_owner_of_its_number_goes(cloud):
    _neutron, host, network, neighbour = cloud
    run_with(host, "skipped_port")
    assert not heirs_flows_when_its_predecessor_goes(network, host, neighbour)

    run_with(host, "skipped_port", "vacated_number")

    assert len(heirs_flows_when_its_predecessor_goes(network, host, neighbour)) > 30


def test_churn_on_a_fixed_agent_leaves_nothing_stale_with_no_cleanup(cloud):
    neutron, host, _network, _neighbour = cloud
    run_with(host, "auto")
    host.clean()  # Of what the other tests have left.

    with Traffic(host) as traffic:
        churn = Churn(neutron, host, traffic, seed=neutron.release)
        for _ in range(SOAK_EVENTS):
            churn.event()
        host.nudge_agent()
        host.settle()

    result = host.audit(min_row_age=0, settle_seconds=2)
    print(dict(churn.counts), result["held_reasons"])
    assert churn.counts["leak"] > 0
    assert (result["subjects"]["stale_ids"], result["summary"]["held_flows"]) == ([], 0), result["findings"]
    for vm in churn.live:
        wait_for(f"{vm.tap} to filter as it should", lambda vm=vm: churn.filters_as_it_should(vm), timeout=10)
