"""No false alarm: healthy hosts of real agents, with each sort of setting, also just after a restart."""

import pytest

from lab.cures import run_cure
from lab.serverless.cloud import DHCP, DVR, HA, ROUTER, STANDBY, SUBPORT, Network, Port, with_everything
from lab.serverless.traffic import Traffic
from lab.shell import wait_for

VLAN, VXLAN, FLAT = Network(1, "vlan"), Network(2, "vxlan"), Network(4, "flat")
GRE, GENEVE, LOCAL, ALONE = Network(5, "gre"), Network(6, "geneve"), Network(7, "local"), Network(8, "vxlan", ())
SHARED_MAC = "fa:16:3e:02:00:50"
USUAL = [
    *(Port(network, number) for network in (VLAN, VXLAN, FLAT) for number in (11, 12)),
    *(Port(VLAN, 13, is_secured=False), Port(VXLAN, 1, ROUTER), Port(VXLAN, 2, DHCP)),
    *(Port(ALONE, 11), Port(LOCAL, 11), Port(LOCAL, 12)),
]
PAIRS = [
    *(Port(VXLAN, number, pairs=(("10.2.0.50", SHARED_MAC),)) for number in (11, 12)),
    Port(VXLAN, 13, pairs=(("10.2.0.64/28", None),)),
    Port(VLAN, 11, families=(4, 6), pairs=(("0.0.0.0/0", None), ("::/0", None))),
]
IPV6 = [Port(network, number, families=(6,)) for network in (VLAN, VXLAN) for number in (11, 12)]
PARENT = Port(VXLAN, 11, is_secured=False)
TRUNKS = [PARENT, Port(VLAN, 12, SUBPORT, parent=PARENT), Port(VXLAN, 13, SUBPORT, parent=PARENT), Port(VLAN, 14)]
ROUTED = [
    *(Port(network, 1, DVR) for network in (VLAN, VXLAN)),
    *(Port(network, 11) for network in (VLAN, VXLAN)),
    Port(VXLAN, 12, subnet=1),
]
HYBRID, NO_FIREWALL = ({"securitygroup__firewall_driver": name} for name in ("iptables_hybrid", "noop"))
DIRECT, WITH_DVR = {"agent__explicitly_egress_direct": True}, {"agent__enable_distributed_routing": True}
# As BGPVPN and TaaS make theirs.
FOREIGN_BRIDGES = """
    for name in mpls tap; do
        ovs-vsctl add-br br-$name -- set Bridge br-$name datapath_type=netdev fail_mode=secure \
            -- add-port br-$name patch-$name-int \
            -- set Interface patch-$name-int type=patch options:peer=patch-int-$name \
            -- add-port br-int patch-int-$name \
            -- set Interface patch-int-$name type=patch options:peer=patch-$name-int
        ovs-ofctl add-flow br-$name priority=0,actions=drop
    done
    ovs-vsctl add-port br-mpls mpls_gre -- set Interface mpls_gre type=gre options:remote_ip=flow \
        -- add-port br-tap tm-in-0a1b2c -- set Interface tm-in-0a1b2c type=gre options:remote_ip=10.9.0.77"""
RETIRED_HOST = """ovs-vsctl add-port br-tun vxlan-0a090063 -- set Interface vxlan-0a090063 type=vxlan \
    options:remote_ip=10.9.0.99 options:local_ip=10.9.0.1 options:in_key=flow options:out_key=flow"""

# With LACP to a bridge that stands for the switch outside. The bridge's own port has a VLAN, as DPDK hosts have it.
BOND = """
    ovs-vsctl del-port card-ex -- set Port br-ex tag=9 -- add-br br-far -- set Bridge br-far datapath_type=netdev
    ip link add card-ex2 up group 7 type veth peer name fard-ex2; ip link set fard-ex2 up
    for end in card:ex fard:far; do
        ovs-vsctl add-bond br-${end#*:} bond-${end#*:} ${end%:*}-ex ${end%:*}-ex2 bond_mode=balance-tcp lacp=active
    done
    timeout 30 sh -c 'until ovs-appctl bond/show bond-ex | grep -q negotiated; do sleep 0.2; done'"""
MIRROR = """
    ovs-vsctl add-port br-int mi-all -- set Interface mi-all type=internal
    ovs-vsctl -- --id=@port get Port mi-all -- --id=@mirror create Mirror name=all select_all=true output_port=@port \
        -- add Bridge br-int mirrors @mirror"""

# The ports, the agent's settings, and what is done before its restart.
HOSTS = {
    "native": (USUAL, {}, f"{FOREIGN_BRIDGES}; {RETIRED_HOST}"),
    "native with direct egress": (USUAL, DIRECT, ""),
    "hybrid": ([*USUAL, Port(VLAN, 15, families=(6,))], HYBRID, ""),
    "hybrid with direct egress and DVR": (ROUTED, {**HYBRID, **DIRECT, **WITH_DVR}, ""),
    "no firewall, direct egress": (USUAL, {**NO_FIREWALL, **DIRECT}, ""),
    "groups off": (USUAL, {"securitygroup__enable_security_group": False}, ""),
    "no l2population": (USUAL, {"agent__l2_population": False, "agent__arp_responder": False}, RETIRED_HOST),
    "GRE and Geneve": ([Port(GRE, 11), Port(GENEVE, 11), *USUAL[2:4]], {"agent__tunnel_types": "vxlan,gre,geneve"}, ""),
    "DVR": (ROUTED, WITH_DVR, ""),
    "IPv6 only": (IPV6, {}, ""),
    "address pairs": (PAIRS, DIRECT, ""),
    "address pairs, hybrid": (PAIRS, HYBRID, ""),
    "trunks": (TRUNKS, DIRECT, ""),
    "a standby HA router": ([*USUAL[:4], Port(VXLAN, 1, STANDBY), Port(Network(9, "vxlan"), 1, HA)], {}, ""),
    "QoS": (USUAL, {"agent__extensions": "qos"}, ""),
    "a bond and a mirror": ([*USUAL, Port(VLAN, 1, STANDBY)], {}, BOND + MIRROR),
}
IN_MAKE_TEST = [("21", "DVR"), ("29", "groups off")]
CASES = [(release, name) for release in ("14", "21", "29") for name in HOSTS] + [("14.4", "no firewall, direct egress")]


def assert_clean(result, unless=""):
    assert [finding["reason"] for finding in result["findings"] if finding["reason_code"] != unless] == []
    assert [gap for gap in result["not_checked"] if "paths" in gap] == []


@pytest.mark.parametrize(
    ("release", "name"), [pytest.param(*case, marks=[] if case in IN_MAKE_TEST else pytest.mark.slow) for case in CASES]
)
def test_a_healthy_host_is_clean(serverless, release, name):
    ports, settings, meanwhile = HOSTS[name]
    host = serverless.lay_out(release, ports, **settings)
    assert_clean(host.audit())
    for port in ports[:2]:
        assert [step["state"] for step in host.why(port.id)["steps"] if step["name"] == "trace"][:2] == ["fine"] * 2

    host.sh(meanwhile)
    host.start_agent()

    assert_clean(host.audit())
    wait_for(
        "OVSDB to show the agent's connection",
        lambda: host.vsctl("get", "Controller", "br-int", "is_connected") == "true",
    )
    assert_clean(host.module("ovs_sosreport_info", path=host.recorded()), unless="maybe_not_routed")


@pytest.mark.slow
@pytest.mark.parametrize("release", ["14", "29"])
def test_a_bridge_that_left_bridge_mappings_is_an_alarm_only_while_it_leaks(serverless, release):
    host = serverless.lay_out(release, with_everything()[1:4] + USUAL[2:4])
    traffic = Traffic(host)
    host.configure(ovs__bridge_mappings="ex:br-ex")
    host.start_agent()
    host.nudge_agent()
    host.settle()
    assert any("reaches another network" in each for each in traffic.losses())

    [(code, finding)] = host.alarms().items()
    assert code == "unmapped_bridge"
    host.vsctl("del-port", "card-flat")
    assert_clean(host.audit())
    host.vsctl("add-port", "br-flat", "card-flat")
    run_cure(host, finding["cure"])

    assert traffic.losses() == set()
    assert_clean(host.audit())
