"""What operators report, and other forms of each fault, as sosreports."""

import pytest

from lab.bridges import SHARED_FLOWS, Port, findings_of
from lab.field import Case
from lab.modules import run_module
from lab.recordings import FOLDER
from lab.simulated.host import gaps

RESTART = "resync"
# The reason, words that it must have, the port that it hurts, and part of its cure.
FAULTS = {
    "broken-qbr": ("link_down", ["qbr33317ab2-47", "instance-00000033"], "qvo33317ab2-47", "qbr33317ab2-47 up"),
    "dead-vlan-mode": ("wrong_vlan_mode", ["tap14317ab2-47"], "tap14317ab2-47", "vlan_mode trunks"),
    "small-mtu": ("card_too_small", ["9000", "eno2", "1500"], "tap14317ab2-47", "mtu_request=9000"),
    "trunk-vlan": ("trunk_tagged", ["tap29317ab2-47", "instance-00000029"], "tpi-29317ab2-47", "clear Port tap293"),
    "wrong-network-2": ("stray_arp_answer", ["br-tun", "arp_tpa=203.0.113.77"], None, RESTART),
    "broken-uplink": ("uplink_in_error", ["br-ex", "eno2", "No such device"], "tapf9e86922-fa", "del-port eno2"),
    "dead-tunnel": ("dead_tunnel", ["br-tun", "fa:16:3e:3b:90:6d"], "tap86f14aad-f3", RESTART),
    "frozen-switch": ("flow_restore_wait", ["flow-restore-wait"], "tap2f14295b-c8", "ovs-vsctl remove"),
    "lost-default-flow": ("flows_missing", ["table 61"], "tap12f891ac-9e", RESTART),
    "lost-tunnel-flow": ("flows_missing", ["br-tun", "table 22", "6f1d2c9a"], "tapc61492f4-0f", RESTART),
    "port-without-vm": ("port_without_vm", ["tap3b80b3b7-33"], None, "del-port tap3b80b3b7-33"),
    "trunk-bridge": ("trunk_without_vm", ["tbr-365199e4-b"], None, "kinds=trunk_bridge"),
    "unplugged-vm": ("vm_unplugged", ["instance-000001a5", "tapb48c1340-57"], "tapb48c1340-57", "reboot --hard"),
    "untagged-port": ("no_tag", ["tap86ed9e93-b6", "instance-000001a6"], "tap86ed9e93-b6", "rewire=true"),
    "wiped-bridge": ("no_flows", ["br-ex"], "tap7f8ef142-f0", RESTART),
}


@pytest.fixture
def case(tmp_path):
    return lambda name: Case(name, tmp_path)


@pytest.fixture
def healthy(case):
    """A VM on a provider VLAN."""
    return case("frozen-switch").edit("*", 'flow-restore-wait="true"')


@pytest.fixture
def tunnelled(case):
    flood = r"\1 table=22, priority=1,dl_vlan=1 actions=pop_vlan,set_field:0x4d->tun_id,output:2\n\g<0>"
    return case("lost-tunnel-flow").edit("*flows_br-tun", r"( cookie=\w+,).*table=22,", flood)


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_named_with_its_vm_and_its_cure(case, name):
    code, words, hurt, cure = FAULTS[name]
    host = case(name)

    finding = host.alarms()[code]

    assert [word for word in words if word not in finding["reason"]] == []
    assert [port["port_name"] for port in finding["hurts"]] == [hurt] * bool(hurt)
    assert cure in finding["cure"]
    assert not host.audit()["subjects"]["stale_ids"]
    if hurt:
        answer = host.why(hurt)
        assert (answer["verdict"], cure in answer["cure"]) == ("broken", True)
        assert answer["lines"][0].startswith("BROKEN")


def test_hosts_without_a_fault_are_clean(case, healthy, tunnelled):
    for host in (healthy, tunnelled, case("container-port")):
        assert host.audit()["status"] == "clean"
    assert gaps(healthy.audit()) == [
        "Not checked: whether ports still have their devices, because no list of the host's devices was seen."
    ]


@pytest.mark.parametrize(
    ("bridge", "flow", "code", "word"),
    [
        ("br-int", "priority=3,in_port=1", "flows_missing", "lets in network 6f1d2c9a"),
        ("br-int", "priority=2,in_port=1", "flows_missing", "unknown VLANs"),
        ("br-int", "table=0,.*priority=0", "flows_missing", "table 0"),
        ("br-int", "table=59", "flows_missing", "table 59"),
        ("br-int", "table=60", "flows_missing", "table 60"),
        ("br-ex", "priority=4", "flows_missing", "lets out network 6f1d2c9a"),
        ("br-ex", "cookie", "no_flows", "br-ex"),
    ],
)
def test_a_lost_flow_on_a_provider_network(healthy, bridge, flow, code, word):
    [(found, finding)] = healthy.without_flows(bridge, flow).alarms().items()

    assert (found, word in finding["reason"]) == (code, True)


@pytest.mark.parametrize(
    ("flow", "code", "word"),
    [
        ("tun_id=0x4d", "flows_missing", "lets in network"),
        ("in_port=2", "flows_missing", "vxlan-c6336407"),
        ("in_port=1", "flows_missing", "patch-int"),
        ("table=2,.*goto_table:22", "flows_missing", "to table 22"),
        ("table=10,", "flows_missing", "table 10"),
        ("cookie", "no_flows", "br-tun"),
    ],
)
def test_a_lost_flow_on_the_tunnel_bridge(tunnelled, flow, code, word):
    [(found, finding)] = tunnelled.without_flows("br-tun", flow).alarms().items()

    assert (found, word in finding["reason"]) == (code, True)


def test_a_network_with_no_remote_port_needs_no_flood_flow(case):
    assert case("lost-tunnel-flow").without_flows("br-tun", "priority=2,dl_vlan").audit()["status"] == "clean"


@pytest.mark.parametrize(
    ("outputs", "cookie_of_its_entry", "code"),
    [
        ("output:9,output:2", "0x1", "old_flood_number"),
        ("output:9,output:2", r"\2", "dead_tunnel"),
        ("output:9", "0x1", "dead_tunnel"),
    ],
)
def test_a_dead_number_in_a_flood_is_harmless_only_if_the_running_agent_gave_it_to_no_tunnel(
    tunnelled, outputs, cookie_of_its_entry, code
):
    tunnelled.edit("*flows_br-tun", r"(table=22.*)output:2", rf"\1{outputs}")
    tunnelled.edit("*flows_br-tun", r"( cookie=(\w+)(.*in_port=)2( .*\n))", rf"\1 cookie={cookie_of_its_entry}\g<3>9\4")

    result = tunnelled.audit()

    assert (result["held_reasons"], result["needs_action"]) == ({code: 1}, code == "dead_tunnel")


def test_a_tunnel_in_error(tunnelled):
    tunnelled.edit("ovs[d-]*", r"(name +: vxlan-\w+\nofport +: )2", r"\g<1>-1")

    assert tunnelled.alarms().keys() == {"tunnel_in_error", "dead_tunnel"}


@pytest.mark.parametrize("gone", ["phy-br-ex", "int-br-ex"])
def test_a_patch_port_without_its_peer(healthy, gone):
    finding = healthy.without_row(gone).alarms()["patch_without_peer"]

    assert f"names {gone}, which is gone" in finding["reason"]
    assert [port["port_name"] for port in finding["hurts"]] == ["tap2f14295b-c8"]


def test_a_missing_uplink_is_an_alarm_only_if_there_was_one(healthy):
    result = healthy.without_row("eno2").edit("*flows_br-int", r"n_packets=\d+", "n_packets=0").audit()
    assert (result["held_reasons"], result["needs_action"]) == ({"no_uplink": 1}, 0)

    assert healthy.edit("*flows_br-int", "n_packets=0", "n_packets=9").alarms().keys() == {"uplink_gone"}


def test_the_dead_vlan_gives_both_causes_and_no_alarm(case):
    host = case("dead-vlan")

    [finding] = host.audit()["findings"]

    assert (finding["port_name"], finding["needs_action"]) == ("tap06c97e8f-54", False)
    assert "administratively down, or its binding failed" in finding["reason"]
    assert host.why("instance-000001a6")["cause"] == finding["reason"]
    assert host.why("instance-000001a5")["verdict"] == "fine"


def test_a_bound_port_with_a_flow_to_the_dead_vlan(healthy):
    flow = " cookie=0x0, table=0, priority=65534,in_port=5 actions=mod_vlan_vid:4095,resubmit(,58)\n"

    assert healthy.edit("*flows_br-int", r"(?m)^(?=.*priority=9,)", flow).alarms().keys() == {"dead_vlan_flow"}


@pytest.mark.parametrize(
    ("name", "state", "reasons"),
    [("unplugged-vm", "shut off", {}), ("untagged-port", "paused", {"port_arriving": 1})],
)
def test_a_vm_that_is_off_or_being_plugged_raises_no_alarm(case, name, state, reasons):
    assert case(name).edit("virsh*", "running", state).audit()["held_reasons"] == reasons


@pytest.mark.parametrize("kind", ["hostdev", "direct"])
def test_an_sr_iov_interface_needs_no_row(case, kind):
    assert case("unplugged-vm").edit("*.xml", "type='ethernet'", f"type='{kind}'").audit()["status"] == "clean"


def test_a_hybrid_plug_needs_its_qvo(case):
    hybrid = "type='bridge'><source bridge='qbrb48c1340-57'/>"

    assert (
        "qvob48c1340-57"
        in case("unplugged-vm").edit("*.xml", "type='ethernet'>", hybrid).alarms()["vm_unplugged"]["reason"]
    )


def test_a_stopped_vms_persistent_tap_raises_no_alarm(case):
    host = case("port-without-vm")
    (host.path / "etc/libvirt/qemu/off.xml").write_text(
        "<domain><name>off</name><uuid>0b23d6d6-6187-4a72-a6e8-f514a2246300</uuid></domain>"
    )

    assert (host.audit()["held_reasons"], host.alarms()) == ({"vm_stopped": 1}, {})


def test_a_containers_plug_is_reported_once_nothing_is_behind_it(case):
    assert case("container-port").edit("ip_*", r"(18: .*) master qbr\S+", r"\1").alarms().keys() == {"qvo_without_vm"}


def test_a_leftover_ovn_remote_hides_nothing(case):
    result = case("lost-default-flow").edit("ovs[d-]*", "hostname=", 'ovn-remote="tcp:db:6642", hostname=').audit()

    assert (result["bridge"]["backend"], result["held_reasons"]) == ("ovs_agent", {"flows_missing": 1})
    assert any("ovn-remote" in note for note in result["notes"])


@pytest.mark.parametrize(
    "name",
    [
        "instance-000001a6",
        "a8ba2c11-6abb-44a5-a29d-6b7ea4e025f0",
        "86ed9e93-b61e-4884-ad68-46b1f2e38e76",
        "FA16.3E33.B899",
    ],
)
def test_only_and_why_take_the_same_names(case, name):
    host = case("untagged-port")

    result = host.audit(only=[name])

    assert (result["held_reasons"], result["unmatched"]) == ({"no_tag": 1}, [])
    assert "because only is set" in result["not_checked"][0]
    assert "has no tag" in host.why(name)["cause"]
    assert host.audit(only=["instance-000001a5"])["findings"] == []


def test_an_ip_and_novas_name_lead_to_the_vm(case):
    namespace = "http://openstack.org/xmlns/libvirt/nova/1.1"
    nova = f"<metadata><n:instance xmlns:n='{namespace}'><n:name>My Web</n:name></n:instance></metadata>"
    host = case("lost-default-flow").edit("*.xml", "(?=<devices>)", nova)

    for name in ("192.0.2.35", "192.0.2.35/24", "my web"):
        assert host.audit(only=[name])["held_reasons"] == {"flows_missing": 1}
        assert "table 61" in host.why(name)["cause"]


def test_a_name_that_fits_no_vm_is_said_so(healthy):
    result = healthy.audit(only=["203.0.113.9"])

    assert result["unmatched"] == ["203.0.113.9"]
    assert "No such VM on this host: 203.0.113.9." in result["notes"]
    assert healthy.why("203.0.113.9")["verdict"] == "no_such_vm"


def test_why_finds_a_capture_in_a_report_and_says_what_it_could_not_do(healthy):
    mac = run_module("ovs_sosreport_info", path=FOLDER / "stein-native-leaked")["subjects"]["steered_macs"][0]

    captured = run_module("ovs_why_info", path=FOLDER / "stein-native-leaked", vm=mac)

    assert (captured["verdict"], "capture" in captured["cause"], "cleanup" in captured["cure"]) == (
        "broken",
        True,
        True,
    )
    fine = healthy.why("tap2f14295b-c8")
    assert (fine["verdict"], "not checked: trace, other hosts" in fine["cause"]) == ("fine", True)


@pytest.mark.parametrize(
    "packet", [{"protocol": "tcp", "peer": "x"}, {"port": 22, "peer": "x"}, {"protocol": "udp", "port": 53}]
)
def test_half_a_packet_is_refused(healthy, packet):
    assert "protocol" in healthy.why("x", fails=True, **packet)["msg"]


def test_two_networks_on_one_vlan_are_named_and_the_cure_is_no_restart(case):
    [finding] = case("wrong-network").alarms().values()

    assert (finding["reason_code"], finding["port_name"]) == ("shared_vlan", "tap20317ab2-47")
    assert "aa04" in finding["reason"] and "aa05" in finding["reason"]
    assert RESTART not in finding["cure"]


def test_a_bridge_whose_last_table_no_flow_leads_to_is_not_taken_for_cut(case):
    assert "cut_dump" not in case("unreached-table").audit()["held_reasons"]


def test_a_tunnel_that_nothing_uses_needs_no_flow(tunnelled):
    tunnelled.without_flows("br-tun", "table=2[02],.*output:2").without_flows("br-tun", "in_port=2")

    assert tunnelled.audit()["status"] == "clean"


def test_a_host_on_which_no_port_has_firewall_flows_may_have_its_groups_off():
    assert [each for each in findings_of(SHARED_FLOWS, [Port.numbered(10)]) if each.kind.name == "miswired"] == []
