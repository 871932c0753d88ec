"""Faults on a VM's whole path, on real agents: shown by traffic, named first by why, found by the audit, and cured."""

import contextlib
import itertools
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab.asking import audit_with, why_with
from lab.cloud import Vm
from lab.cures import run_cure_in_cloud
from lab.domains import Domain, running
from lab.playbooks import playbook
from lab.routed_cloud import OUTSIDE, SORTS, exchanges_datagrams, routed_cloud
from lab.router_faults import FAULTS, LARGE
from lab.shell import wait_for

ONE_SCREEN = 24


@pytest.fixture(scope="module")
def cloud():
    with routed_cloud() as cloud:
        yield cloud


def findings(cloud, settle_seconds=1):
    results = {host: audit_with(cloud.neutron, host, settle_seconds) for host in cloud.hosts}
    assert not [gap for each in results.values() for gap in each["not_checked"] if "routers" in gap or "DHCP" in gap]
    return [(host, each) for host, result in results.items() for each in result["findings"]]


def alarms(cloud, settle_seconds=1):
    """A port that a cure has replaced may leak its flows, which is no fault of the path."""
    return [
        pair for pair in findings(cloud, settle_seconds) if pair[1]["needs_action"] and pair[1]["verdict"] != "stale"
    ]


def why(cloud, **question):
    return playbook("why", cloud.hosts, environment=cloud.neutron.credentials, **question).report


def cure(cloud, answer, **blanks):
    command = answer["cure"]
    for blank, value in blanks.items():
        command = command.replace(blank, value)
    if command.startswith(("openstack", "ansible-playbook")):
        run_cure_in_cloud(cloud.neutron, cloud.hosts, command)
    else:
        next(host for host in cloud.hosts if host.name == answer["host"]).sh(command)


def check(cloud, code, works, question, words=""):
    """After the fault has been caused. `words` are what `why` and the audit share, where that is not the whole text."""
    assert not works()

    answer, found = why(cloud, **question), alarms(cloud)

    print("\n".join(answer["lines"]))
    assert answer["verdict"] == "broken"
    if words:
        assert words in answer["cause"]
        assert {each["reason_code"] for _host, each in found if words in each["reason"]} == {code}, found
    else:
        same = (each for host, each in found if (host.name, each["reason"]) == (answer["host"], answer["cause"]))
        assert [each["reason_code"] for each in same] == [code], found
    assert len(answer["lines"]) <= ONE_SCREEN

    cure(cloud, answer)

    cloud.wait_for("the traffic to pass again", works)
    return [(host, each) for host, each in found if host.name != answer["host"]]


def test_why_visits_only_the_host_that_serves_a_floating_ip(cloud):
    tenant, [_own, other] = cloud.tenants["dvr"], cloud.hosts

    run = playbook("why", cloud.hosts, environment=cloud.neutron.credentials, vm=tenant.floating_ip, peer=OUTSIDE)

    assert (run.report["verdict"], other.name in run.output) == ("fine", False)
    assert f"{tenant.floating_ip} is {tenant.public.ip}" in run.output


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_of_a_router_or_a_dhcp_server(cloud, name):
    fault = FAULTS[name]
    tenant = cloud.tenants[fault.sort]

    def works():
        return fault.traffic.works(cloud, tenant)

    wait_for("the traffic to pass", lambda: cloud.are_agents_idle() and works())
    fault.cause(cloud)

    elsewhere = check(cloud, fault.code, works, fault.traffic.question(tenant))

    assert len(elsewhere) == name.endswith("where"), elsewhere
    for host, finding in alarms(cloud) if elsewhere else ():
        cure(cloud, {"cure": finding["cure"], "host": host.name})
    cloud.wait_for("the router", lambda: cloud.is_whole(tenant))
    assert alarms(cloud) == []


def test_two_active_instances_of_an_ha_router(cloud):
    tenant = cloud.tenants["ha"]
    namespace = f"qrouter-{tenant.router}"
    [spare] = set(cloud.hosts) - set(cloud.holders(namespace, "qg-"))

    spare.sh(f"ip netns exec {namespace} iptables -I INPUT -p vrrp -j DROP")

    def answers_to_arp():
        arping = f"arping -b -c1 -w1 -I eth0 {tenant.floating_ip} | grep -c 'reply from'"
        return int(cloud.outside.sh(arping, check=False))

    wait_for("both to answer", lambda: len(cloud.holders(namespace, "qg-")) == 2, timeout=30)
    time.sleep(10)  # Its agent tells Neutron.
    check(
        cloud,
        "several_active",
        lambda: answers_to_arp() == 1 == len(cloud.holders(namespace, "qg-")),
        {"vm": tenant.floating_ip},
        "may not hear each other",
    )


def test_an_uplink_whose_mtu_is_too_small(cloud):
    tenant = cloud.tenants["dvr"]
    assert LARGE.works(cloud, tenant)

    tenant.public.host.vsctl("set", "Interface", "eth1", "mtu_request=1300")

    assert cloud.floating_ip_works(tenant)
    check(cloud, "tunnel_too_small", lambda: LARGE.works(cloud, tenant), LARGE.question(tenant), "adds 50, but eth1")
    assert alarms(cloud) == []


@pytest.fixture
def spare(cloud):
    """A VM of its own, and whether a neighbour on the other host reaches it."""
    tenant = cloud.tenants["legacy"]
    vm = cloud.boot(tenant.networks[0], tenant.private.host).finish_booting()
    tenant.public.wait_to_reach(vm)
    yield vm, lambda: tenant.public.reaches(vm, 1)
    cloud.neutron.delete(vm)


def test_a_port_that_is_bound_to_another_host(cloud, spare):
    vm, works = spare
    with running(vm):
        cloud.neutron.update_port(vm.port, **{"binding:host_id": cloud.hosts[0].neutron_name})
        wait_for("the agents to follow", lambda: not works(), timeout=30)

        check(cloud, "bound_to_other_host", works, {"vm": vm.ip})


def test_a_binding_that_has_failed(cloud):
    tenant, neutron = cloud.tenants["legacy"], cloud.neutron
    host, network = tenant.private.host, tenant.networks[0]
    with losing_its_heartbeat(neutron, host):
        vm = Vm(neutron, network.port(host), host)
    Domain(vm)
    host.sh(vm.device_script)
    vm.add_row()
    host.settle(4)

    check(cloud, "binding_failed", lambda: tenant.public.reaches(vm, 1), {"vm": vm.ip})
    neutron.delete(vm)


@contextlib.contextmanager
def losing_its_heartbeat(neutron, host):
    """Neutron binds no port to an agent that it does not know."""
    query = f"agents?binary=neutron-openvswitch-agent&host={host.neutron_name}"
    host.sh(f"kill -STOP {host.agent_pid()}")
    neutron.call("DELETE", f"agents/{neutron.call('GET', query)['agents'][0]['id']}")
    yield
    host.sh(f"kill -CONT {host.agent_pid()}")
    neutron.wait_for_agents(host)


def test_a_port_that_is_down_on_purpose_is_the_cause_and_no_alarm(cloud, spare):
    vm, works = spare
    cloud.neutron.update_port(vm.port, admin_state_up=False)
    wait_for("the agent to follow", lambda: not works(), timeout=30)

    answer = why(cloud, vm=vm.ip)

    assert ("administratively down" in answer["cause"], alarms(cloud)) == (True, [])
    cure(cloud, answer)
    wait_for("the VM", works, timeout=30)


def test_a_virtual_ip_that_is_not_among_the_pairs(cloud, spare):
    vm, _works = spare
    reserved = cloud.neutron.create("port", network_id=vm.port["network_id"])
    address, floating = reserved["fixed_ips"][0]["ip_address"], cloud.float(reserved["id"])
    vm.host.sh(f"ip -n {vm.namespace} address add {address}/24 dev eth0")
    public = floating["floating_ip_address"]
    assert not cloud.tenants["legacy"].public.reaches(address)

    answers = [why(cloud, vm=name) for name in (address, public)]

    assert all("address pairs" in each["cause"] for each in answers)
    assert "floating_ip_leads_nowhere" in [each["reason_code"] for _host, each in findings(cloud)]
    cure(cloud, answers[0], PORT_ID=vm.id)
    wait_for("the virtual IP", lambda: cloud.is_reached(public), timeout=30)
    assert [why(cloud, vm=name)["verdict"] for name in (address, public)] == ["fine"] * 2
    cloud.neutron.call("DELETE", f"ports/{reserved['id']}")
    assert "attached to no port" in why(cloud, vm=public)["cause"]


def test_a_connection_that_conntrack_has_marked_invalid(cloud, spare):
    server, _works = spare
    client, neutron = cloud.tenants["legacy"].public, cloud.neutron
    rule = {"security_group_id": server.port["security_groups"][0], "direction": "ingress", "protocol": "udp"}

    def allow():
        created = neutron.create("security_group_rule", **rule)["id"]
        server.host.settle()
        return created

    def works():
        return exchanges_datagrams(client, server)

    allowing = allow()
    assert all(works() for _ in range(2))
    neutron.call("DELETE", f"security-group-rules/{allowing}")
    server.host.settle()
    assert not works()
    allowing = allow()
    assert not works()

    answer = why(cloud, vm=server.ip, peer=client.ip, protocol="udp", port=5000)

    assert "conntrack has marked" in answer["cause"]
    cure(cloud, answer)
    assert works()
    neutron.call("DELETE", f"security-group-rules/{allowing}")


def test_a_port_that_waits_for_a_dead_dhcp_agent(cloud):
    network, (server, host) = cloud.tenants["legacy"].networks[0], cloud.hosts
    query = f"networks/{network.id}/dhcp-agents"

    def codes():
        return [each["reason_code"] for _host, each in alarms(cloud) if each["port_id"] == vm.id]

    def status():
        return cloud.neutron.call("GET", f"ports/{vm.id}")["port"]["status"]

    server.sh("systemctl stop neutron-dhcp-agent")
    try:
        vm = cloud.boot(network, host)
        wait_for("Neutron to miss it", lambda: not cloud.neutron.call("GET", query)["agents"][0]["alive"], timeout=120)
        host.restart_agent()
        assert (status() != "ACTIVE", codes()) == (True, ["waits_for_dhcp"])
    finally:
        server.sh("systemctl start neutron-dhcp-agent")

    wait_for("the port to be active", lambda: status() == "ACTIVE")
    assert codes() == []
    cloud.neutron.delete(vm)


def test_a_router_whose_host_is_lost_is_moved(cloud):
    tenant = cloud.tenants["legacy"]
    namespace, query = f"qrouter-{tenant.router}", f"routers/{tenant.router}/l3-agents"
    [lost] = cloud.holders(namespace, "qg-")
    [other] = set(cloud.hosts) - {lost}
    vm = tenant.public if tenant.public.host is other else tenant.private
    lost.sh(f"systemctl stop neutron-l3-agent; ip netns exec {namespace} sysctl -w net.ipv4.ip_forward=0")
    try:
        wait_for("Neutron to miss it", lambda: not cloud.neutron.call("GET", query)["agents"][0]["alive"], timeout=120)
        assert not vm.reaches(OUTSIDE, 1)

        answer = playbook("why", [other], environment=cloud.neutron.credentials, vm=OUTSIDE, peer=vm.ip).report

        assert (answer["verdict"], "counts as dead" in answer["cause"]) == ("broken", True)
        cure(cloud, answer)
    finally:
        lost.sh("systemctl start neutron-l3-agent")
    cloud.wait_for(
        "the router on the other host", lambda: cloud.holders(namespace, "qg-") == [other] and cloud.works(tenant)
    )


def test_why_agrees_with_real_pings_for_every_pair(cloud):
    tenants, neutron = cloud.tenants.values(), cloud.neutron
    closed = cloud.boot(
        cloud.tenants["dvr"].networks[1], cloud.hosts[0], security_groups=[neutron.security_group(False)]
    )
    alone = cloud.boot(cloud.network("10.39.0.0/24"), cloud.hosts[1]).finish_booting()
    vms = [*(vm for each in tenants for vm in (each.public, each.private)), closed, alone]
    gateways = [each.networks[0].subnet["gateway_ip"] for each in tenants]
    targets = [*(vm.ip for vm in vms), *(each.floating_ip for each in tenants), *gateways, OUTSIDE]
    senders = {OUTSIDE: cloud.is_reached, **{vm.ip: lambda to, vm=vm: vm.reaches(to, 1) for vm in vms}}
    # From outside, a VM's address stands for its floating IP.
    by_floating_ip = {(OUTSIDE, each.public.ip) for each in tenants}
    counts, wrong = Counter(), []

    for peer, target in itertools.product(senders, targets):
        if peer != target and (peer, target) not in by_floating_ip:
            answer = why_with(neutron, cloud.hosts, target, peer)
            expected = ("fine",) if senders[peer](target) else ("no_route", "security_group")
            counts[answer.verdict] += 1
            wrong += [] if answer.verdict in expected else [(peer, target, expected, answer.cause)]

    print(dict(counts))
    for vm in (closed, alone):
        neutron.delete(vm)
    assert wrong == []
    assert counts.keys() == {"fine", "no_route", "security_group"}


def test_the_audit_is_clean_through_a_failover_and_while_routers_come_and_go(cloud):
    tenant, neutron = cloud.tenants["ha"], cloud.neutron
    namespace = f"qrouter-{tenant.router}"
    network = cloud.network("10.38.0.0/24")
    vm = cloud.boot(network, cloud.hosts[1])

    def fail_over():
        [active] = cloud.holders(namespace, "qg-")
        link = f"ip -n {namespace} link set $(ip -n {namespace} -o link | grep -o 'ha-[0-9a-f-]*')"
        active.sh(f"{link} down; sleep 9; {link} up")
        wait_for("the other instance", lambda: cloud.holders(namespace, "qg-") not in ([], [active]), timeout=30)

    def churn():
        for sort in [*SORTS] * 2:
            router = cloud.router(sort, network)
            floating = cloud.float(vm.id)
            cloud.wait_for("the floating IP", lambda new=floating: cloud.is_reached(new["floating_ip_address"]))
            fail_over()
            cloud.remove_router(router)

    with ThreadPoolExecutor(1) as pool:
        changing, found = pool.submit(churn), []
        while not changing.done():
            found.append(alarms(cloud, settle_seconds=5))
        changing.result()

    print(f"{len(found) * len(cloud.hosts)} audits")
    neutron.delete(vm)
    assert len(found) > 3
    assert [each for own in found for each in own] == []


def test_direct_egress_steers_a_vm_to_the_instance_that_stands_by(cloud):
    """This leaves the HA router with one instance, and so comes last."""
    tenant = cloud.tenants["ha"]
    [spare] = set(cloud.hosts) - set(cloud.holders(f"qrouter-{tenant.router}", "qg-"))
    vm = tenant.public if tenant.public.host is spare else tenant.private
    vm.wait_to_reach(OUTSIDE)

    spare.sh("sed -i '/^explicitly_egress_direct/s/false/true/' /etc/neutron/plugins/ml2/openvswitch_agent.ini")
    spare.restart_agent()

    check(cloud, "steered_to_standby", lambda: vm.reaches(OUTSIDE, 1), {"vm": OUTSIDE, "peer": vm.ip})
