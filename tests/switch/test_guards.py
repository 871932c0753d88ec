"""A port that is wired between the last look and the delete, where the firewall's guard cannot see it."""

import shlex

import pytest

from lab.recordings import Recording

IDS = "external_ids:iface-id=back external_ids:attached-mac={mac}"


def wired_during_the_delete(switch, mac, number, flows, tag=1):
    script = switch.port_script("tapback", number, IDS.format(mac=mac), tag=tag)
    script += "".join(f"\n/usr/bin/ovs-ofctl -O OpenFlow13 add-flow br-int {shlex.quote(flow)}" for flow in flows)
    with switch.intercepting("ovs-ofctl", "*--bundle*", script):
        return switch.clean()


@pytest.mark.parametrize("number", [29, 40], ids=["its old number", "a new number"])
def test_a_hybrid_port_keeps_its_direct_output_flows(switch, number):
    Recording("neutron29-hybrid-leaked").load(switch)
    mac, head = "fa:16:3e:bc:1d:c0", "cookie=0x8cf87a117e84fff"
    flows = [
        f"{head},table=0,priority=9,in_port={number},actions=goto_table:25",
        f"{head},table=61,priority=12,dl_vlan=1,dl_dst={mac},actions=pop_vlan,output:{number}",
        f"{head},table=61,priority=12,reg6=1,dl_dst={mac},actions=output:{number}",
    ]

    result = wired_during_the_delete(switch, mac, number, flows)

    assert len(switch.flows_of(number)) == len(flows)
    assert result["removed"]["flows"] == 2  # The other lost port's.


def test_a_port_without_port_security_keeps_its_flows_on_a_dead_number(switch, leaked):
    [finding] = [finding for finding in switch.audit()["findings"] if finding["flow_count"] == 1]
    number = finding["ofport"]
    [leftover] = switch.flows_of(number)
    entry = f"table=60,priority=100,in_port={number},actions=set_field:{number}->reg5,set_field:1->reg6,resubmit(,73)"

    wired_during_the_delete(switch, "fa:16:3e:00:00:01", number, [entry, leftover])

    assert len(switch.flows_of(number)) == 2


def test_the_same_mac_live_on_another_network_neither_blocks_nor_suffers(switch, leaked):
    mac = "fa:16:3e:fc:fb:0c"
    switch.add_port("tapother", 60, IDS.format(mac=mac), tag=9)
    onward = "set_field:60->reg5,set_field:9->reg6"
    switch.add_flows([
        f"table=60,priority=100,in_port=60,actions={onward},resubmit(,71)",
        f"table=60,priority=90,dl_vlan=9,dl_dst={mac},actions={onward},resubmit(,81)",
        f"table=73,priority=100,reg6=9,dl_dst={mac},actions={onward},resubmit(,81)",
        f"table=71,priority=65,reg5=60,in_port=60,ip,dl_src={mac},nw_src=192.0.2.9,actions=resubmit(,72)",
    ])  # fmt: skip

    assert switch.clean()["removed"]["flows"] == 75
    assert len(switch.flows_of(60)) == 4
