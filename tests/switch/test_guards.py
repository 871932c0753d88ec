"""A port is wired between the last look and the delete. Each guard is shown to save it, and then taken out."""

from typing import NamedTuple

import pytest

from lab.bridges import Port
from lab.recordings import Recording

GONE = Port.numbered(10)
BACK, HEIR = GONE._replace(number=40), Port(10, "fa:16:3e:00:77:77", 5)
BUNDLE = ("ovs-ofctl", "*--bundle*")


def firewall(port, leaked=False):
    return [flow for flow in port.flows(leaked) if "table=94" not in flow]


def unfiltered(port):
    n, cookie = port.number, port.flows()[0].partition(",")[0]
    return [
        f"{cookie},table=60,priority=100,in_port={n},actions=set_field:{n}->reg5,set_field:{port.tag}->reg6,resubmit(,73)",
        f"{cookie},table=73,priority=80,reg5={n},actions=resubmit(,94)",
    ]


def fwaas(port, leaked=False):
    n, mac, tag = port
    onward = f"set_field:{n}->reg5,set_field:{tag}->reg6"
    flows = [
        f"table=60,priority=105,in_port={n},actions={onward},resubmit(,64)",
        f"table=60,priority=95,dl_vlan={tag},dl_dst={mac},actions={onward},pop_vlan,resubmit(,68)",
        f"table=64,priority=65,ip,ct_state=-trk,reg5={n},in_port={n},dl_src={mac},nw_src=192.0.2.9,actions=resubmit(,65)",
        f"table=65,priority=70,ip,reg5={n},actions=resubmit(,66)",
        f"table=66,priority=100,reg6={tag},dl_dst={mac},actions=set_field:{n}->reg5,resubmit(,68)",
    ]
    return [flow for flow in flows if not (leaked and "in_port" in flow)]


def anti_spoofing(port):
    return [
        f"table=0,priority=10,arp,in_port={port.number},actions=goto_table:24",
        f"table=0,priority=9,in_port={port.number},actions=goto_table:25",
        f"table=25,priority=2,in_port={port.number},dl_src={port.mac},actions=goto_table:60",
    ]


def direct(port, table=94):
    return [f"table={table},priority=12,dl_vlan={port.tag},dl_dst={port.mac},actions=pop_vlan,output:{port.number}"]


def dvr(port):
    match = f"priority=20,dl_vlan={port.tag},dl_dst={port.mac}"
    return [
        f"table=1,{match},actions=set_field:fa:16:3e:ff:00:01->eth_src,goto_table:60",
        f"table=60,{match},actions=pop_vlan,output:{port.number}",
    ]


METER = f"table=59,priority=100,dl_vlan={GONE.tag},dl_dst={GONE.mac},actions=goto_table:60"
UNICAST = "dl_dst=00:00:00:00:00:00/01:00:00:00:00:00"
TO_UPLINK = f"table=94,priority=10,reg6={GONE.tag},dl_src={GONE.mac},{UNICAST},actions=output:2"
HYBRID_EGRESS = [
    f"table=62,priority=10,in_port=10,dl_src={GONE.mac},{UNICAST},actions=output:2",
    f"table=60,priority=9,in_port=10,dl_src={GONE.mac},actions=goto_table:61",
]


class Scene(NamedTuple):
    stale: list
    port: Port
    flows: list
    without: tuple  # The file, the guard's text in it, and what stands there without the guard.


def moved(old):
    """The same probe in a table where nothing can trip it."""
    head, _paren, rest = old.rpartition("(")
    return "_model/guard_signs.py", old, f"{head}(200,{rest.partition(',')[2]}"


SCENES = {
    "firewall, by number": Scene(firewall(GONE, True), HEIR, unfiltered(HEIR), moved("Sign(t.TRANSIENT, 100,")),
    "firewall, by number, whole leak": Scene(firewall(GONE), HEIR, firewall(HEIR), moved("(t.BASE_EGRESS, BY_REG5")),
    "firewall, by MAC": Scene(firewall(GONE, True), BACK, firewall(BACK), moved("(t.BASE_EGRESS, BY_SOURCE")),
    "FWaaS, by number": Scene(fwaas(GONE, True), HEIR, fwaas(HEIR), moved("Sign(t.TRANSIENT, 105,")),
    "FWaaS, by number, whole leak": Scene(fwaas(GONE), HEIR, fwaas(HEIR), moved("(t.FW_BASE_EGRESS, BY_REG5")),
    "FWaaS, by MAC": Scene(fwaas(GONE, True), BACK, fwaas(BACK), moved("(t.FW_BASE_EGRESS, BY_SOURCE")),
    "hybrid, by number": Scene(
        anti_spoofing(GONE)[:1], HEIR, anti_spoofing(HEIR)[:2], moved("Sign(t.LOCAL_SWITCHING, 9,")
    ),
    "hybrid, by number, whole leak": Scene(
        anti_spoofing(GONE), HEIR, anti_spoofing(HEIR), moved("Sign(t.MAC_SPOOF, 2, BY_IN")
    ),
    "hybrid, by MAC": Scene(
        [METER, *direct(GONE)], BACK, [METER, *anti_spoofing(BACK)], moved("Sign(t.MAC_SPOOF, 2, BY_SOURCE")
    ),
    "direct egress, by number": Scene(HYBRID_EGRESS[:1], GONE, HYBRID_EGRESS, moved("Sign(t.TRANSIENT, 9,")),
    "direct egress, by MAC": Scene(
        [TO_UPLINK, *direct(GONE)],
        BACK,
        [TO_UPLINK, *direct(BACK)],
        moved("_DIRECT_TABLES = (t.ACCEPTED_EGRESS_TRAFFIC_NORMAL,"),
    ),
    "hybrid direct egress, by MAC": Scene(
        [METER, *direct(GONE, 61)],
        BACK,
        [METER, *direct(BACK, 61)],
        ("_model/guard_signs.py", "t.LOCAL_MAC_DIRECT", "200"),
    ),
    "DVR, by MAC": Scene(dvr(GONE), BACK, dvr(BACK), moved("Sign(t.TRANSIENT, 20,")),
    "Stein's DVR, by MAC": Scene(
        [flow.replace("=20,", "=4,") for flow in dvr(GONE)],
        BACK,
        [flow.replace("=20,", "=4,") for flow in dvr(BACK)],
        moved("Sign(t.TRANSIENT, 4,"),
    ),
    "the port in the delete": Scene(direct(GONE), BACK, direct(BACK), ("_guards/bundles.py", "{out_port}", "")),
}


def flows_lost(switch, scene, foreign=(), name="tapback"):
    """How many of the arriving port's flows a clean-up takes."""
    switch.reset().add_port("uplink2", 2)
    switch.add_flows(["cookie=0xc0ffee,table=23,priority=0,actions=drop", *scene.stale, *foreign])
    number, mac, tag = scene.port
    with switch.intercepting(*BUNDLE, switch.wiring_script(name, number, mac, scene.flows, tag)):
        switch.clean(timeout=1, fails=None)
    after = switch.flows()
    switch.add_flows([*scene.flows, *foreign])
    return len(switch.flows() - after)


@pytest.mark.parametrize("name", SCENES)
def test_a_guard_saves_the_arriving_port_and_without_it_the_port_loses_flows(switch, name):
    scene = SCENES[name]

    assert flows_lost(switch, scene) == 0
    with switch.mutated(*scene.without):
        assert flows_lost(switch, scene) > 0


# The mask that covers the first and the last also covers those between.
UNDER_ONE_MASK = [Port(10 + index, f"fa:16:3e:00:00:0{index}", 1) for index in range(4)]


@pytest.mark.parametrize("back", [0, -1])
def test_a_probe_that_two_macs_share_saves_either(switch, back):
    stale = [flow for port in UNDER_ONE_MASK[::3] for flow in firewall(port, leaked=True)]
    port = UNDER_ONE_MASK[back]._replace(number=40)
    scene = Scene(stale, port, firewall(port), ())

    assert flows_lost(switch, scene) == 0
    only_the_other = f"(macs[{-1 - back}], match.EXACT)"
    with switch.mutated(
        "_guards/shared_probes.py", "(macs[0] & mask, mask if macs[1:] else match.EXACT)", only_the_other
    ):
        assert flows_lost(switch, scene) > 0


@pytest.mark.parametrize(("stranger", "bundles"), [("is there", 1), ("arrives", 2)])
def test_a_stranger_under_a_shared_probe_costs_at_most_another_look(switch, stranger, bundles):
    stale, port = [flow for port in UNDER_ONE_MASK[::3] for flow in firewall(port, leaked=True)], UNDER_ONE_MASK[1]
    plug = switch.wiring_script("tapnew", port.number, port.mac, firewall(port))
    switch.with_agents_flows(stale).sh(plug if stranger == "is there" else "true")
    switch.write("/tmp/logged", '#!/bin/sh\necho "$*" >> /tmp/calls; exec "$@"\n', "755")

    with switch.intercepting(*BUNDLE, plug if stranger == "arrives" else "true"):
        result = switch.clean(before="rm -f /tmp/calls", ovs_command_prefix=["/tmp/logged"])

    assert (result["removed"]["flows"], len(switch.flows_of(port.number))) == (len(stale), len(firewall(port)))
    assert switch.sh("cat /tmp/calls").count("--bundle") == bundles


OPERATORS_FLOWS = [
    "table=60,priority=100,tcp,tp_dst=179",
    "table=60,priority=100,dl_dst=01:00:00:00:00:00/01:00:00:00:00:00",
    "table=60,priority=100,ct_state=-trk",
    "table=60,priority=100,dl_vlan=300",
    "table=60,priority=100,reg0=0",
    "table=60,priority=100,pkt_mark=7",
    "table=0,priority=9,ip,nw_dst=192.0.2.0/24",
    "table=71,priority=65,udp6,tp_dst=53",
    "table=71,priority=65,ip,nw_dst=192.0.2.0/24",
    "table=71,priority=65,reg5=2,ip",
    "table=71,priority=65,ip,nw_src=198.51.100.0/24",
    "table=71,priority=65,in_port=2",
    "table=94,priority=12,arp",
]


@pytest.mark.parametrize(
    "foreign",
    [*(pytest.param([flow], marks=pytest.mark.slow) for flow in OPERATORS_FLOWS), OPERATORS_FLOWS],
    ids=[*OPERATORS_FLOWS, "all"],
)
def test_an_operators_flow_in_a_guarded_table_blocks_nothing_and_the_guard_still_works(switch, foreign):
    foreign = [f"{flow},actions=NORMAL" for flow in foreign]
    switch.with_agents_flows(foreign)
    untouched = switch.flows()
    switch.add_flows(GONE.flows(leaked=True))
    leaked = switch.flows()

    run_id = switch.clean()["run_id"]

    assert switch.flows() == untouched
    switch.restore(run_id)
    assert switch.flows() == leaked
    for name in ("firewall, by number", "firewall, by MAC"):
        assert flows_lost(switch, SCENES[name], foreign) == 0


def test_a_flow_that_no_probe_can_avoid_holds_only_what_it_concerns(switch, leaked):
    switch.add_flows(
        [
            "table=60,priority=100,in_port=21,ip_frag=no,ip,actions=NORMAL",
            "table=60,priority=100,in_port=23,actions=NORMAL",
        ]
    )

    result = switch.clean()

    [held] = [finding for finding in result["findings"] if finding["reason_code"] == "no_guard"]
    assert (held["ofport"], "table=60,priority=100,in_port=23" in held["reason"]) == (23, True)
    assert result["removed"]["flows"] == 75 - held["flow_count"]


def test_a_shape_without_a_guard_is_never_removed(switch, leaked):
    with switch.mutated("_model/shapes.py", "[90, 80], REG5, _FIREWALL", "[90, 80], REG5, ()"):
        assert switch.clean()["held_reasons"] == {"no_guard": 3}


def test_a_trunk_subport_that_takes_the_number_of_a_whole_leak_keeps_its_flows(switch):
    assert flows_lost(switch, Scene(GONE.flows(), HEIR, HEIR.flows(), ()), name="spi-1") == 0


def test_a_subport_that_shares_its_parents_mac_is_guarded_on_a_new_number(switch):
    parent = switch.with_agents_flows(GONE.flows(leaked=True)).wire(Port(20, GONE.mac, 7))

    with switch.intercepting(*BUNDLE, switch.wiring_script("spi-1", 40, BACK.mac, BACK.flows(), BACK.tag)):
        result = switch.clean()

    assert result["rewired"] == []
    assert (len(switch.flows_of(20)), len(switch.flows_of(40))) == (len(parent.flows()) - 1, len(BACK.flows()) - 1)
    switch.clean()  # What is left of the leak is a new finding, which the first run saw only once.
    assert not switch.flows_of(GONE.number)


def test_a_subport_that_returns_with_its_very_flows_gets_them_back_and_is_rewired(switch):
    """No probe can tell these flows from the leaked ones, so this is left to the check after the delete."""
    switch.with_agents_flows(GONE.flows()).wire(Port(20, GONE.mac, 7))
    before = switch.flows()
    script = (
        switch.wiring_script("spi-1", 10, GONE.mac, [], GONE.tag)
        + "ovs-vsctl set Interface spi-1 type=patch options:peer=spt-1 ofport_request=10"
    )

    with switch.intercepting(*BUNDLE, script):
        result = switch.clean(fails=True)

    assert switch.flows() == before
    assert (result["rewired"], result["outcome"], switch.ofport("spi-1")) == (["spi-1"], "harmed", 10)
    assert "whole again" in result["msg"]


def test_a_refusal_for_one_port_does_not_keep_the_others_leaks(switch):
    Recording("neutron29-hybrid-leaked").load(switch)
    back = Port(40, "fa:16:3e:bc:1d:c0", 1)
    flows = [f"cookie=0x8cf87a117e84fff,{flow}" for flow in anti_spoofing(back._replace(number=29))]

    with switch.intercepting(*BUNDLE, switch.wiring_script("tapback", 29, back.mac, flows)):
        result = switch.clean()

    assert len(switch.flows_of(29)) == len(flows) + 2
    assert result["removed"]["flows"] == 2  # The other lost port's.


def test_the_same_mac_live_on_another_network_neither_blocks_nor_suffers(switch, leaked):
    other = switch.wire(Port(60, "fa:16:3e:fc:fb:0c", 9), firewall(Port(60, "fa:16:3e:fc:fb:0c", 9)))

    assert switch.clean()["removed"]["flows"] == 75
    assert len(switch.flows_of(60)) == len(firewall(other))
