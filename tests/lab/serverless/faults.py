"""Faults that operators report, staged on the host of `with_everything`, and the reason that each must get."""

from typing import NamedTuple

from .cloud import with_everything

ROUTER, PARENT, SUBPORT, OPEN_VM, _ROUTER, DHCP, DUAL_VM, PAIRED_VM = with_everything()


class Fault(NamedTuple):
    code: str
    port: object  # One that it hurts, or None.
    script: str  # It may name that port's {row}, {device}, {ofport}, {mac}, {tag} and {trunk}.
    is_traced: bool = True  # Its finding gives the trace that shows it.


def _without(*selectors, bridge="br-int"):
    return "; ".join(f"ovs-ofctl del-flows {bridge} {selector}" for selector in selectors)


def _added(bridge, flow, is_the_agents=True):
    cookie = f"$(ovs-ofctl --no-stats dump-flows {bridge} table=0 | grep -o 'cookie=[^,]*' | tail -n 1),"
    return f'ovs-ofctl -O OpenFlow13 add-flow {bridge} "{cookie if is_the_agents else ""}{flow}"'


_TUNNEL = "$(ovs-vsctl get Interface vxlan-0a090003 ofport)"
_PATCH = "$(ovs-vsctl get Interface int-br-ex ofport)"
_LETS_IN = "table=4,priority=1,tun_id={},actions=push_vlan:0x8100,set_field:$((4096 + {{tag}}))->vlan_vid,goto_table:9"
_OTHER_TAG = f"$(ovs-vsctl get Port {DUAL_VM.device} tag)"

FAULTS = {
    "lost-port-flow": Fault("lost_flows", DUAL_VM, _without("table=71,arp,dl_src={mac}")),
    "no IPv4 flow": Fault("lost_flows", DUAL_VM, _without("table=71,ip,dl_src={mac}")),
    "no rules at all": Fault("lost_flows", PARENT, _without("table=72,reg5={ofport}", "table=82,reg5={ofport}")),
    "no replies": Fault("lost_flows", SUBPORT, _without("table=82,reg5={ofport},ct_state=+rpl")),
    "table 73 is empty": Fault("lost_flows", DUAL_VM, _without("table=73,reg5={ofport}")),
    "table 81 is empty": Fault("lost_flows", PAIRED_VM, _without("table=81,reg5={ofport}")),
    "partial-flood": Fault(
        "flows_missing",
        DUAL_VM,
        _added("br-tun", f"table=22,priority=1,dl_vlan={{tag}},actions=pop_vlan,set_tunnel:102,output:{_TUNNEL}"),
    ),
    "unreached-table": Fault("flows_missing", OPEN_VM, _added("br-ex", "priority=2,in_port=phy-br-ex,actions=drop")),
    "nothing from patch-int": Fault("flows_missing", DUAL_VM, _without("table=0,in_port=patch-int", bridge="br-tun")),
    "no tunnel id on the way in": Fault("flows_missing", DUAL_VM, _without("table=4,tun_id=102", bridge="br-tun")),
    "a wrong VLAN on the way in": Fault(
        "flows_missing",
        OPEN_VM,
        _added("br-int", f"priority=3,in_port={_PATCH},dl_vlan=101,actions=set_field:4173->vlan_vid,goto_table:60"),
    ),
    "the router's MAC leaves": Fault("flows_missing", ROUTER, _without("table=1,dl_vlan={tag}", bridge="br-ex")),
    "lost-dvr-flow": Fault("not_routed", DUAL_VM, _without("table=1,dl_dst={mac}", "table=60,out_port={ofport}")),
    "shadowing-flow": Fault(
        "agent_overridden", DUAL_VM, _added("br-tun", f"priority=900,tun_id=102,in_port={_TUNNEL},actions=drop", False)
    ),
    "a drop above all": Fault("agent_overridden", DHCP, _added("br-int", "priority=60000,actions=drop", False)),
    "a drop on br-ex": Fault("agent_overridden", PARENT, _added("br-ex", "priority=60000,actions=drop", False)),
    "a way round port security": Fault(
        "agent_overridden", DUAL_VM, _added("br-int", "priority=500,in_port={ofport},actions=NORMAL", False)
    ),
    "a second tunnel id": Fault("leaves_its_network", DUAL_VM, _added("br-tun", _LETS_IN.format(103))),
    "another VLAN on the wire": Fault(
        "leaves_its_network",
        OPEN_VM,
        _added("br-ex", "table=2,priority=4,in_port=phy-br-ex,dl_vlan={tag},actions=set_field:4173->vlan_vid,NORMAL"),
    ),
    "wrong-network": Fault(
        "shared_vlan", OPEN_VM, f"ovs-vsctl set Port {{row}} tag={_OTHER_TAG} other_config:tag={_OTHER_TAG}", False
    ),
    "a tag of no network": Fault("wrong_vlan", OPEN_VM, "ovs-vsctl set Port {row} tag=77", False),
    "wrong-network-2": Fault(
        "stray_arp_answer",
        None,
        _added("br-tun", "table=21,priority=1,arp,dl_vlan={tag},arp_tpa=10.1.0.77,actions=IN_PORT"),
        False,
    ),
    "dead-vlan-mode": Fault("wrong_vlan_mode", DUAL_VM, "ovs-vsctl set Port {row} vlan_mode=trunk trunks=4095", False),
    "the same on a DHCP port": Fault(
        "wrong_vlan_mode", DHCP, "ovs-vsctl set Port {row} vlan_mode=trunk trunks=4095", False
    ),
    "no-forward": Fault("port_switched_off", DUAL_VM, "ovs-ofctl mod-port br-int {row} no-forward", False),
    "no-flood on a trunk": Fault("port_switched_off", PARENT, "ovs-ofctl mod-port {trunk} {device} no-flood", False),
    "a card without the VLAN": Fault("vlan_not_carried", OPEN_VM, "ovs-vsctl set Port card-ex trunks=7,8", False),
    "trunk-vlan": Fault("trunk_tagged", PARENT, "ovs-vsctl set Port {device} tag=4095", False),
    "a tag on a trunk's parent": Fault(
        "trunk_parent_tagged", PARENT, f"ovs-vsctl set Port tpt-{PARENT.id[:11]} tag=77", False
    ),
    "a trunk's bridge with no flow": Fault("trunk_not_switching", SUBPORT, "ovs-ofctl del-flows {trunk}"),
}
