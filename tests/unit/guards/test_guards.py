"""The switch itself refuses a delete when the port has come back."""

import pytest

from lab.simulated.host import BUNDLE, codes
from lab.simulated.openflow import Refused
from lab.simulated.seams import forget_guards
from lab.simulated.vms import Vm

GONE = Vm.numbered(11)
MAC, OTHER_MAC = GONE.mac, "fa:16:3e:99:99:99"


def firewall(number, mac, table=71, entry=100, steering=90):
    loads = f"set_field:{number:#x}->reg5,set_field:0x1->reg6"
    return {
        "entry": f"table=60,priority={entry},in_port={number} actions={loads},resubmit(,{table})",
        "source": f"table={table},priority=65,ip,reg5={number:#x},in_port={number},dl_src={mac} actions=resubmit(,72)",
        "rule": f"table={table + 1},priority=70,ip,reg5={number:#x} actions=resubmit(,73)",
        "steering": f"table=60,priority={steering},dl_vlan=1,dl_dst={mac} actions={loads},resubmit(,81)",
    }


def fwaas(number, mac):
    return firewall(number, mac, table=64, entry=105, steering=95)


def hybrid(number, mac):
    return {
        "entry": f"table=0,priority=9,in_port={number} actions=goto_table:25",
        "source": f"table=25,priority=2,in_port={number},dl_src={mac} actions=goto_table:60",
        "rule": f"table=24,priority=2,arp,in_port={number},arp_spa=192.0.2.9 actions=goto_table:25",
        "meter": f"table=59,priority=100,dl_vlan=1,dl_dst={mac} actions=goto_table:60",
        "steering": f"table=61,priority=12,dl_vlan=1,dl_dst={mac} actions=pop_vlan,output:{number}",
    }


def direct_egress(number, mac):
    return {
        "source": f"table=60,priority=9,in_port={number},dl_src={mac} actions=resubmit(,61)",
        "steering": f"table=94,priority=12,reg6=0x1,dl_dst={mac} actions=output:{number}",
        "flood": f"table=94,priority=10,reg6=0x1,dl_src={mac},dl_dst=00:00:00:00:00:00/01:00:00:00:00:00 "
        "actions=output:2",
    }


def dvr(number, mac):
    return {
        "routed": f"table=1,priority=20,dl_vlan=1,dl_dst={mac} actions=set_field:fa:16:3e:00:00:01->eth_src,NORMAL",
        "steering": f"table=60,priority=20,dl_vlan=1,dl_dst={mac} actions=pop_vlan,output:{number}",
    }


def first_bundle_meets(host, *arriving):
    """Whether the switch refused it. The run is cut short there."""
    refusals = []

    def commit(lines, commit=host.flows.commit):
        host.agent.write(*arriving)
        try:
            commit(lines)
        except Refused:
            refusals.append(lines)
        raise Refused("the test ends here")

    host.flows.commit = commit
    assert "the test ends here" in host.cleanup(fails=True, timeout=1)["msg"]
    return bool(refusals)


# The feature, its flows that leaked, and the one flow that the agent has written for the arriving port.
ARRIVALS = [
    (firewall, "rule", firewall(11, OTHER_MAC)["entry"], "number"),
    (firewall, "steering", firewall(12, MAC)["source"], "MAC"),
    (firewall, "entry source steering", firewall(11, OTHER_MAC)["source"], "number"),
    (firewall, "entry source steering", firewall(12, MAC)["source"], "MAC"),
    (fwaas, "rule", fwaas(11, OTHER_MAC)["entry"], "number"),
    (fwaas, "rule", firewall(11, OTHER_MAC)["entry"], "number without port security"),
    (fwaas, "steering", fwaas(12, MAC)["source"], "MAC"),
    (fwaas, "entry source", fwaas(11, OTHER_MAC)["source"], "number"),
    (hybrid, "rule", hybrid(11, OTHER_MAC)["entry"], "number"),
    (hybrid, "entry source rule", hybrid(11, OTHER_MAC)["source"], "number"),
    (hybrid, "steering", hybrid(11, OTHER_MAC)["entry"], "number"),
    (hybrid, "steering meter", hybrid(12, MAC)["source"], "MAC"),
    (direct_egress, "steering", direct_egress(11, OTHER_MAC)["source"], "number"),
    (direct_egress, "steering", firewall(11, OTHER_MAC)["entry"], "number under the native firewall"),
    (direct_egress, "steering flood", direct_egress(12, MAC)["steering"], "MAC"),
    (direct_egress, "steering flood", hybrid(12, MAC)["steering"], "MAC in table 61"),
    (dvr, "steering routed", dvr(12, MAC)["steering"], "MAC"),
    (dvr, "steering routed", dvr(12, MAC)["steering"].replace("priority=20", "priority=4"), "MAC up to Stein"),
]


@pytest.mark.parametrize(
    ("feature", "leaked", "arriving"),
    [pytest.param(*case[:3], id=f"{case[0].__name__}, {case[1]}, by its {case[3]}") for case in ARRIVALS],
)
def test_a_guard_refuses_the_delete_when_a_port_arrives(host, feature, leaked, arriving):
    host.agent.write(*(feature(11, MAC)[name] for name in leaked.split()))

    assert first_bundle_meets(host, arriving)


@pytest.mark.parametrize("feature", [firewall, fwaas, hybrid, direct_egress, dvr])
def test_no_guard_objects_to_a_port_with_another_number_and_another_mac(host, feature):
    host.agent.write(*feature(11, MAC).values())

    assert not first_bundle_meets(host, *feature(12, OTHER_MAC).values())


def test_a_vm_that_comes_back_just_before_the_delete_keeps_every_flow(host):
    host.leak_flows(GONE)
    host.at(BUNDLE, lambda: host.boot(GONE))

    result = host.cleanup()

    assert (result["changed"], result["after"]["status"]) == (False, "clean")
    assert len(host.flows_of(GONE)) == len(GONE.flows())
    assert host.journals() == ""


def test_after_a_refusal_the_run_looks_again_and_removes_what_is_still_stale(host):
    host.leak_flows(GONE)
    other = host.leak_flows(12)
    host.at(BUNDLE, lambda: host.boot(GONE))

    assert host.cleanup()["removed"]["macs"] == [other.mac]
    assert MAC not in host.journals()


def test_three_refusals_fail_the_run_and_leave_the_flows(host):
    host.leak_flows(GONE)
    for attempt in range(3):
        host.fail_at(BUNDLE, "OFPFMFC_OVERLAP", skip=attempt)

    assert "refused to delete" in host.cleanup(fails=True)["msg"]
    assert host.flows_of(GONE)


def test_a_stranger_under_a_shared_probes_mask_only_delays_the_delete(host):
    leaked = [host.leak_flows(number) for number in (16, 19)]
    host.at(BUNDLE, lambda: host.boot(17))

    assert host.cleanup()["removed"]["macs"] == [vm.mac for vm in leaked]
    assert host.moments.count(BUNDLE) == 2


def test_after_a_refusal_each_mac_is_probed_alone(host):
    for number in (16, 19):
        host.leak_flows(number)
    host.fail_at(BUNDLE, "OFPFMFC_OVERLAP")
    host.at(BUNDLE, lambda: host.boot(17), skip=1)

    host.cleanup()

    assert host.moments.count(BUNDLE) == 2


def test_a_flow_that_the_agent_has_written_again_with_another_cookie_is_not_deleted(host):
    flow = firewall(11, MAC)["steering"]
    host.agent.write(flow)
    host.at(BUNDLE, lambda: host.flows.add(flow, cookie=0xBEEF))

    host.cleanup(fails=True)

    assert host.flows_of(GONE)


def test_a_flow_that_now_leads_to_another_port_is_not_deleted(host):
    host.agent.write(dvr(11, MAC)["steering"])
    host.at(BUNDLE, lambda: host.agent.write(dvr(12, MAC)["steering"]))

    host.cleanup()

    assert host.flows.matching(f"{MAC}.*output:12")


def test_probes_step_around_the_operators_own_flows_and_still_guard(host):
    host.agent.write(firewall(11, MAC)["steering"], firewall(11, MAC)["rule"])
    host.flows.add("table=60,priority=100,pkt_mark=0x1 actions=NORMAL", "table=71,priority=65,arp actions=drop")

    assert first_bundle_meets(host, firewall(12, MAC)["source"])
    del host.flows.commit
    host.flows.delete(r"in_port=12\b")
    assert host.cleanup()["removed"]["flows"] == 2


@pytest.mark.parametrize("protocol", ["ip", "ipv6"])
def test_a_probe_that_steps_around_arp_guards_both_versions_of_ip(host, protocol):
    host.agent.write(firewall(11, MAC)["steering"])
    host.flows.add("table=71,priority=65,arp actions=drop")

    assert first_bundle_meets(host, firewall(12, MAC)["source"].replace(",ip,", f",{protocol},"))


@pytest.mark.parametrize("arriving", [[], [firewall(12, MAC)["source"]]], ids=["nobody", "a third port"])
def test_a_mac_that_a_port_of_another_network_has_is_still_guarded(host, arriving):
    host.boot(GONE._replace(number=13, tag=7))
    host.agent.write(firewall(11, MAC)["steering"])

    assert first_bundle_meets(host, *arriving) == bool(arriving)


def test_a_probe_is_never_narrowed_in_a_field_that_an_arriving_port_would_set(host):
    host.agent.write(firewall(11, MAC)["steering"])
    host.flows.add(*(f"table=71,priority={priority},ct_state=+trk actions=drop" for priority in (65, 95)))

    assert codes(host.cleanup()) == ["no_guard"]


def test_flows_whose_shape_has_no_guard_stay(host, monkeypatch):
    host.leak_flows(GONE)
    forget_guards(monkeypatch.setattr)

    assert codes(host.cleanup()) == ["no_guard"]


def test_a_bundle_holds_whole_ports_and_is_kept_small(host):
    for number in range(11, 26):
        host.leak_flows(number)

    host.cleanup()

    deletes = [[line for line in bundle if line.startswith("delete_strict cookie")] for bundle in host.switch.bundles]
    assert [len(each) % len(GONE.flows(leaked=True)) for each in deletes] == [0, 0]


def test_a_probe_comes_before_the_deletes_that_it_guards_and_expires_if_the_input_is_cut(host):
    host.leak_flows(GONE, whole=True)

    host.cleanup()

    [bundle] = host.switch.bundles
    probes = [index for index, line in enumerate(bundle) if line.startswith("add ")]
    steering = [index for index, line in enumerate(bundle) if "cookie" in line and "priority=90,dl_vlan" in line]
    assert max(probes) < min(steering)
    assert all("hard_timeout" in bundle[index] for index in probes)
