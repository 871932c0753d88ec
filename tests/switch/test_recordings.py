import re

import pytest

from lab.host import STATE_DIR
from lab.recordings import DEPARTED_MAC, NAMES, Recording, bare

LOST_MAC = "fa:16:3e:fc:fb:0c"


@pytest.mark.parametrize("name", NAMES)
def test_exactly_the_stale_flows_go_and_come_back(switch, name):
    recording = Recording(name).load(switch)
    before = switch.flows()
    assert len(before) == len(recording.flows)

    audit, rehearsal = switch.audit(), switch.clean(check=True)
    assert switch.flows() == before
    result = switch.clean()

    assert set(map(bare, before - switch.flows())) == recording.stale | recording.misdirected
    assert switch.flows() <= before
    assert audit["subjects"] == rehearsal["subjects"] == result["subjects"]
    assert result["summary"]["held_flows"] == 0
    assert not switch.clean()["changed"]
    assert {finding["kind"] for finding in switch.audit()["findings"]} <= {"hybrid_plug"}  # No domain is defined.
    assert switch.restore(result["run_id"])["changed"] == bool(recording.stale)
    assert switch.flows() == before
    assert not switch.restore(result["run_id"])["changed"]


def test_a_reused_number_gives_one_misdirected_finding(switch):
    Recording("stein-ofport-reused").load(switch)

    [finding] = [finding for finding in switch.audit()["findings"] if finding["kind"] == "misdirected"]

    assert (finding["macs"], finding["ofport"], finding["flow_count"]) == ([DEPARTED_MAC], 14, 2)
    assert switch.clean(kinds=["misdirected"])["removed"]["flows"] == 2
    assert switch.audit()["summary"]["stale_flows"] == 39


def test_only_frees_one_vm_on_a_host_that_is_over_max_ports(switch, leaked):
    before = switch.flows()

    refusal = switch.clean(max_ports=2, fails=True)
    assert "max_ports" in refusal["msg"]
    assert switch.flows() == before

    switch.clean(max_ports=2, only=[LOST_MAC.upper()])
    assert before - switch.flows() == {flow for flow in before if "0x15" in flow.partition(" ")[2] or LOST_MAC in flow}


def test_spare_and_approved_narrow_a_run(switch, leaked):
    ids = switch.audit()["subjects"]["stale_ids"]

    assert switch.clean(approved=[])["held_reasons"] == {"not_approved": 3}
    assert switch.clean(approved=ids[:2], spare=[LOST_MAC])["removed"]["ids"] == [ids[1]]


def test_flows_of_unknown_shape_are_held(switch, leaked):
    foreign = ["table=0,priority=77,in_port=21,actions=drop", "table=200,priority=1,reg5=21,actions=drop"]
    switch.add_flows(foreign)

    result = switch.clean()

    assert result["removed"]["flows"] == 75
    assert result["held_reasons"] == {"unknown_shape": 1}
    assert len(switch.flows_of(21)) == len(foreign)


def test_no_flow_is_touched_without_the_agents_canary(switch, leaked):
    switch.sh("ovs-ofctl del-flows br-int table=23")
    before = switch.flows()

    assert switch.clean()["held_reasons"] == {"not_agent_bridge": 3}
    assert switch.flows() == before


@pytest.mark.parametrize(("protocols", "removed"), [("OpenFlow10,OpenFlow13", 75), ("OpenFlow10", 0)])
def test_a_bridge_with_few_protocols(switch, leaked, protocols, removed):
    switch.vsctl("set", "Bridge", "br-int", f"protocols={protocols}")

    result = switch.clean()

    assert result["removed"]["flows"] == removed
    assert result["summary"]["stale_flows"] + result["summary"]["held_flows"] == 75


def test_undo_skips_a_number_or_mac_that_is_in_use_again(switch, leaked):
    run_id = switch.clean()["run_id"]
    switch.add_port("tapheir", 23, "external_ids:iface-id=a external_ids:attached-mac=fa:16:3e:00:00:01", tag=2)
    switch.add_port("tapback", 90, f"external_ids:iface-id=b external_ids:attached-mac={LOST_MAC}", tag=1)

    result = switch.restore(run_id)

    assert not switch.flows_of(23)
    assert not switch.flows(f"dl_dst={LOST_MAC}")
    assert {entry["reason"] for entry in result["skipped_entries"]} == {
        "Ofport 23 is in use again.",
        f"{LOST_MAC} is in use again.",
    }


def test_steins_dscp_flow_comes_back_although_openflow13_rejects_it(switch, leaked):
    dscp = "priority=65535,in_port=21,reg2=0,actions=mod_nw_tos:104,load:55->NXM_NX_REG2[0..5],resubmit(,0)"
    switch.add_flows([dscp], "OpenFlow10")
    before = switch.flows()

    result = switch.clean()
    assert result["removed"]["flows"] == 76
    switch.restore(result["run_id"])

    assert switch.flows() == before


def test_the_journal_keeps_the_latest_runs(switch, leaked):
    for index, identity in enumerate(switch.audit()["subjects"]["stale_ids"]):
        switch.clean(only=[identity], run_id=f"run-{index}", keep_runs=2)

    assert [run["run_id"] for run in switch.module("ovs_stale_restore")["runs"]] == ["run-1", "run-2"]


def test_a_name_that_only_neutron_could_match_is_pointed_out(switch, leaked):
    assert "known only by their MAC" in str(switch.audit(only=["tap0123456-78"])["notes"])
    assert "known only by their MAC" not in str(switch.audit(only=[LOST_MAC])["notes"])


def test_a_journal_of_version_1_restores(switch):
    recording = Recording("neutron29-after-restart").load(switch)
    before = switch.flows()
    switch.clean()
    sample = "journal/sample/0001.jsonl"
    switch.write(f"{STATE_DIR}/{sample}", (recording.path.parents[1] / "formats/1" / sample).read_text())

    assert switch.restore("sample")["restored"] == {"flows": 3, "rows": 1}
    assert switch.flows() == before


def test_an_ordinary_unplug_that_ends_between_an_audits_looks_is_no_finding(switch):
    Recording("stein-healthy").load(switch)
    name, number, _tag, _ids = next(port for port in Recording("stein-healthy").ports() if port[0].startswith("tap"))
    deletes = [re.sub(r"cookie=\w+, | actions=.*| ", "", flow) for flow in switch.flows_of(number)]
    switch.write("/tmp/deletes", "\n".join(deletes))
    switch.vsctl("del-port", name)
    assert switch.audit()["summary"]["stale_flows"] == len(deletes)

    with switch.intercepting("ovs-ofctl", "*dump-ports-desc*", "ovs-ofctl --strict del-flows br-int - < /tmp/deletes"):
        assert switch.audit()["status"] == "clean"


def test_a_cut_list_of_findings_is_marked_and_the_ids_stay_whole(switch, leaked):
    result = switch.audit(max_findings=1)

    assert (len(result["findings"]), result["findings_omitted"], len(result["subjects"]["stale_ids"])) == (1, 2, 3)


def test_command_prefixes_are_used_as_a_list_or_as_one_string(switch, leaked):
    switch.add_dead_rows(1)
    switch.write("/tmp/via", '#!/bin/sh\necho "$1 $2" >> /tmp/via.log; shift; exec "$@"\n', "755")

    switch.clean(ovs_command_prefix="/tmp/via ovs", libvirt_command_prefix=["/tmp/via", "libvirt"])

    assert switch.sh("sort -u /tmp/via.log").splitlines() == ["libvirt virsh", "ovs ovs-ofctl", "ovs ovsdb-client"]


def test_an_audit_dumps_twice_only_if_the_flows_change_between_its_looks(switch, leaked):
    assert switch.whole_dumps_of_an_audit() == 1

    with switch.intercepting("ovs-ofctl", "*dump-ports-desc*", "/usr/bin/ovs-ofctl del-flows br-int reg5=21"):
        assert switch.whole_dumps_of_an_audit() == 2
