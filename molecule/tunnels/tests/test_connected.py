"""Each way to cut a VM off, on real agents. A ping agrees with the verdict before and after the printed cure."""

import contextlib
import uuid
from typing import NamedTuple

import pytest

from lab.cloud import Neutron, Vm
from lab.computes import compute
from lab.cures import run_cure
from lab.host import AGENT_UNIT
from lab.playbooks import playbook
from lab.shell import wait_for
from lab.trunks import Trunk


class Pair(NamedTuple):
    network: object
    vm: Vm
    remote: Vm


class Cloud(NamedTuple):
    neutron: Neutron
    here: object
    there: object
    pairs: dict


@pytest.fixture(scope="module", params=[14, 29])
def cloud(request):
    neutron = Neutron(request.param)
    with contextlib.ExitStack() as stack:
        names = (f"novs-cut-{uuid.uuid4().hex[:6]}" for _ in range(2))
        here, there = (stack.enter_context(compute(name, request.param, tunnels="true")) for name in names)
        for host in (here, there):
            neutron.wait_for_agents(host)
            host.wait_for_sync()
        pairs = {}
        for number, kind in enumerate(["vlan", "vxlan"]):
            network = neutron.network(f"10.8.{number}.0/24", **{"provider:network_type": kind})
            pairs[kind] = Pair(network, *(network.boot(host).finish_booting() for host in (here, there)))
        yield Cloud(neutron, here, there, pairs)


@pytest.fixture(autouse=True)
def healthy_before(cloud):
    if cloud.here.alarms(settle_seconds=2):  # An earlier test has failed.
        cloud.here.restart_agent()
        cloud.here.settle()
    for _network, vm, remote in cloud.pairs.values():
        vm.wait_to_reach(remote)


def forget_cached_flows(host):
    host.sh("ovs-appctl revalidator/purge")


def cut_and_cured(cloud, vm, code, reaches, card=""):
    here = cloud.here
    forget_cached_flows(here)
    assert not reaches()
    finding = here.alarms()[code]
    assert vm.mac in [port["mac"] for port in finding["hurts"]]
    answer = here.why(vm.mac)
    assert answer["verdict"] == "broken", answer["lines"]
    print(*answer["lines"], sep="\n")

    run_cure(here, answer["cure"].replace("CARD", card))

    wait_for("the ping", reaches, timeout=60)
    here.settle()
    answer = here.why(vm.mac, settle_seconds=2)
    assert (here.alarms(settle_seconds=2), answer["verdict"]) == ({}, "fine"), answer["lines"]


def test_healthy_hosts_are_clean_and_every_step_is_checked(cloud):
    for _network, vm, _remote in cloud.pairs.values():
        states = {step["name"]: step["state"] for step in cloud.here.why(vm.ip)["steps"]}
        assert {name for name, state in states.items() if state != "fine"} == {"domain", "other hosts"}
        assert {"patch port", "uplink", "trace"} < states.keys()
    for host in (cloud.here, cloud.there):
        assert (host.audit()["status"], host.audit()["not_checked"]) == ("clean", [])


TUNNEL = "$(ovs-vsctl list-ports br-tun | grep vxlan)"
FAULTS = {
    "br-int wiped": ("vlan", "no_flows", f"systemctl stop {AGENT_UNIT}; ovs-ofctl del-flows br-int"),
    "br-tun wiped": ("vxlan", "no_flows", "ovs-ofctl del-flows br-tun"),
    "a default flow": ("vlan", "flows_missing", "ovs-ofctl --strict del-flows br-int table=0,priority=0"),
    "a provider VLAN": ("vlan", "flows_missing", "ovs-ofctl del-flows br-ex dl_vlan={tag}"),
    "a tunnel id": ("vxlan", "flows_missing", "ovs-ofctl del-flows br-tun table=4"),
    "no tag": ("vxlan", "no_tag", "ovs-vsctl clear Port {tap} tag; ovs-ofctl del-flows br-int in_port={ofport}"),
    "no peer": ("vlan", "patch_without_peer", "ovs-vsctl del-port phy-br-ex"),
    "a tunnel's old number": ("vxlan", "dead_tunnel", f"ovs-vsctl set Interface {TUNNEL} ofport_request=77"),
    "a tunnel in error": ("vxlan", "tunnel_in_error", f"ovs-vsctl set Interface {TUNNEL} options:remote_ip=nowhere"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_that_the_agent_cures(cloud, fault):
    kind, code, script = FAULTS[fault]
    _network, vm, remote = cloud.pairs[kind]

    cloud.here.sh(script.format(tap=vm.tap, ofport=vm.ofport, tag=cloud.here.vsctl("get", "Port", vm.tap, "tag")))

    cut_and_cured(cloud, vm, code, lambda: vm.reaches(remote, 1))


def test_a_lost_flood_flow(cloud):
    _network, vm, remote = cloud.pairs["vxlan"]
    remote.host.sh(f"ip netns exec {remote.namespace} sysctl -qw net.ipv4.icmp_echo_ignore_broadcasts=0")

    def hears_a_broadcast():  # The ARP responder would hide the fault from a plain ping.
        before = remote.pings_heard()
        vm.host.succeeds(f"ip netns exec {vm.namespace} ping -b -q -c2 -i0.2 -W0.3 10.8.1.255")
        return remote.pings_heard() > before

    assert hears_a_broadcast()
    cloud.here.sh(f"ovs-ofctl del-flows br-tun table=22,dl_vlan={cloud.here.vsctl('get', 'Port', vm.tap, 'tag')}")

    cut_and_cured(cloud, vm, "flows_missing", hears_a_broadcast)


def test_an_uplink_whose_card_was_renamed(cloud):
    _network, vm, remote = cloud.pairs["vlan"]
    card = cloud.here.sh("ovs-vsctl list-ports br-ex | grep eth").strip()
    cloud.here.sh(f"""
        ovs-vsctl del-port {card}
        ip link set {card} down; ip link set {card} name {card}np1; ip link set {card}np1 up
        ovs-vsctl add-port br-ex {card} 2>/dev/null""")

    cut_and_cured(cloud, vm, "uplink_in_error", lambda: vm.reaches(remote, 1), card=f"{card}np1")


def test_the_dead_vlan_is_an_alarm_only_if_neutron_has_the_port_up(cloud):
    neutron, here = cloud.neutron, cloud.here
    network, _vm, remote = cloud.pairs["vlan"]
    parked, disabled = (network.boot(here).finish_booting() for _ in range(2))
    neutron.update_port(disabled.port, admin_state_up=False)
    wait_for("the dead VLAN", lambda: here.vsctl("get", "Port", disabled.tap, "tag") == "4095")
    here.settle()  # An agent that is awake would mend the tag by itself.
    here.sh(f"ovs-vsctl set Port {parked.tap} tag=4095; ovs-ofctl del-flows br-int in_port={parked.ofport}")
    forget_cached_flows(here)
    assert not parked.reaches(remote, 1)
    assert (here.audit()["held_reasons"], here.alarms()) == ({"down_or_unbound": 2}, {})

    run = playbook("cleanup", [here], rewire=True, environment=neutron.credentials)

    assert [(f["port_name"], f["reason_code"]) for f in run.host(here)["findings"]] == [(parked.tap, "parked_while_up")]
    assert (run.host(here)["status"], run.host(here)["rewired"]) == ("clean", [parked.tap])
    parked.wait_to_reach(remote)
    parked.unplug(), disabled.unplug()


def test_a_running_vm_that_is_in_no_bridge(cloud):
    network, _vm, remote = cloud.pairs["vlan"]
    vm, here = network.boot(cloud.here, "qvo").finish_booting(), cloud.here
    suffix = vm.tap[3:]
    here.sh(f"ip link add qbr{suffix} up type bridge; virsh undefine {vm.instance}")
    here.sh(
        "virsh create /dev/stdin",
        stdin=f"""<domain type='qemu'>
          <name>real</name><uuid>{vm.instance}</uuid><memory unit='MiB'>32</memory><os><type>hvm</type></os>
          <metadata><n:instance xmlns:n='http://openstack.org/xmlns/libvirt/nova/1.1'>
            <n:name>web</n:name><n:ports><n:port uuid='{vm.id}'/></n:ports></n:instance></metadata>
          <devices><interface type='bridge'>
            <mac address='{vm.mac}'/><source bridge='qbr{suffix}'/><target dev='tap{suffix}'/>
            <model type='virtio'/><rom enabled='no'/><driver name='qemu'/>
          </interface></devices></domain>""",
    )
    try:
        vm.wait_to_reach(remote)
        assert here.why("web")["steps"][0]["text"] == "real is running"
        here.vsctl("del-port", vm.tap)
        here.settle()

        cut_and_cured(cloud, vm, "tap_unplugged", lambda: vm.reaches(remote, 1))
    finally:
        here.sh("virsh destroy real")
        vm.unplug()


def captured_and_cured(cloud, neighbour, moved, kind):
    here = cloud.here
    cloud.pairs["vlan"].remote.wait_to_reach(moved)
    here.settle()
    assert not neighbour.reaches(moved)
    run = playbook("why", [here, cloud.there], vm=moved.ip, min_row_age=0)
    assert (run.report["verdict"], run.report["host"]) == ("broken", here.name), run.output
    rows = here.rows()
    assert not here.clean(min_row_age=0)["changed"]

    result = here.clean(min_row_age=0, kinds=[kind])

    assert (result["outcome"], result["removed"]["rows"]) == ("proven", 1)
    neighbour.wait_to_reach(moved)
    here.settle()
    assert here.restore(result["run_id"])["restored"]["rows"] == 1
    assert here.rows() == rows
    here.settle()
    here.clean(min_row_age=0, kinds=[kind])
    here.settle()
    here.clean()
    moved.unplug()


def test_a_persistent_tap_whose_vm_has_moved(cloud):
    network, neighbour, _remote = cloud.pairs["vlan"]
    vm = Vm(cloud.neutron, network.port(cloud.here), cloud.here)
    cloud.here.sh(f"ip tuntap add {vm.tap} mode tap; ip link set {vm.tap} up")
    vm.add_row().wait_until_wired().finish_booting()
    assert (cloud.here.audit()["held_reasons"], cloud.here.alarms()) == ({"maybe_arriving": 1}, {})

    captured_and_cured(cloud, neighbour, vm.move_to(cloud.there).finish_booting(), "idle_port")


@pytest.mark.parametrize("cloud", [14], indirect=True)  # The lab's other server has no trunks.
def test_a_trunk_bridge_whose_vm_has_moved(cloud):
    network, neighbour, _remote = cloud.pairs["vlan"]
    here, trunk = cloud.here, Trunk(network, cloud.pairs["vxlan"].network, cloud.here)
    parent, sub = trunk.vms
    neighbour.wait_to_reach(parent)
    assert here.audit()["findings"] == []
    here.sh(f"systemctl stop {AGENT_UNIT}")
    parent.unplug(), sub.unplug()
    here.restart_agent()
    cloud.neutron.update_port(parent.port, **{"binding:host_id": ""})  # Neutron keeps a bound port's trunk.
    cloud.neutron.call("DELETE", f"trunks/{trunk.id}")
    moved = parent.move_to(cloud.there).finish_booting()

    captured_and_cured(cloud, neighbour, moved, "trunk_bridge")


@pytest.mark.parametrize("cloud", [14], indirect=True)
@pytest.mark.parametrize(
    "fault", ["ovs-vsctl clear Port spt-{0} tag", "ovs-vsctl del-port spt-{0} -- del-port spi-{0}"]
)
def test_a_subport_that_has_lost_its_vlan_or_its_patch_ports(cloud, fault):
    here, tunnelled = cloud.here, cloud.pairs["vxlan"]
    trunk = Trunk(cloud.pairs["vlan"].network, tunnelled.network, here)
    sub = trunk.vms[1]
    sub.wait_to_reach(tunnelled.remote)
    here.settle()

    here.sh(fault.format(sub.id[:11]))

    forget_cached_flows(here)
    assert not sub.reaches(tunnelled.remote, 1)
    with trunk.without_stand_in():
        run_cure(here, here.alarms()["subport_not_wired"]["cure"])
    sub.wait_to_reach(tunnelled.remote)
    here.settle()
    assert here.alarms(settle_seconds=2) == {}
    trunk.unplug()


def test_why_tells_a_security_groups_drop_from_a_fault(cloud):
    here, there = cloud.here, cloud.there
    _network, vm, remote = cloud.pairs["vxlan"]

    def verdict(**packet):
        return playbook("why", [here, there], vm=vm.instance, peer=remote.ip, **packet).report["verdict"]

    assert remote.reaches(vm)
    assert (verdict(), verdict(protocol="tcp", port=22)) == ("fine", "security_group")
    here.sh(f"ovs-ofctl del-flows br-int table=82,reg5={vm.ofport}")
    forget_cached_flows(here)
    assert not remote.reaches(vm)
    assert verdict() == "broken"
    here.restart_agent()


def test_a_switch_that_was_left_waiting_for_its_flows(cloud):
    _network, vm, remote = cloud.pairs["vlan"]
    # An agent that looks before the flows are back takes them for lost, and 14.0.0 then forgets its tunnels.
    cloud.here.sh(f"""
        systemctl kill --signal=STOP {AGENT_UNIT}
        /usr/share/openvswitch/scripts/ovs-save save-flows br-int br-ex br-tun > /tmp/restore
        ovs-vsctl set Open_vSwitch . other_config:flow-restore-wait=true
        systemctl restart ovs-vswitchd
        until ovs-ofctl show br-tun >/dev/null; do sleep 0.5; done
        sh /tmp/restore
        systemctl kill --signal=CONT {AGENT_UNIT}""")

    cut_and_cured(cloud, vm, "flow_restore_wait", lambda: vm.reaches(remote, 1))
