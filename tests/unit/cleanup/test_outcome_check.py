"""After each change every live port must have what it had, or the run mends that and stops."""

import pytest

from lab.simulated.host import BUNDLE, DUMP, ROWS_TOO, TRANSACTION, WAIT, codes
from lab.simulated.seams import misread_as_port
from lab.simulated.vms import Vm

A_RULE = r"table=82, priority=40,ct_state=-est,reg5=0xa\b"  # One of the resident's.
SHARED_MAC = "fa:16:3e:99:99:99"


def after_the_delete(host, action):
    host.leak_flows(11)
    host.at(DUMP, action, skip=2)


@pytest.mark.parametrize(
    ("flow", "harmed"),
    [
        ("table=0,priority=20,in_port=10 actions=NORMAL,output:2", "the resident"),
        (f"table=94,priority=12,reg6=0x1,dl_dst={Vm.numbered(10).mac} actions=output:10", "the resident"),
        ("table=0,priority=2,in_port=1 actions=drop", "every port"),
        ("table=94,priority=12,reg6=0x1,dl_dst=fa:16:3e:99:99:99 actions=output:12", "every port"),
    ],
    ids=["a live port's", "one that names only its MAC", "a shared one", "a router's"],
)
def test_a_run_that_removed_a_flow_in_use_undoes_itself_fails_and_stops_the_fleet(host, monkeypatch, flow, harmed):
    host.switch.add_port("br-int", "qr-0123abcd-ef", 12, {"iface-id": "router"}, tag=1, type="internal")
    host.agent.write(flow)
    host.agent.is_deaf = True
    host.leak_flows(11)
    before = host.contents()
    misread_as_port(monkeypatch.setattr, flow, 11)

    result = host.cleanup(fails=True, timeout=1)

    assert (result["outcome"], result["stop_run"], result["removed"]["ids"]) == ("harmed", True, [])
    assert [each["port_name"] for each in result["harmed"]] == [host.resident.name if harmed != "every port" else None]
    assert "The run was undone. They are whole again." in result["msg"]
    assert (host.contents(), result["rewired"]) == (before, [])


def test_a_port_that_lost_other_flows_is_rewired_and_the_run_still_fails(host):
    after_the_delete(host, lambda: host.flows.delete(A_RULE))

    result = host.cleanup(fails=True, timeout=1)

    assert (result["outcome"], result["stop_run"], result["rewired"]) == ("harmed", True, [host.resident.name])
    assert "whole again" in result["msg"]
    assert host.flows.matching(A_RULE)


def test_the_run_undoes_itself_if_rewiring_does_not_help(host):
    host.agent.is_deaf = True
    after_the_delete(host, lambda: host.flows.delete(A_RULE))

    result = host.cleanup(fails=True, timeout=1)

    assert "The run was undone. STILL HARMED" in result["msg"]
    assert host.flows_of(Vm.numbered(11))


def test_a_rows_removal_is_checked_too(host):
    host.leak_row(11)
    host.at(TRANSACTION, lambda: host.flows.delete(A_RULE))

    assert host.cleanup(fails=True, timeout=1, **ROWS_TOO)["outcome"] == "harmed"


def test_a_change_that_failed_half_way_is_checked_too(host):
    after_the_delete(host, lambda: host.flows.delete(A_RULE))
    host.fail_at(BUNDLE)

    assert "found harm" in host.cleanup(fails=True, timeout=1)["msg"]


def test_a_port_that_is_broken_after_the_change_is_harmed_though_it_lost_no_flow(host):
    after_the_delete(host, lambda: host.untag(host.resident))

    assert "is now untagged" in host.cleanup(fails=True, timeout=1)["harmed"][0]["harm"]


def test_a_change_that_cannot_be_checked_is_unproven_and_stops_the_fleet(host):
    host.leak_flows(11)
    host.fail_at(DUMP, skip=2)

    result = host.cleanup(fails=True)

    assert (result["outcome"], result["stop_run"], result["changed"]) == ("unproven", True, True)


@pytest.mark.parametrize(("column", "harm"), [({"ofport": 12}, "lost its number"), ({"tag": 4095}, "lost its VLAN")])
def test_a_rewired_port_must_keep_its_number_and_its_vlan(host, column, harm):
    vm = host.boot(11)
    host.flows.delete(f"table=73.*{vm.mac}")
    host.at(DUMP, lambda: host.switch.set("Port" if "tag" in column else "Interface", vm.name, **column), skip=2)

    assert harm in host.cleanup(fails=True, rewire=True, timeout=1)["harmed"][0]["harm"]


def leaves(host):
    host.unplug(host.resident)


def is_shut_off(host):
    host.switch.set("Port", host.resident.name, tag=4095)
    host.flows.delete(A_RULE)


def is_wired_anew_with_fewer_rules(host):
    host.agent.wire(host.resident.name)
    host.flows.delete(A_RULE)


def gets_its_flow_back_in_a_moment(host):
    [rule] = host.flows.matching(A_RULE)
    host.flows.delete(A_RULE)
    host.at(WAIT, lambda: host.agent.write(rule))


@pytest.mark.parametrize("event", [leaves, is_shut_off, is_wired_anew_with_fewer_rules, gets_its_flow_back_in_a_moment])
def test_the_agents_own_work_on_a_port_is_no_harm(host, event):
    after_the_delete(host, lambda: event(host))

    result = host.cleanup()

    assert (result["outcome"], result["rewired"]) == ("proven", [])


def test_nor_is_it_when_two_looks_in_a_row_catch_a_busy_agent_at_that_work(host):
    [rule] = host.flows.matching(A_RULE)
    after_the_delete(host, lambda: host.flows.delete(A_RULE))
    host.at(WAIT, lambda: host.boot(12), skip=1)
    host.at(WAIT, lambda: host.agent.write(rule), skip=2)

    result = host.cleanup()

    assert (result["outcome"], result["rewired"]) == ("proven", [])


def test_harm_on_a_quiet_host_is_mended_after_one_wait(host):
    after_the_delete(host, lambda: host.flows.delete(A_RULE))

    host.cleanup(fails=True, timeout=1)

    assert host.moments[host.moments.index(BUNDLE) : host.moments.index(TRANSACTION)].count(WAIT) == 1


def test_a_port_that_only_the_last_look_caught_is_not_rewired_with_a_harmed_one(host):
    other = host.boot(12)
    after_the_delete(host, lambda: host.flows.delete(A_RULE))
    host.at(DUMP, lambda: host.untag(other), skip=3)

    assert host.cleanup(fails=True, timeout=1)["rewired"] == [host.resident.name]


def test_a_rewired_port_whose_vm_then_stops_has_lost_nothing(host):
    vm = host.boot(11)
    host.flows.delete(f"table=73.*{vm.mac}")
    stopped = {"ofport": -1, "error": f"could not open network device {vm.name} (No such device)"}
    host.at(DUMP, lambda: host.switch.set("Interface", vm.name, **stopped), skip=2)

    assert host.cleanup(rewire=True, timeout=1)["outcome"] == "proven"


def test_a_port_that_was_broken_before_is_no_harm(host):
    host.flows.delete(f"table=73.*{host.resident.mac}")
    host.leak_flows(11)

    assert host.cleanup()["outcome"] == "proven"


def share_a_mac(host):
    """The steering leads to the second port, so the agent deletes it with that one."""
    second = host.boot(12)
    for vm in (host.resident, second):
        host.agent.write(*(flow.replace(vm.mac, SHARED_MAC) for flow in vm.flows()))

    def leave():
        host.unplug(second)
        host.flows.delete(f"dl_dst={SHARED_MAC}")

    return leave


def test_steering_that_goes_with_another_port_of_that_mac_is_reported_and_is_no_harm(host):
    after_the_delete(host, share_a_mac(host))

    result = host.cleanup()

    assert result["outcome"] == "proven"
    assert "lost_flows" in codes(result["after"])


def test_that_excuse_does_not_hold_after_a_rows_removal(host):
    host.leak_row(11)
    host.at(TRANSACTION, share_a_mac(host))

    assert host.cleanup(fails=True, timeout=1, **ROWS_TOO)["outcome"] == "harmed"


def test_that_excuse_covers_no_other_flow(host):
    after_the_delete(host, share_a_mac(host))
    host.at(BUNDLE, lambda: host.flows.delete(A_RULE))

    assert host.cleanup(fails=True, timeout=1)["outcome"] == "harmed"


def slip_past_the_guards(host):
    """All of its flows had leaked, so the agent writes the very same ones."""
    vm = host.leak_flows(11, whole=True)
    host.at(BUNDLE, lambda: host.boot(vm))
    return vm


def test_a_port_that_slipped_past_the_guards_is_rewired(host):
    vm = slip_past_the_guards(host)

    assert host.cleanup(fails=True)["rewired"] == [vm.name]
    assert len(host.flows_of(vm)) == len(vm.flows())


def test_a_port_that_slipped_past_the_guards_gets_its_flows_back_without_the_agent(host):
    vm = slip_past_the_guards(host)
    host.agent.is_deaf = True

    assert host.cleanup(fails=True, timeout=1)["removed"]["ids"] == []
    assert len(host.flows_of(vm)) == len(vm.flows())


def test_another_port_that_slipped_in_on_that_number_is_rewired_and_does_not_get_the_old_ports_flows(host):
    old = host.leak_flows(11, whole=True)
    new = old._replace(mac=SHARED_MAC)
    host.at(DUMP, lambda: host.boot(new), skip=2)

    result = host.cleanup()

    assert (result["rewired"], result["put_back"]) == ([new.name], [])
    assert not host.flows.matching(old.mac)


def test_a_port_that_slipped_in_with_a_removed_mac_on_another_number_is_rewired(host):
    new = host.leak_flows(11)._replace(number=12)

    def wired_before_the_delete():
        host.boot(new)
        host.flows.add(*new.flows(), cookie=host.agent.cookie, age=1)

    host.at(DUMP, wired_before_the_delete, skip=2)

    assert host.cleanup()["rewired"] == [new.name]


def caught_half_wired(host, leftover, number=12):
    """A VM returns, and the agent has written only its first flow when the check looks."""
    new = Vm.numbered(11)._replace(number=number)
    host.agent.write(leftover.format(mac=new.mac))

    def wire_in_part():
        host.boot(new)
        host.flows.add(*new.flows(), cookie=host.agent.cookie, age=1)
        host.flows.delete(rf"reg5={number:#x}\b|dl_dst={new.mac}")

    host.at(DUMP, wire_in_part, skip=2)
    return new


DIRECT_EGRESS = "table=94,priority=12,reg6=0x1,dl_dst={mac} actions=output:11"
STEERING = "table=73,priority=100,reg6=0x1,dl_dst={mac} actions=set_field:0xb->reg5,resubmit(,81)"


@pytest.mark.parametrize(
    ("leftover", "number"),
    [
        (DIRECT_EGRESS, 12),
        (DIRECT_EGRESS.replace("output:11", "output:10"), 12),
        (DIRECT_EGRESS.format(mac=SHARED_MAC), 11),
    ],
    ids=["its old number is free", "another port has its old number", "it has another port's old number"],
)
def test_a_half_wired_port_is_no_harm_if_no_delete_could_reach_it(host, leftover, number):
    new = caught_half_wired(host, leftover, number)

    result = host.cleanup()

    assert (result["outcome"], result["rewired"], result["removed"]["flows"]) == ("proven", [new.name], 1)
    assert len(host.flows_of(new)) == len(new.flows())


def test_such_a_port_is_harm_if_it_stays_broken(host):
    new = caught_half_wired(host, DIRECT_EGRESS)
    host.agent.is_deaf = True

    assert [each["port_name"] for each in host.cleanup(fails=True, timeout=1)["harmed"]] == [new.name]


@pytest.mark.parametrize(("leftover", "number"), [(STEERING, 12), (DIRECT_EGRESS, 11)], ids=["by MAC", "by number"])
def test_a_half_wired_port_is_harm_although_it_is_mended_if_a_delete_could_reach_it(host, leftover, number):
    new = caught_half_wired(host, leftover, number)

    assert [each["port_name"] for each in host.cleanup(fails=True)["harmed"]] == [new.name]
    assert len(host.flows_of(new)) == len(new.flows())


def test_a_port_of_another_network_that_slipped_in_does_not_get_the_old_ports_flows(host):
    old = host.leak_flows(11, whole=True)
    host.at(DUMP, lambda: host.boot(old._replace(tag=7)), skip=2)

    assert host.cleanup()["put_back"] == []


def test_a_row_that_is_put_back_for_its_vm_is_checked_like_any_change(host):
    vm = host.leak_row(11)
    host.cleanup(**ROWS_TOO)
    host.devices.add(vm.name)
    host.at(TRANSACTION, lambda: host.flows.delete(A_RULE))

    assert host.cleanup(fails=True, timeout=1)["outcome"] == "harmed"
