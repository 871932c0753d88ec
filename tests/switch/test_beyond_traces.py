"""What a trace cannot see, and what else relies on traces, on a real agent's host."""

import functools

import pytest

from lab.cures import run_cure
from lab.host import AGENT_UNIT
from lab.serverless.cloud import Network, Port
from lab.serverless.host import DEFAULTS, far_end
from lab.serverless.traffic import Traffic
from lab.shell import wait_for

VLAN, VXLAN = Network(1, "vlan"), Network(2, "vxlan")
PORTS = [Port(network, number) for network in (VLAN, VXLAN) for number in (11, 12)]
ON_VLAN, NEIGHBOUR, ON_VXLAN, _ = PORTS
HYBRID = {"securitygroup__firewall_driver": "iptables_hybrid"}
LISTENS = """import os, socket, sys
tap = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
tap.bind((sys.argv[1], 3)); tap.settimeout(0.3); os.system(sys.argv[2])
while tap.recv(99)[12:14].hex() != "88b5": pass"""


@pytest.fixture
def host(serverless):
    is_ready = (serverless.release, serverless.ports) == ("14", PORTS) and serverless.settings == DEFAULTS
    return serverless if is_ready and not serverless.alarms() else serverless.lay_out("14", PORTS)


def cured(host, code, is_well):
    assert not is_well()
    wait_for("the switch to notice", lambda: code in host.alarms(), timeout=20)
    [finding] = host.alarms().values()
    assert host.why(finding["hurts"][0]["port_id"])["cause"] == finding["reason"]

    run_cure(host, finding["cure"])

    wait_for("the cure to work", lambda: is_well() and not host.alarms(), timeout=20)
    return finding


def test_tracing_sends_no_packet_and_teaches_the_switch_nothing(host):
    """This host has no router, whose namespace would send packets of its own."""
    counters = "cat /sys/class/net/f*/statistics/rx_packets; ovs-appctl dpctl/dump-conntrack"
    learned = (
        "ovs-ofctl --no-stats dump-flows br-tun; for each in $(ovs-vsctl list-br); do ovs-appctl fdb/show $each; done"
    )
    host.sh("ovs-appctl fdb/flush; ovs-appctl dpctl/flush-conntrack")
    before = host.sh(f"{counters}; {learned}")

    answer = host.why(ON_VXLAN.mac)
    host.audit()

    assert sum(step["name"] == "trace" for step in answer["steps"]) > 5
    assert host.sh(f"{counters}; {learned}") == before


@pytest.mark.parametrize(
    ("port", "code", "wire"), [(ON_VLAN, "card_too_small", "ex"), (ON_VXLAN, "tunnel_too_small", "phy")]
)
def test_an_mtu_that_does_not_fit(host, port, code, wire):
    traffic = Traffic(host)
    traffic.send_large(port, 2000)
    # The physical network carries large frames. For a tunnel, so does the card under the device with its address.
    larger = [port.device, far_end(port.device), f"fard-{wire}", *(["card-phy"] if wire == "phy" else [])]
    host.sh("ovs-vsctl set Interface br-phy mtu_request=1500")
    host.sh("; ".join(f"ip link set {name} mtu {2000 if name.endswith(port.id[:11]) else 9000}" for name in larger))
    host.sh("ovs-vsctl clear Interface br-phy mtu_request; ip link set br-phy mtu 1500")

    # The userspace datapath does not hold a tunnel's packet against that device's MTU, as the kernel does.
    def fits():
        return not traffic.losses() if wire == "ex" else int(host.sh("cat /sys/class/net/br-phy/mtu")) >= 2050

    assert "2000" in cured(host, code, fits)["reason"]


@pytest.mark.parametrize("table", [24, 25])
def test_a_lost_anti_spoofing_flow(serverless, table):
    host = (
        serverless
        if "hybrid" in str(serverless.settings) and serverless.ports == PORTS
        else serverless.lay_out("14", PORTS, **HYBRID)
    )
    traffic = Traffic(host)

    def is_well():  # These VMs have no Linux bridge, so nothing filters them.
        return not any(each.endswith("is lost") for each in traffic.losses())

    assert is_well()
    host.sh(f"ovs-ofctl del-flows br-int table={table},in_port={ON_VLAN.device}")

    cured(host, "lost_flows", is_well)


@pytest.fixture
def hybrid_plug(host):
    """A running domain, plugged as os-vif does it in place of a VM's veth."""
    tap, qbr, qvb, qvo = (prefix + ON_VLAN.id[:11] for prefix in ("tap", "qbr", "qvb", "qvo"))
    ids = (
        f"external_ids:iface-id={ON_VLAN.id} external_ids:attached-mac={ON_VLAN.mac} external_ids:vm-uuid={ON_VLAN.id}"
    )
    host.sh(f"ovs-vsctl del-port {tap}; ip link delete {tap}")
    host.settle(1)
    host.sh(f"""
        ip link add {qbr} up group 7 type bridge; ip link add {qvo} up group 7 type veth peer name {qvb}
        ip link set {qvb} up master {qbr}; ovs-vsctl add-port br-int {qvo} -- set Interface {qvo} {ids}""")
    host.sh(
        "virsh create /dev/stdin",
        stdin=f"""<domain type='qemu'><name>web</name><uuid>{ON_VLAN.id}</uuid><memory unit='MiB'>32</memory>
          <os><type>hvm</type></os><devices><interface type='bridge'>
            <mac address='{ON_VLAN.mac}'/><source bridge='{qbr}'/><target dev='{tap}'/>
            <model type='virtio'/><rom enabled='no'/><driver name='qemu'/></interface></devices></domain>""",
    )
    host.ports = ()
    yield {"tap": tap, "qbr": qbr, "qvb": qvb, "qvo": qvo}
    host.sh("virsh destroy web")


def hears(host, plug):
    frame = "ffffffffffff02000000000188b5" + "00" * 46
    send = f"ovs-ofctl packet-out br-int none output:{plug['qvo']} {frame}"
    return host.succeeds(f"python3 -c '{LISTENS}' {plug['tap']} '{send}'")


@pytest.mark.slow
def test_each_link_between_a_running_vm_and_its_row(host, hybrid_plug):
    is_well = functools.partial(hears, host, hybrid_plug)
    wait_for("the plug to work", lambda: is_well() and not host.alarms(), timeout=20)
    for name in ("tap", "qbr", "qvb", "qvo"):
        host.sh(f"ip link set {hybrid_plug[name]} down")
        assert hybrid_plug[name] in cured(host, "link_down", is_well)["reason"]
    for name in ("tap", "qvb"):
        host.sh(f"ip link set {hybrid_plug[name]} nomaster")
        assert hybrid_plug[name] in cured(host, "not_in_linux_bridge", is_well)["reason"]


def test_a_hybrid_plug_that_has_lost_its_linux_bridge(host, hybrid_plug):
    """The lab has no Nova, so the test does what a hard reboot does: it plugs the port and makes the domain anew."""
    wait_for("the plug to work", lambda: hears(host, hybrid_plug) and not host.alarms(), timeout=20)
    description = host.sh("virsh dumpxml --inactive web")

    host.sh("ip link delete {qbr}".format(**hybrid_plug))

    assert not hears(host, hybrid_plug)
    assert host.alarms()["no_linux_bridge"]["cure"] == f"openstack server reboot --hard {ON_VLAN.id}"
    plug = "ip link add {qbr} up group 7 type bridge; ip link set {qvb} master {qbr}".format(**hybrid_plug)
    host.sh(f"virsh destroy web; {plug}; virsh create /dev/stdin", stdin=description)
    wait_for("the cure to work", lambda: hears(host, hybrid_plug) and not host.alarms(), timeout=20)


def test_a_bond_that_lacks_a_networks_vlan(host):
    traffic, host.settings = Traffic(host), {}  # The next test lays the host out anew.
    host.sh("""
        ip link add spare up group 7 type veth peer name fpare; ip link set fpare up
        ovs-vsctl del-port card-ex -- add-bond br-ex bond card-ex spare other_config:bond-primary=card-ex
        ovs-appctl bond/set-active-member bond card-ex""")
    assert not traffic.losses()

    host.sh("ovs-vsctl set Port bond trunks=7,8")

    cured(host, "vlan_not_carried", lambda: not traffic.losses())


def test_a_port_that_receives_nothing_is_found_though_packets_are_traced_in_batches(host):
    traffic = Traffic(host)
    with host.mutated("_paths/batches.py", "MANY_PORTS, CLONES = 300,", "MANY_PORTS, CLONES = 0,"):
        host.sh(f"ovs-ofctl mod-port br-int {ON_VLAN.device} no-receive")

        cured(host, "port_switched_off", lambda: not traffic.losses())


def test_a_clean_up_during_which_a_port_loses_its_path_does_not_pass_as_proven(host):
    """No flow is lost, so only a trace can show it."""
    host.sh("ovs-ofctl add-flow br-int table=71,priority=10,reg5=999,actions=drop")
    block = f"ovs-ofctl add-flow br-int cookie=0x77,priority=900,dl_src={NEIGHBOUR.mac},actions=drop"

    with host.intercepting("ovs-ofctl", "*--bundle*", block, after=True):
        result = host.clean(fails=True, timeout=5)

    assert (result["outcome"], [each["port_name"] for each in result["harmed"]]) == ("harmed", [NEIGHBOUR.device])
    assert "fails a trace that it passed before" in result["msg"]
    assert host.flows("table=71,reg5=999"), "the run was not undone"
    host.sh("ovs-ofctl del-flows br-int cookie=0x77/-1")
    assert host.clean()["outcome"] == "proven"


@pytest.mark.slow
def test_a_restart_fails_if_a_port_then_fails_its_traces(serverless):
    """Each port still has its VLAN, its flows and its firewall."""
    host, unit = serverless.lay_out("14", [ON_VLAN, NEIGHBOUR]), f"/etc/systemd/system/{AGENT_UNIT}.service"
    host.restart_agent()
    host.sh(f"""
        echo ExecStartPost=ovs-ofctl mod-port br-int {ON_VLAN.device} no-forward >> {unit}
        systemctl daemon-reload""")

    result = host.module("neutron_agent_restart", fails=True, timeout=5)

    assert f"{ON_VLAN.device} (paths)" in result["msg"]


@pytest.mark.slow
def test_a_pairs_mac_that_the_agent_does_not_route_to_is_told_with_no_alarm(serverless):
    result = serverless.lay_out_everything("14").audit()

    assert (result["held_reasons"], result["needs_action"]) == ({"pair_not_routed": 1}, 0)
