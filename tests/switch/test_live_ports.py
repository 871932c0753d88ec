"""What belongs to a live port although it looks stale, and what is wrong with one although it looks whole."""

import re
import time

import pytest

from lab.bridges import Port
from lab.host import STATE_DIR
from lab.playbooks import playbook

GATEWAY, DEPARTED = "fa:16:3e:00:aa:01", "fa:16:3e:00:aa:02"
ROUTER = Port(30, "fa:16:3e:00:aa:03", 1)
DVR_SIGNS = {
    "its ARP flow": [
        f"table=3,priority=5,dl_vlan=1,dl_dst=fa:16:3f:00:00:01,actions=set_field:{GATEWAY}->eth_dst,pop_vlan,output:30"
    ],
    "the gateway's flow": [f"table=0,priority=99,dl_src={GATEWAY},actions=goto_table:60"],
    "nothing": [],
}


def unfiltered(port, *steered_macs):
    n, _mac, tag = port
    flows = [
        f"table=60,priority=100,in_port={n},actions=set_field:{n}->reg5,set_field:{tag}->reg6,resubmit(,73)",
        f"table=73,priority=80,reg5={n},actions=resubmit(,94)",
    ]
    for mac in (port.mac, *steered_macs):
        flows += [
            f"table=94,priority=12,reg6={tag},dl_dst={mac},actions=output:{n}",
            f"table=94,priority=12,dl_vlan={tag},dl_dst={mac},actions=pop_vlan,output:{n}",
            f"table=94,priority=10,reg6={tag},dl_src={mac},dl_dst=00:00:00:00:00:00/01:00:00:00:00:00,actions=output:2",
        ]
    return flows


@pytest.mark.parametrize("sign", DVR_SIGNS)
def test_a_gateway_on_a_veth_keeps_its_flows_while_a_departed_mac_loses_its_own(switch, sign):
    vm = Port(31, "fa:16:3e:00:aa:04", 1)
    switch.with_agents_flows().wire(ROUTER, unfiltered(ROUTER, GATEWAY) + DVR_SIGNS[sign])
    switch.wire(vm, unfiltered(vm, DEPARTED))
    switch.vsctl("set", "Interface", vm.name, f"external_ids:vm-uuid={vm.id}")
    before = switch.flows()

    result = switch.clean()

    assert before - switch.flows() == {flow for flow in before if DEPARTED in flow}
    assert result["held_reasons"] == ({"maybe_gateway": 1} if sign == "nothing" else {})


@pytest.fixture(params=[2, 1], ids=["on the same network", "on another"])
def heir(request, switch, leaked):
    """A port that lets nothing in, wired over the flows of the departed VM that had its number."""
    time.sleep(1)
    model = switch.flows_of(4)
    mac = re.search("dl_dst=(fa:16[0-9a-f:]+)", "".join(model)).group(1)
    flows = []
    for flow in (flow for flow in model if not re.search(r"table=82, priority=7|conj|ip_dscp|table=9", flow)):
        flow = re.sub(r"(?<=reg5=)0x4\b|0x4(?=->reg5)|(?<=in_port=)4\b|(?<=output:)4\b", "23", flow)
        flow = re.sub(r"(?<=reg6=)0x1\b|0x1(?=->reg6)|(?<=dl_vlan=)1\b|(?<=ct_zone=)1\b", str(request.param), flow)
        flows.append(flow.replace(mac, "fa:16:3e:00:00:23"))
    switch.sh(switch.wiring_script("tapheir", 23, "fa:16:3e:00:00:23", flows, request.param))
    return "tapheir"


def inherited(result):
    return [f["port_name"] for f in result["findings"] if f["reason_code"] == "inherited_rules" and f["needs_action"]]


def test_a_port_that_kept_a_departed_vms_allow_rules_needs_action(switch, heir):
    switch.clean()

    assert any("tp_dst=22" in flow for flow in switch.flows_of(23))
    assert inherited(switch.audit()) == [heir]


@pytest.mark.parametrize("heir", [2], indirect=True)
def test_inherited_rules_are_still_known_once_a_restart_has_reset_every_flows_age(switch, heir):
    playbook("audit", [switch])
    switch.restart_keeping_flows()

    assert inherited(switch.audit()) == [heir]

    switch.sh("ovs-ofctl del-flows br-int table=82,reg5=23,tcp")
    assert inherited(switch.audit()) == []
    assert switch.succeeds(f"test -s {STATE_DIR}/holds-br-int.json")


def test_an_operators_older_rule_for_a_live_port_is_not_called_inherited(switch):
    switch.with_agents_flows(["table=82,priority=77,reg5=10,tcp,tp_dst=179,actions=output:10"])
    time.sleep(1)
    switch.wire(Port.numbered(10))

    assert switch.audit()["status"] == "clean"
