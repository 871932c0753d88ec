"""The reader of traces, on text that Open vSwitch 3.1 printed, with its long lines shortened."""

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._paths.trace import TUNNEL, Trace

_WRAPPED = (
    "tnl_push(tnl_port(17),header(size=50,type=4,eth(dst=02:00:00:00:09:02,src=02:00:00:00:09:01,dl_type=0x0800),"
    "ipv4(src=10.9.0.1,dst=10.9.0.2),udp(src=0,dst=4789),vxlan(flags=0x8000000,vni=0x66)),out_port(6))"
)
FLOOD = f"""Flow: arp,in_port=7,vlan_tci=0x0000,dl_src=fa:16:3e:02:00:0b,dl_dst=ff:ff:ff:ff:ff:ff

bridge("br-int")
----------------
 0. priority 0, cookie 0x1f
    goto_table:60
60. priority 1, cookie 0x1f
    NORMAL
     -> no learned MAC for destination, flooding

    bridge("br-ex")
    ---------------
         0. in_port=2, priority 2, cookie 0xda
            drop

bridge("br-tun")
----------------
 0. in_port=1, priority 1, cookie 0x7d
    goto_table:22
22. dl_vlan=1, priority 1, cookie 0x7d
    pop_vlan
    set_field:0x66->tun_id
    output:2
     -> output to native tunnel
     -> tunneling to 10.9.0.2 via br-ex
     -> tunneling from 02:00:00:00:09:01 10.9.0.1 to 02:00:00:00:09:02 10.9.0.2

    bridge("br-ex")
    ---------------
         0. priority 0
            NORMAL
             -> no learned MAC for destination, flooding
    output:3
     -> output to native tunnel
     -> tunneling to 10.9.0.3 via br-ex
     -> neighbor cache miss for 10.9.0.3 on bridge br-ex, sending ARP request

Final flow: unchanged
Datapath actions: push_vlan(vid=1,pcp=0),1,pop_vlan,9,clone({_WRAPPED},push_vlan(vid=5,pcp=0),7),10
"""
FROM_A_SUBPORT = """Flow: udp,in_port=1,dl_vlan=12,dl_vlan_pcp=0,vlan_tci1=0x0000,dl_src=fa:16:3e:03:00:0c

bridge("tbr-945eef21-7")
------------------------
 0. priority 0
    NORMAL

bridge("br-int")
----------------
71. ip,reg5=0x5,in_port=5, priority 65, cookie 0x1f
    ct(table=72,zone=NXM_NX_REG6[0..15])
    drop
     -> A clone of the packet is forked to recirculate. The forked pipeline will be resumed at table 72.

Final flow: unchanged
Datapath actions: 11,pop_vlan,ct(zone=3),recirc(0x2)

===============================================================================
recirc(0x2) - resume conntrack with default ct_state=trk|new (use --ct-next to customize)
===============================================================================

Flow: recirc_id=0x2,ct_state=new|trk,ct_zone=3,eth,udp,reg5=0x5,in_port=5,vlan_tci=0x0000

bridge("tbr-945eef21-7")
------------------------
    thaw
        Resuming from table 72
72. ct_state=-est,reg5=0x5, priority 40, cookie 0x1f
    resubmit(,93)
93. priority 0, cookie 0x1f
    drop

Final flow: unchanged
Datapath actions: set(eth(src=fa:16:3f:00:00:01)),14
"""


def places(trace):
    return [(hop.bridge, hop.flow.table) for hop in trace.hops]


def test_a_tunnels_own_packet_is_neither_a_hop_nor_an_output():
    trace = Trace(FLOOD, "br-int")

    assert places(trace) == [("br-int", 0), ("br-int", 60), ("br-ex", 0), ("br-tun", 0), ("br-tun", 22)]
    assert [output[:2] for output in trace.outputs] == [(1, (1,)), (9, ()), (TUNNEL, ()), (10, ())]
    assert trace.last("br-tun").flow.outputs == [2, 3]


def test_a_tunnel_counts_also_while_its_neighbour_is_not_cached():
    assert Trace(FLOOD, "br-int").tunnelled == [(2, 0x66), (3, 0x66)]


def test_after_conntrack_it_goes_on_in_the_integration_bridge_whatever_the_heading_says():
    trace = Trace(FROM_A_SUBPORT, "br-int")

    assert places(trace)[-2:] == [("br-int", 72), ("br-int", 93)]
    assert (trace.last_table, trace.last("br-int").place) == (
        72,
        "in table 72 of br-int, at `priority=40,ct_state=-est,reg5=0x5`",
    )


def test_each_pass_starts_with_the_tags_of_its_own_flow():
    assert Trace(FROM_A_SUBPORT, "br-int").outputs == [(11, (12,), ""), (14, (), "fa:16:3f:00:00:01")]


def test_the_switchs_hidden_flow_for_a_miss_is_no_flow():
    for miss in ("reg0=0x2, priority 0", "No match."):
        trace = Trace(FLOOD.replace("dl_vlan=1, priority 1, cookie 0x7d", miss), "br-int")

        assert trace.last("br-tun").place == "in table 22 of br-tun, where no flow matches"
