"""Per-port flows that no recording has, written as Neutron's source builds them. Port 10 is on VLAN 11."""

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._core.snapshot import Row
from lab.bridges import SHARED_FLOWS, Port, condemned, findings_of, keys

PORT = Port.numbered(10)
MAC = PORT.mac
FEATURES = {
    "a disabled port": ["priority=2,in_port=10 actions=drop"],
    "hybrid anti-spoofing": [
        "priority=10,arp,in_port=10 actions=goto_table:24",
        "priority=10,icmp6,in_port=10,icmp_type=136 actions=goto_table:24",
        "priority=9,in_port=10 actions=goto_table:25",
        "table=24, priority=2,arp,in_port=10,arp_spa=192.0.2.5 actions=goto_table:25",
        f"table=25, priority=2,in_port=10,dl_src={MAC} actions=goto_table:60",
    ],
    "DVR": [
        f"table=1, priority=20,dl_vlan=11,dl_dst={MAC} actions=set_field:fa:16:3e:ff:00:01->eth_src,goto_table:60",
        f"table=60, priority=20,dl_vlan=11,dl_dst={MAC} actions=pop_vlan,output:10",
    ],
    "DSCP": ["priority=65535,ip,reg2=0,in_port=10 actions=set_field:26->ip_dscp,set_field:0x1->reg2,resubmit(,0)"],
    "minimum bandwidth": [
        "priority=200,reg4=0,in_port=10 actions=set_field:0xa->pkt_mark,set_field:0x1->reg4,resubmit(,0)"
    ],
    "packet rate": [
        f"table=59, priority=100,in_port=10,dl_src={MAC} actions=meter:1,goto_table:60",
        f"table=59, priority=100,dl_vlan=11,dl_dst={MAC} actions=meter:2,goto_table:60",
        f"table=61, priority=12,dl_vlan=11,dl_dst={MAC} actions=pop_vlan,output:10",
    ],
    "metadata path": [
        f"priority=200,ip,in_port=3,dl_vlan=11,dl_dst={MAC},nw_src=169.254.169.254 actions=pop_vlan,output:10",
        "priority=200,ip,in_port=10,nw_dst=169.254.169.254 actions=push_vlan:0x8100,output:3",
        "table=60, priority=200,arp,in_port=10,arp_tpa=169.254.169.254 actions=set_field:2->arp_op,IN_PORT",
    ],
    "FWaaS": [
        "table=60, priority=105,in_port=10 actions=set_field:0xa->reg5,set_field:0xb->reg6,resubmit(,64)",
        f"table=60, priority=95,dl_vlan=11,dl_dst={MAC} actions=set_field:0xa->reg5,pop_vlan,resubmit(,68)",
        "table=65, priority=70,ip,reg5=0xa actions=resubmit(,66)",
    ],
    "TaaS": [
        "priority=20,in_port=10 actions=NORMAL,push_vlan:0x8100,set_field:8000->vlan_vid,output:3",
        f"priority=20,dl_dst={MAC} actions=output:10,push_vlan:0x8100,set_field:8000->vlan_vid,output:3",
    ],
    "logging": ["table=93, priority=53,reg5=0xa actions=CONTROLLER:65535"],
    "local IPs": [
        "priority=8,in_port=10 actions=goto_table:30",
        "table=30, priority=10,in_port=10 actions=set_field:0xb->reg6,resubmit(,31)",
    ],
    "distributed DHCP": [
        f"table=77, priority=100,udp,in_port=10,dl_src={MAC},tp_src=68,tp_dst=67 actions=CONTROLLER:0"
    ],
}


@pytest.mark.parametrize("feature", FEATURES)
def test_a_features_flows_are_stale_only_once_their_port_has_left(feature):
    lines = SHARED_FLOWS + FEATURES[feature]

    assert condemned(findings_of(lines, [])) == keys(FEATURES[feature])
    assert not condemned(findings_of(lines, [PORT]))


def test_a_flow_that_names_only_a_mac_stays_without_a_sibling():
    [finding] = findings_of([*SHARED_FLOWS, FEATURES["DVR"][0]], [])

    assert finding.why.code == "no_sibling"


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({}, "dead_ofport"),
        ({"tag": 99}, "dead_ofport"),
        ({"ofport": None}, "port_arriving"),
        ({"ofport_request": 10}, "ofport_requested"),
    ],
)
def test_the_flows_of_a_row_without_a_number(changes, code):
    row = Row("u", PORT.name, "br-int", -1, {"iface-id": PORT.id, "attached-mac": MAC}, tag=PORT.tag)._replace(
        **changes
    )

    findings = findings_of(SHARED_FLOWS + PORT.flows(leaked=True), [], [row])

    assert [finding.why.code for finding in findings if finding.kind.name == "flows"] == [code]
