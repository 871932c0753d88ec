"""An agent that is dead, hangs or has lost RabbitMQ, and the faults that `why` once called none."""

import uuid

import pytest

from lab.computes import compute
from lab.cures import run_cure
from lab.host import AGENT_UNIT
from lab.shell import wait_for


@pytest.fixture(params=[14, 29])
def cloud(request, clouds):
    neutron = clouds(request.param)
    with compute(f"novs-dead-{uuid.uuid4().hex[:4]}", request.param, tunnels="true") as host:
        neutron.wait_for_agents(host)
        host.wait_for_sync()
        yield neutron.network(), host
        neutron.vms.clear()


def alarm(host, code):
    return wait_for(code, lambda: host.alarms().get(code), timeout=150, interval=2)


def is_clean_again(host):
    return wait_for("a clean audit", lambda: host.audit()["status"] == "clean", interval=2)


def test_an_agent_that_is_dead_or_disconnected_needs_action_until_it_is_cured(cloud):
    network, host = cloud
    vm = network.boot(host).finish_booting()
    assert (host.audit()["status"], host.why(vm.mac)["verdict"]) == ("clean", "fine")

    host.sh(f"kill -STOP {host.agent_pid()}")
    run_cure(host, alarm(host, "agent_not_connected")["cure"])
    assert is_clean_again(host)

    # A failure that systemd does not mend.
    host.sh(f"systemctl stop {AGENT_UNIT}")
    cure = host.alarms()["agent_not_running"]["cure"]
    answer = host.why(vm.mac)
    assert (answer["verdict"], answer["cause"][:26]) == ("broken", "The OVS agent does not run")
    run_cure(host, cure)
    assert is_clean_again(host)

    rule = "OUTPUT -p tcp --dport 5672 -j REJECT --reject-with tcp-reset"
    host.sh(f"iptables -I {rule}")
    assert alarm(host, "agent_without_rabbitmq")["cure"] is None
    host.sh(f"iptables -D {rule}")
    assert is_clean_again(host)


def test_why_does_not_vouch_for_a_drop_whose_rule_lost_its_members(cloud):
    network, host = cloud
    group = network.neutron.security_group(allow_ping=False)
    network.neutron.create("security_group_rule", security_group_id=group, direction="ingress", remote_group_id=group)
    peer, vm = (network.boot(host, security_groups=[group]).finish_booting() for _ in range(2))
    peer.wait_to_reach(vm)
    host.sh(f"ovs-ofctl del-flows br-int table=82,ip,reg6={host.vsctl('get', 'Port', vm.tap, 'tag')},nw_src={peer.ip}")

    cause = host.why(vm.mac, peer=peer.mac)["cause"]

    assert "no fault" not in cause
    assert "Neutron's rules were not read" in cause
    assert "a rule for a remote group" in cause
