"""Each way in which a real agent comes to disagree with Neutron: shown by a connection, found, cured, and gone."""

import contextlib
import uuid
from typing import NamedTuple

import pytest

from lab.asking import audit_with
from lab.cloud import Neutron, Vm
from lab.computes import compute
from lab.cures import run_cure_in_cloud
from lab.host import AGENT_UNIT
from lab.images import build
from lab.outages import losing_messages
from lab.playbooks import output_of, playbook
from lab.shell import wait_for

DATABASE = 5432
on_29 = pytest.mark.parametrize("cloud", [29], indirect=True)


class Cloud(NamedTuple):
    neutron: Neutron
    here: object
    there: object
    network: object
    client: Vm  # On the other host, and in no group but the one that allows pings.

    def group(self):
        return self.neutron.security_group(allow_ping=True)

    def boot(self, host, *groups, ip=None, **fields):
        addressed = {"fixed_ips": [{"ip_address": ip}]} if ip else {}
        return self.network.boot(
            host, security_groups=list(groups or [self.network.open_group]), **addressed, **fields
        ).finish_booting()

    def alarms(self):
        result = audit_with(self.neutron, self.here)
        assert "firewall" not in " ".join(result["not_checked"])
        return {each["reason_code"]: each for each in result["findings"] if each["needs_action"]}

    def cure(self, finding):
        return run_cure_in_cloud(self.neutron, [self.here, self.there], finding["cure"])

    def run_with(self, *fixes):
        self.here.module("neutron_agent_patch", state="absent")
        self.here.module("neutron_agent_patch", fixes=list(fixes))
        self.here.restart_agent()


@pytest.fixture(scope="module", params=[29, 14])
def cloud(request):
    neutron = Neutron(request.param)
    with contextlib.ExitStack() as stack:
        names = (f"novs-drift-{uuid.uuid4().hex[:6]}" for _ in range(2))
        options = {"image": build("extras"), "tunnels": "true"}
        here, there = (stack.enter_context(compute(name, request.param, **options)) for name in names)
        for host in (here, there):
            neutron.wait_for_agents(host)
            host.wait_for_sync()
        network = neutron.network("10.7.0.0/24", **{"provider:network_type": "vxlan"})
        network.boot(here).finish_booting()
        yield Cloud(neutron, here, there, network, network.boot(there).finish_booting())


@pytest.fixture(autouse=True)
def healthy_before(cloud):
    if cloud.alarms():  # An earlier test has failed.
        cloud.run_with()


def stranger_gets_a_deleted_members_address(cloud):
    """Returns the stranger, and the server that only members may reach."""
    members, servers = cloud.group(), cloud.group()
    cloud.neutron.allow(servers, DATABASE, remote_group_id=members)
    cloud.boot(cloud.there, members)
    server = cloud.boot(cloud.here, servers)
    member = cloud.boot(cloud.here if cloud.neutron.release == 29 else cloud.there, members)
    wait_for("the member to get in", lambda: member.connects(server, DATABASE), timeout=30)
    cloud.neutron.delete(member)
    stranger = cloud.boot(cloud.there, ip=member.ip)
    server.host.sh(f"ip -n {server.namespace} neigh flush all")
    stranger.wait_to_reach(server)
    return stranger, server


def test_a_deleted_members_address_stays_open_unless_the_agent_is_fixed(cloud):
    stranger, server = stranger_gets_a_deleted_members_address(cloud)
    assert stranger.connects(server, DATABASE)

    run = playbook("audit", [cloud.here, cloud.there], environment=cloud.neutron.credentials, settle_seconds=1)

    [finding] = run.host(cloud.here)["findings"]
    assert (finding["reason_code"], finding["instance_id"]) == ("too_open", server.instance)
    assert f"tcp port {DATABASE} in from {stranger.ip}" in finding["reason"]
    assert f"output:{server.ofport}" in cloud.here.sh(finding["trace"])
    assert (run.host(cloud.there)["status_words"], run.report["totals"]["too_open"]) == ("clean", 1)

    other_agent = cloud.there.agent_pid()
    with cloud.client.pinging(server) as pings:
        resync = playbook("resync", [cloud.here, cloud.there], environment=cloud.neutron.credentials, settle_seconds=1)

    assert not stranger.connects(server, DATABASE)
    assert (resync.report["totals"]["needs_action"], cloud.there.agent_pid()) == (0, other_agent)
    print(f"Neutron {cloud.neutron.release}: the resync lost {pings['lost']} of {pings['sent']} pings")
    assert pings["lost"] == 0 or cloud.neutron.release == 14

    cloud.run_with("unplugged_member", "lp1907491")
    stranger, server = stranger_gets_a_deleted_members_address(cloud)
    assert (stranger.connects(server, DATABASE), cloud.alarms()) == (False, {})
    cloud.run_with()


def members_after_a_prefix_is_removed(cloud):
    """14.0.0 has no address groups, but an address pair can be a prefix too."""
    neutron, own, other = cloud.neutron, cloud.group(), cloud.group()
    neutron.allow(own, DATABASE, remote_group_id=own)
    if neutron.release == 29:
        lan = neutron.create("address_group", name="lan", addresses=["10.7.0.0/24", "10.99.0.0/24"])["id"]
        neutron.allow(other, 80, remote_address_group_id=lan)
    else:
        neutron.allow(other, 80, remote_group_id=other)
    pairs = [] if neutron.release == 29 else [{"ip_address": "10.7.0.0/24"}]
    holder = cloud.boot(cloud.here, other, allowed_address_pairs=pairs)
    first, second = cloud.boot(cloud.here, own), cloud.boot(cloud.here, own)
    assert first.connects(second, DATABASE)
    if pairs:
        neutron.update_port(holder.port, allowed_address_pairs=[])
    else:
        neutron.call("PUT", f"address-groups/{lan}/remove_addresses", {"addresses": ["10.7.0.0/24"]})
    cloud.here.settle(3)
    return first, second


def test_members_lose_each_other_with_another_groups_prefix_unless_the_agent_is_fixed(cloud):
    cloud.run_with("lp1907491")
    first, second = members_after_a_prefix_is_removed(cloud)
    assert not first.connects(second, DATABASE)

    cloud.cure(cloud.alarms()["too_closed"])

    assert (first.connects(second, DATABASE), cloud.alarms()) == (True, {})
    cloud.run_with("lp1907491", "removed_prefix")
    first, second = members_after_a_prefix_is_removed(cloud)
    assert (first.connects(second, DATABASE), cloud.alarms()) == (True, {})
    cloud.run_with()


def why(cloud, vm, port):
    packet = {"vm": vm.instance, "peer": cloud.client.ip, "protocol": "tcp", "port": port}
    return playbook("why", [cloud.here, cloud.there], environment=cloud.neutron.credentials, **packet).report


@on_29
def test_lost_messages_of_rules_members_and_neighbours(cloud):
    neutron, client, members, servers = cloud.neutron, cloud.client, cloud.group(), cloud.group()
    neutron.allow(servers, DATABASE, remote_group_id=members)
    rule = neutron.allow(servers, 22)
    server, member = cloud.boot(cloud.here, servers), cloud.boot(cloud.there, members)
    with compute(f"novs-drift-{uuid.uuid4().hex[:6]}", 29, tunnels="true") as third:
        neutron.wait_for_agents(third)
        cloud.boot(third)
        mover = cloud.boot(cloud.there)
        server.wait_to_reach(mover)

        with losing_messages(cloud.here):
            neutron.allow(servers, 8080)
            neutron.delete(member)
            stranger = cloud.boot(cloud.there, ip=member.ip)
            mover.unplug()
            mover = mover.move_to(third).finish_booting()

        def state():
            cloud.here.sh(f"ip -n {server.namespace} neigh flush all")
            finds_stranger = server.reaches(stranger, 1)
            server.learn(stranger.ip, stranger.mac)
            return (
                client.connects(server, 8080),
                not stranger.connects(server, DATABASE),
                server.reaches(mover, 1),
                finds_stranger,
            )

        assert state() == (False,) * 4
        alarms = cloud.alarms()
        assert alarms.keys() == {"too_closed", "too_open", "sent_to_wrong_host", "wrong_arp_answer"}
        assert "Neutron and the switch disagree" in why(cloud, server, 8080)["cause"]
        assert f"by rule {rule}" in "\n".join(why(cloud, server, 22)["lines"])
        assert "No ingress rule" in why(cloud, server, 23)["cause"]

        [cure] = {each["cure"] for each in alarms.values()}
        cloud.cure({"cure": cure})

        assert (state(), cloud.alarms()) == ((True,) * 4, {})
        for vm in [vm for vm in neutron.vms if vm.host is third]:
            neutron.delete(vm)


@on_29
def test_a_rule_that_is_deleted_while_rabbitmq_restarts(cloud):
    group = cloud.group()
    rule, server = cloud.neutron.allow(group, 80), cloud.boot(cloud.here, group)

    disabled = cloud.boot(cloud.here)  # The restart cuts this one off, which must not count as its failure.

    with losing_messages(cloud.here, rabbitmq_restarts=True):
        cloud.neutron.call("DELETE", f"security-group-rules/{rule}")
        cloud.neutron.update_port(disabled.port, admin_state_up=False)

    assert (cloud.client.connects(server, 80), disabled.reaches(server)) == (True, True)
    cloud.cure(cloud.alarms()["too_open"])
    assert (cloud.client.connects(server, 80), disabled.reaches(server, 1), cloud.alarms()) == (False, False, {})


@on_29
def test_lost_messages_of_ports_are_cured_with_no_restart(cloud):
    neutron, here, pair = cloud.neutron, cloud.here, "10.7.0.250"
    paired, disabled, deleted = (
        cloud.boot(here, allowed_address_pairs=[{"ip_address": pair}]),
        cloud.boot(here),
        cloud.boot(here),
    )
    here.sh(f"ip -n {paired.namespace} address add {pair}/32 dev eth0")
    neutron.allow(cloud.network.open_group, 443)
    here.settle()
    with losing_messages(here):
        neutron.update_port(paired.port, allowed_address_pairs=[])
        neutron.update_port(disabled.port, admin_state_up=False)
        neutron.call("DELETE", f"ports/{deleted.id}")

    def state():
        return paired.connects(cloud.client, 443, pair), disabled.reaches(paired, 1), deleted.reaches(paired, 1)

    assert state() == (True,) * 3
    alarms, agent = cloud.alarms(), here.agent_pid()
    assert alarms.keys() == {"too_open", "up_while_disabled", "deleted_in_neutron"}

    for finding in sorted(alarms.values(), key=lambda each: "resync" in each["cure"]):
        here.sh(finding["cure"]) if finding["cure"].startswith("ovs-") else cloud.cure(finding)
    here.sh(f"{here.virsh} undefine {deleted.instance}")

    assert (state(), cloud.alarms(), here.agent_pid()) == ((False,) * 3, {}, agent)


@on_29
def test_a_resync_starts_a_dead_agent_but_not_without_rabbitmq_and_fails_where_a_finding_stays(cloud):
    here, options = cloud.here, {"environment": cloud.neutron.credentials}
    here.sh(f"systemctl stop {AGENT_UNIT}; iptables -I OUTPUT -p tcp --dport 5672 -j REJECT")
    assert "RabbitMQ does not answer" in output_of("resync", [here], fails=True, **options)
    assert not here.agent_pid()
    here.sh("iptables -F OUTPUT")
    # Something puts this flow back as soon as the agent has swept it.
    resident = next(vm for vm in cloud.neutron.vms if vm.host is here)
    flow = f"table=82,priority=77,udp,reg5={resident.ofport},tp_dst=53,actions=NORMAL"
    here.sh(f"systemd-run --unit intruder sh -c 'while sleep 1; do ovs-ofctl add-flow br-int {flow}; done'")

    try:
        output = output_of("resync", [here], fails=True, **options)
    finally:
        here.sh("systemctl stop intruder; ovs-ofctl del-flows br-int table=82,udp,tp_dst=53")

    assert "The resync has not cured firewall_drift" in output
    assert here.agent_pid()
