"""A clean-up: what goes, in which order, and what stops it."""

import os

import pytest

from lab.simulated.host import BUNDLE, DUMP, EAGER, ROWS_TOO, TRANSACTION, WAIT, Killed, codes, kill
from lab.simulated.ovsdb import as_map
from lab.simulated.vms import Vm


def test_a_clean_up_removes_the_leak_and_nothing_else_and_proves_it(host):
    healthy = host.contents()
    host.leak_flows(host.leak_row(11))

    result = host.cleanup(**ROWS_TOO)

    assert (result["outcome"], result["stop_run"], result["after"]["status"]) == ("proven", False, "clean")
    assert host.contents() == healthy


def test_check_mode_tells_what_would_go_and_changes_nothing(host):
    host.leak_flows(host.leak_row(11))
    before = host.contents()

    result = host.cleanup(check=True, **ROWS_TOO)

    assert len(result["removed"]["ids"]) == 2
    assert host.contents() == before
    assert not host.state_dir.exists()


def test_only_flows_misdirected_flows_and_rows_go_by_default(host):
    host.leak_tap(11)
    host.add_trunk(12, has_vm=False)
    host.add_qos()

    result = host.cleanup(**ROWS_TOO)

    assert (codes(result), result["changed"]) == (["kind_not_chosen"] * 3, False)


@pytest.mark.parametrize(("leak", "delete"), [("leak_flows", BUNDLE), ("leak_row", TRANSACTION)])
def test_the_journal_is_on_disk_before_the_delete(host, leak, delete):
    vm, journals = getattr(host, leak)(11), []
    host.at(delete, lambda: journals.append(host.journals()))

    host.cleanup(**ROWS_TOO)

    assert vm.mac in journals[0]
    synced = [moment for moment in host.moments[: host.moments.index(delete)] if moment.startswith("fsync")]
    journal = next(moment for moment in synced if ".jsonl" in moment)
    assert os.path.dirname(journal) in synced[synced.index(journal) :]


@pytest.mark.parametrize("leak", ["leak_flows", "leak_row"])
def test_nothing_is_removed_if_the_journal_cannot_be_written(host, leak):
    getattr(host, leak)(11)
    before = host.contents()
    host.state_dir.mkdir()
    (host.state_dir / "journal").touch()

    assert "cannot be written" in host.cleanup(fails=True, **ROWS_TOO)["msg"]
    assert host.contents() == before


def test_a_run_id_cannot_lead_out_of_the_journals_folder(host):
    vm = host.leak_flows(11)

    assert "not usable" in host.cleanup(fails=True, run_id="../elsewhere")["msg"]
    assert host.flows_of(vm)


def test_nothing_is_removed_while_another_run_holds_the_lock(host):
    vm = host.leak_flows(11)
    host.take_lock()

    assert "Another run holds" in host.cleanup(fails=True, timeout=1)["msg"]
    assert host.flows_of(vm)


def test_more_stale_ports_than_max_ports_remove_nothing(host):
    for number in (11, 12):
        host.leak_flows(host.leak_row(number))
    before = host.contents()

    assert "2 ports are stale" in host.cleanup(fails=True, max_ports=1, **ROWS_TOO)["msg"]
    assert host.contents() == before
    assert host.cleanup(max_ports=2, **ROWS_TOO)["removed"]["rows"] == 2


def test_by_default_more_than_a_hundred_stale_ports_remove_nothing(host):
    host.agent.write(*(f"table=73,priority=80,reg5={number:#x} actions=resubmit(,94)" for number in range(11, 112)))

    assert "101 ports are stale" in host.cleanup(fails=True, max_findings=1)["msg"]


@pytest.mark.parametrize("match", ["reg5=0xb/0xf", "xreg5=0xb"])
def test_a_masked_or_wider_register_names_no_port(host, match):
    host.flows.add(f"table=82,priority=70,{match} actions=drop")

    assert not host.cleanup()["changed"]


def test_what_becomes_stale_during_a_run_is_not_in_its_plan(host):
    host.leak_flows(11)
    host.fail_at(BUNDLE, "OFPFMFC_OVERLAP")
    host.at(WAIT, lambda: host.leak_flows(12))

    assert len(host.cleanup()["removed"]["ids"]) == 1
    assert host.flows_of(Vm.numbered(12))


def test_a_row_that_a_domain_claims_after_its_flows_went_stays(host):
    vm = host.leak_flows(host.leak_row(11))
    host.at(BUNDLE, lambda: host.libvirt.define(vm, "shut off"))

    assert host.cleanup(**ROWS_TOO)["removed"]["rows"] == 0
    assert TRANSACTION not in host.moments


@pytest.mark.parametrize("next_step", ["row", "rewiring"])
def test_nothing_more_is_changed_once_the_agent_has_restarted(host, next_step):
    host.leak_flows(11)
    vm = host.leak_row(12) if next_step == "row" else host.boot(12, wired=False)
    host.at(DUMP, host.agent.restart, skip=2)

    result = host.cleanup(fails=True, rewire=True, **ROWS_TOO)

    assert "agent restarted during the run" in result["msg"]
    assert TRANSACTION not in host.moments
    assert vm.name in host.switch.row_names


def test_a_delete_that_gets_no_answer_fails_and_stays_in_the_journal(host):
    vm = host.leak_flows(11)
    host.fail_at(BUNDLE)

    result = host.cleanup(fails=True)

    assert "not confirmed" in result["msg"]
    assert (result["removed"]["ids"], result["outcome"]) == ([], "proven")
    assert vm.mac in host.journals()


def test_a_delete_whose_answer_was_lost_counts_once_a_look_shows_it(host):
    vm = host.leak_flows(11)
    host.at(BUNDLE, lambda: host.flows.delete(rf"{vm.mac}|reg5=0xb\b"))
    host.fail_at(BUNDLE)

    assert host.cleanup(fails=True)["removed"]["macs"] == [vm.mac]


def test_no_further_bundle_is_sent_after_a_fault(host):
    for number in range(11, 18):
        host.leak_flows(number)
    for sent in range(9):  # After two refusals, each port gets a bundle of its own.
        host.fail_at(BUNDLE, "OFPFMFC_OVERLAP" if sent < 2 else "it broke", skip=sent)

    host.cleanup(fails=True)

    assert host.moments.count(BUNDLE) == 2 + 6


def test_flows_that_something_writes_again_fail_the_run(host):
    host.leak_flows(11)
    host.at(DUMP, lambda: host.leak_flows(11), skip=2)

    assert "is still there" in host.cleanup(fails=True)["msg"]


def test_a_patch_ports_drop_flow_stays_with_the_flows_that_it_guards(host):
    host.agent.write(
        "priority=2,in_port=9 actions=drop",
        "priority=3,in_port=9,dl_vlan=300 actions=set_field:4099->vlan_vid,goto_table:58",
    )

    assert codes(host.cleanup()) == ["unknown_shape"]


def test_the_same_mac_on_another_network_is_another_port(host):
    healthy = host.contents()
    host.leak_flows(host.resident._replace(number=11, tag=7), whole=True)

    assert codes(host.cleanup()) == ["dead_ofport"]
    assert host.contents() == healthy


def test_a_flow_that_names_only_the_mac_on_another_network_is_no_sibling(host):
    vm = host.leak_flows(11)
    host.agent.write(*(flow for flow in vm._replace(tag=7).flows() if "table=94, priority=10," in flow))

    assert codes(host.cleanup()) == ["dead_ofport", "no_sibling"]
    assert len(host.flows_of(vm)) == 1


def test_an_address_pair_belongs_to_its_port(host):
    vm = host.resident
    host.agent.write(*(flow.replace(vm.mac, "fa:16:3e:99:99:99") for flow in vm.flows()))
    host.agent.wire(vm.name)

    assert codes(host.cleanup()) == []


@pytest.mark.parametrize(("kind", "vlan"), [("vlan", "dl_vlan=210"), ("flat", "vlan_tci=0x0000/0x1fff")])
def test_steering_by_the_providers_vlan_is_the_live_ports_too(host, kind, vlan):
    vm, config = host.resident, {"net_uuid": "provider", "network_type": kind, "segmentation_id": "210"}
    host.switch.set("Port", vm.name, other_config=as_map(config))
    host.agent.write(f"table=60,priority=90,{vlan},dl_dst={vm.mac} actions=set_field:0xb->reg5,resubmit(,81)")

    assert codes(host.cleanup()) == ["steered_to_dead_port"]


def test_a_port_that_is_not_bound_yet_may_be_on_any_network(host):
    vm = host.leak_flows(Vm.numbered(11, tag=7))
    host.switch.set("Port", host.boot(vm._replace(number=12), wired=False).name, tag=4095)

    assert host.cleanup()["removed"]["macs"] == []


def test_a_port_that_is_shut_off_proves_no_mac_foreign(host):
    vm = host.resident
    host.agent.write("table=94,priority=12,reg6=0x1,dl_dst=fa:16:3e:99:99:99 actions=output:10")
    host.switch.set("Port", vm.name, tag=4095)

    assert not host.cleanup()["changed"]


def test_an_address_pair_of_a_port_whose_own_flows_are_lost_is_not_taken_for_a_stranger(host):
    vm = host.resident
    host.agent.write(*(flow.replace(vm.mac, "fa:16:3e:99:99:99") for flow in vm.flows()))
    host.flows.delete("table=71.*dl_src")

    assert not host.cleanup()["changed"]


@pytest.mark.parametrize("name", ["qr-0123abcd-ef", "tap0123abcd-ef"])
def test_a_gateways_mac_belongs_to_its_routers_port(host, name):
    gateway = "fa:16:3e:99:99:99"
    host.devices.add(name)
    host.switch.add_port("br-int", name, 12, {"iface-id": "router", "attached-mac": "fa:16:3e:00:00:01"}, tag=1)
    host.agent.write(
        "table=60,priority=100,in_port=12 actions=set_field:0xc->reg5,set_field:0x1->reg6,resubmit(,73)",
        f"table=60,priority=20,dl_vlan=1,dl_dst={gateway} actions=pop_vlan,output:12",
        *([f"table=0,priority=99,dl_vlan=1,dl_src={gateway} actions=goto_table:58"] if name.startswith("tap") else []),
    )

    assert codes(host.cleanup()) == []


def test_a_trunks_bridge_with_somebodys_own_patch_port_stays(host):
    vm = host.add_trunk(11, has_vm=False)
    host.switch.add_patch("tbr-" + vm.name[3:], "mirror", 5, "elsewhere")

    assert not host.cleanup(**EAGER)["changed"]


def test_a_tap_that_is_open_is_in_use_though_libvirt_does_not_know_it(host):
    host.plug(11)

    assert codes(host.cleanup(**EAGER)) == []


@pytest.mark.parametrize("whose", ["a container's", "a router's", "a running domain's"])
def test_a_closed_tap_that_is_no_departed_vms_is_not_idle(host, whose):
    vm = host.leak_tap(11)
    if whose == "a running domain's":
        host.libvirt.define(vm)
    else:
        host.switch.set_ids(vm.name, {"owner": "kuryr"} if whose == "a container's" else {"vm-uuid": ""})

    assert codes(host.cleanup(**EAGER)) == []


# Rewiring.


def test_a_port_is_rewired_only_when_asked_and_keeps_its_number(host):
    vm = host.boot(11, wired=False)

    assert not host.cleanup()["changed"]
    assert host.cleanup(rewire=True)["rewired"] == [vm.name]
    assert (host.switch.row(vm.name)["ofport"], codes(host.audit())) == (11, [])


def test_the_product_writes_no_flow_of_its_own_making(host):
    host.leak_flows(11)
    host.boot(12, wired=False)
    host.agent.is_deaf = True
    before = host.flows.matching()

    host.cleanup(fails=True, rewire=True, timeout=1)

    assert host.flows.matching() < before


def test_an_agent_that_cannot_wire_ports_spoils_only_the_first(host):
    first, _second = host.boot(11, wired=False), host.boot(12, wired=False)
    host.agent.is_deaf = True

    result = host.cleanup(fails=True, rewire=True, timeout=1)

    assert "has not rewired" in result["msg"]
    assert result["rewired"] == [first.name]


def test_more_miswired_ports_than_max_ports_rewire_nothing(host):
    for number in (11, 12):
        host.boot(number, wired=False)

    assert not host.cleanup(fails=True, rewire=True, max_ports=1)["changed"]


def test_an_internal_port_is_never_rewired(host):
    host.switch.set("Interface", host.boot(11, wired=False).name, type="internal")

    assert not host.cleanup(rewire=True)["changed"]


def test_a_port_that_stays_broken_is_rewired_once_more(host):
    vm = host.boot(11, wired=False)
    host.at(DUMP, lambda: host.flows.delete(f"table=73.*{vm.mac}"), skip=2)

    assert host.cleanup(rewire=True)["after"]["status"] == "clean"
    assert host.moments.count(TRANSACTION) == 2


def test_a_row_that_changes_just_before_its_rewiring_is_left(host):
    vm = host.boot(11, wired=False)
    host.at(TRANSACTION, lambda: host.switch.set_ids(vm.name, {"iface-id": "another port"}))

    assert not host.cleanup(rewire=True)["changed"]


# Journals and memory.


def run_ids(host):
    return [run["run_id"] for run in host.restore(run_id="")["runs"]]


@pytest.mark.parametrize(("moment", "skip", "rows"), [(TRANSACTION, 0, 0), (DUMP, 2, 1)])
def test_a_run_that_was_killed_is_listed_with_what_really_went(host, moment, skip, rows):
    host.leak_row(11)
    host.at(moment, kill, skip)
    with pytest.raises(Killed):
        host.cleanup(**ROWS_TOO)

    assert [run["rows"] for run in host.restore(run_id="")["runs"]] == [rows]


def test_the_newest_journals_are_kept_and_the_watchers_are_counted_apart(host):
    for run_id, tool in [("a", "module"), ("b", "watcher"), ("c", "watcher"), ("d", "watcher")]:
        host.leak_flows(11)
        host.cleanup(run_id=run_id, keep_runs=2, origin={"tool": tool})

    assert run_ids(host) == ["a", "c", "d"]


def test_a_newer_releases_files_are_never_overwritten_or_pruned(host):
    paths = [host.state_dir / "journal/future/0001.jsonl", host.state_dir / "sightings-br-int.json"]
    paths[0].parent.mkdir(parents=True)
    for path in paths:
        path.write_text('{"version": 99}')
    host.leak_flows(host.leak_row(11))

    host.cleanup(keep_runs=1)

    assert [path.read_text() for path in paths] == ['{"version": 99}'] * 2


def test_no_journal_is_pruned_while_it_is_the_only_record_of_the_holds(host):
    (host.state_dir / "holds-br-int.json").mkdir(parents=True)
    for run_id in "ab":
        host.leak_flows(11)
        host.cleanup(run_id=run_id, keep_runs=1)

    assert run_ids(host) == ["a", "b"]
