"""The fixes that every release needs: each fault on a real agent without its fix, and none with it."""

import contextlib
import uuid

import pytest

from lab import old_fixes
from lab.churn import Churn
from lab.cloud import Neutron, Vm
from lab.computes import compute
from lab.host import AGENT_UNIT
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
    with compute(f"novs-agent-{uuid.uuid4().hex[:6]}", request.param) as host:
        neutron.wait_for_agents(host)
        host.wait_for_sync()
        host.sh(f"cat >> {host.agent()['site_packages']}/neutron/agent/rpc.py", stdin=SLOW_SERVER)
        network = neutron.network()
        yield neutron, host, network, network.boot(host)


def run_with(host, *fixes):
    host.module("neutron_agent_patch", state="absent")
    host.module("neutron_agent_patch", fixes=[*EARLIER_FIXES, *fixes])
    restart(host)


def run_stock(host):
    host.module("neutron_agent_patch", state="absent")
    restart(host)


def run_as_fixed_by_1_1_0(host):
    old_fixes.put_into(host)
    restart(host)


def restart(host):
    host.restart_agent()
    host.settle()


@contextlib.contextmanager
def slow_agent(host):
    host.sh(f"systemctl kill --kill-who=main --signal=STOP {AGENT_UNIT}")
    try:
        yield
    finally:
        host.sh(f"systemctl kill --kill-who=main --signal=CONT {AGENT_UNIT}")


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


def heirs_flows_when_its_predecessor_goes(network, host, neighbour, **predecessor):
    stopped = network.boot(host, **predecessor).lose_device(keeps_domain=True)
    heir = Vm(network.neutron, network.port(host), host).plug(f"ofport_request={stopped.ofport}").finish_booting()
    neighbour.wait_to_reach(heir)
    stopped.unplug()
    host.settle()
    flows = host.flows(f"reg5={heir.ofport}") if host.flows(f"table=60,in_port={heir.ofport}") else set()
    heir.unplug()
    return flows


def test_a_port_keeps_its_flows_when_the_last_owner_of_its_number_goes(cloud):
    _neutron, host, network, neighbour = cloud
    run_with(host, "skipped_port")
    assert not heirs_flows_when_its_predecessor_goes(network, host, neighbour)

    run_with(host, "skipped_port", "vacated_number")

    assert len(heirs_flows_when_its_predecessor_goes(network, host, neighbour)) > 30
    assert len(heirs_flows_when_its_predecessor_goes(network, host, neighbour, port_security_enabled=False)) > 30


def test_an_heir_does_not_inherit_rules_and_a_restarted_vm_still_follows_its_group(cloud):
    neutron, host, network, neighbour = cloud
    run_with(host, "auto")
    closed = neutron.security_group(allow_ping=False)
    stopped = network.boot(host).lose_device(keeps_domain=True)
    heir = Vm(neutron, network.port(host, security_groups=[closed]), host).plug(f"ofport_request={stopped.ofport}")
    assert not neighbour.pings_delivered_to(heir.finish_booting())

    neighbour.wait_to_reach(stopped.start().finish_booting())

    assert len(host.flows(f"reg5={heir.ofport}")) > 30
    assert not neighbour.pings_delivered_to(heir)
    stopped.unplug()
    heir.unplug()
    host.settle()
    assert not host.flows_of(stopped.ofport, stopped.mac)


def pings_let_in_before_a_returning_port_is_wired(neutron, network, host, stranger):
    vm = network.boot(host, security_groups=[neutron.security_group(allow_ping=False)]).lose_device(keeps_domain=True)
    host.settle()
    with slow_agent(host):
        host.sh(vm.device_script)
        host.nudge_switch()
        assert host.ofport(vm.tap) > 0
        delivered = stranger.pings_delivered_to(vm)
    vm.unplug()
    return delivered


@pytest.fixture
def stranger(cloud):
    """A machine on the same network, behind the physical bridge."""
    neutron, host, network, neighbour = cloud
    vlan = neutron.call("GET", f"networks/{network.id}")["network"]["provider:segmentation_id"]
    machine = Vm(neutron, network.port(host), host)
    host.sh(machine.device_script)
    host.vsctl("add-port", "br-ex", machine.tap, f"tag={vlan}")
    machine.wait_to_reach(neighbour)
    yield machine
    machine.unplug()


def test_a_returning_port_is_no_more_open_than_with_the_stock_agent(cloud, stranger):
    neutron, host, network, _neighbour = cloud
    run_as_fixed_by_1_1_0(host)
    assert pings_let_in_before_a_returning_port_is_wired(neutron, network, host, stranger)
    run_stock(host)
    by_stock = pings_let_in_before_a_returning_port_is_wired(neutron, network, host, stranger)
    assert bool(by_stock) == (neutron.release == 21)  # 21.0.0 removes the filter of a port at -1 by itself.

    run_with(host, "auto")

    assert pings_let_in_before_a_returning_port_is_wired(neutron, network, host, stranger) <= by_stock


def add_dead_rows(host, vm, count):
    names = [f"tapdead{uuid.uuid4().hex[:7]}" for _ in range(count)]
    host.sh("ovs-vsctl" + "".join(vm.row_script().replace(vm.tap, name).replace("ovs-vsctl", " --") for name in names))
    host.settle()
    return names


def flows_lost_to_dead_rows_of_the_same_port(network, host):
    """Which of a port's rows the agent goes by is a matter of chance, so there are many dead ones."""
    vm = network.boot(host).finish_booting()
    before = len(host.flows_of(vm.ofport))
    names = add_dead_rows(host, vm, 20)
    counts = [len(host.flows_of(vm.ofport))]
    host.sh("ovs-vsctl" + "".join(f" -- del-port {name}" for name in names))
    host.settle()
    counts.append(len(host.flows_of(vm.ofport)))
    vm.unplug()
    return before - min(counts)


def test_a_dead_row_costs_its_live_port_no_flows(cloud):
    _neutron, host, network, _neighbour = cloud
    run_as_fixed_by_1_1_0(host)
    assert any(flows_lost_to_dead_rows_of_the_same_port(network, host) > 30 for _attempt in range(3))

    run_with(host, "auto")

    assert flows_lost_to_dead_rows_of_the_same_port(network, host) == 0


def flows_when_a_ports_old_row_goes(network, host):
    """The port has come back on a row of another name, and the dead row is then deleted."""
    old = network.boot(host).lose_device(keeps_domain=True)
    new = Vm(network.neutron, old.port, host, prefix="vhu")
    host.sh(new.device_script)
    new.add_row()
    host.settle()
    host.vsctl("del-port", old.tap)
    host.settle()
    flows = host.flows(f"reg5={host.ofport(new.tap)}")
    new.unplug()
    return flows


def test_a_port_is_not_removed_with_its_dead_row(cloud):
    _neutron, host, network, _neighbour = cloud
    run_with(host, "skipped_port", "vacated_number")
    assert not flows_when_a_ports_old_row_goes(network, host)

    run_with(host, "auto")

    assert len(flows_when_a_ports_old_row_goes(network, host)) > 30


def test_churn_on_a_fixed_agent_leaves_nothing_stale_with_no_cleanup(cloud):
    neutron, host, _network, _neighbour = cloud
    run_with(host, "auto")
    host.clean()  # Of what the other tests have left.

    with Traffic(host) as traffic:
        churn = Churn(neutron, host, traffic, seed=neutron.release)
        for _ in range(SOAK_EVENTS):
            churn.event()
        for vm in churn.stopped:  # A stopped VM keeps its flows for as long as it has its row.
            vm.unplug()
        host.nudge_agent()
        host.settle()

    result = host.audit(min_row_age=0, settle_seconds=2)
    print(dict(churn.counts), result["held_reasons"])
    assert churn.counts["leak"] > 0
    assert (result["subjects"]["stale_ids"], result["summary"]["held_flows"]) == ([], 0), str(result["findings"])
    for vm in churn.live:
        wait_for(f"{vm.tap} to filter as it should", lambda vm=vm: churn.filters_as_it_should(vm), timeout=10)
