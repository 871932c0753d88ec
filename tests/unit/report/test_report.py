import csv
import io
import json

import jsonschema
import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.lookup.approval import LookupModule
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._base.json_form import to_json
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._report import (
    artifacts,
    files,
    metrics,
    queries,
    table,
)
from lab.fleets import audited, built, fleet, give_a_home, read, reported
from lab.shell import REPO
from lab.simulated.faults import SCENES


def build(results):
    report = built(results)
    jsonschema.validate(to_json(report), json.loads((REPO / "docs/report.schema.json").read_text()))
    return report


def test_hosts_that_were_not_inspected_come_first_and_are_never_clean():
    report = build({
        "fine": audited("stein-healthy"),
        "leaky": audited("stein-native-leaked", 1),
        "away": {"stale_audit_result": {"unreachable": True, "msg": "no route"}},
        "hung": {"stale_audit_result": {"failed": True, "msg": "OVSDB cannot be reached"}},
        "forgotten": {},
    })  # fmt: skip

    assert [host.status for host in report.hosts] == ["unreachable", "failed", "failed", "findings", "clean"]
    assert (report.totals.clean_in_part, report.totals.remaining.stale_flows) == (1, 75)
    assert json.loads(files.as_json(report)) == to_json(report)
    assert "away: no route" in table.lines(report)


def test_a_mac_that_is_stale_here_and_live_there_names_its_vm():
    results = {"old": audited("stein-native-leaked"), "new": audited("stein-healthy", 1)}
    port = give_a_home(results["old"], results["new"])

    [vm] = build(results).hurt_vms

    assert (vm.instance_id, vm.flows_on, vm.lives_on) == (port["instance_id"], "old", "new")


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"])
def test_a_formula_stays_text_in_the_csv(text):
    results = {"host": audited("stein-native-leaked")}
    results["host"]["stale_audit_result"]["findings"][0]["port_name"] = text

    rows = list(csv.DictReader(io.StringIO(files.as_csv(build(results)))))

    assert rows[0]["port_name"] == "'" + text.replace("\t", "\\t")
    assert len(rows) == 3


def test_control_characters_never_reach_the_terminal():
    lines = table.lines(build({"host": {"fleet_report_errors": ["\x1b[2J\nPLAY RECAP"]}}))

    assert "host: \\x1b[2J\\nPLAY RECAP" in lines


def test_the_table_stays_short_for_a_large_fleet():
    assert len(table.lines(build(fleet(200)))) < 80


def test_select_narrows_the_hosts_or_shows_its_own_answer():
    report = build(fleet(10))

    shown = queries.ask(report, "hosts[?status=='findings']", "").shown

    assert [host.name for host in shown.hosts] == ["compute0000", "compute0005"]
    assert queries.ask(report, "totals.clean_in_part", "").lines == ["8"]


@pytest.mark.parametrize("expression", ["totals.stael_flows > `0`", "hosts[", "length(`1`)"])
def test_a_condition_that_could_never_fire_is_an_error(expression):
    assert "neutron_ovs_fail_when" in queries.ask(build(fleet(1)), "", expression).error


def test_similar_host_names_get_distinct_artifact_keys():
    keys = artifacts.of(build({name: audited("stein-healthy") for name in ("a-b", "a.b", "a_b", "10.0.0.1")}))

    assert len(keys) == 4
    assert all(key.isidentifier() for key in keys)


def test_a_vm_that_the_last_audit_finds_free_is_no_longer_hurt():
    first, new = audited("stein-native-leaked"), audited("stein-healthy", 1)
    give_a_home(first, new)
    old = {"stale_cleanup_result": first["stale_audit_result"], **audited("stein-healthy")}
    old["stale_cleanup_result"]["observed_at"] = 0

    report = build({"old": old, "new": new})

    assert [vm.cleared for vm in report.hurt_vms] == [True]
    assert report.totals.hurt_vms == 0


def test_a_host_that_was_lost_during_a_rollback_shows_both_errors():
    lost = {
        "agent_patch_agent_after": {"unreachable": True, "msg": "no route"},
        "fleet_report_errors": ["ROLLBACK FAILED"],
    }

    assert build({"host": lost}).hosts[0].errors == ["no route", "ROLLBACK FAILED"]


def test_a_row_that_was_put_back_on_neutrons_word_is_not_remembered_as_removed(tmp_path):
    row = "row:tap0a1b2c3d-4e"
    removed = {"flows": 0, "rows": 1, "ids": [row]}
    cleanup = {**audited("stein-healthy")["stale_audit_result"], "run_id": "night", "removed": removed}
    results = {"hv1": {"stale_cleanup_result": cleanup, "stale_cleanup_rescue": {"put_back": [row]}}}

    [host] = reported(tmp_path, results, at=1e9, playbook="cleanup")["hosts"]

    assert (host["removed"]["rows"], host["run_id"]) == (0, None)
    [record] = (tmp_path / "history").glob("*.jsonl")
    assert row not in record.read_text()


def test_control_characters_never_reach_the_csv():
    results = {"host\x9b": audited("stein-native-leaked")}
    results["host\x9b"]["stale_audit_result"]["findings"][0].update(port_name="a\x1b[2J\0\rb", reason="\u202e\x07")

    assert files.as_csv(build(results)).replace("\r\n", "").isprintable()


def test_a_host_that_is_clean_in_part_has_those_words_in_every_form():
    results = {f"hv{number}": audited("stein-healthy", number) for number in range(8)}
    for name, own in results.items():
        gaps = [] if name == "hv7" else ["Not checked: libvirt."]
        own["stale_audit_result"].update(not_checked=gaps, notes=gaps)
    report = build(results)
    words = ["clean in part"] * 7 + ["clean"]

    assert [row["status"] for row in csv.DictReader(io.StringIO(files.as_csv(report)))] == words
    assert [host.status_words for host in report.hosts] == words
    assert {host.status for host in report.hosts} == {"clean"}
    assert [entry["status_words"] for entry in artifacts.of(report).values()] == words
    assert (report.totals.clean, report.totals.clean_in_part) == (1, 7)
    assert 'neutron_ovs_status{status="clean in part"} 1' in metrics.by_host(report, read(results))["hv0"]
    assert "hv0, hv1, hv2, hv3, hv4, hv5, hv6: Not checked: libvirt." in table.lines(report)


def test_an_approval_has_only_the_broken_ports_that_a_cleanup_was_shown_to_mend(tmp_path):
    results = {"hv1": audited("stein-healthy")}
    subjects = results["hv1"]["stale_audit_result"]["subjects"]
    subjects.update(miswired_ids=["miswired:1", "dead_vlan:2", "stranded:3"], rewirable_ids=["miswired:1"])
    subjects["stranded_ids"] = ["stranded:3"]
    (tmp_path / "audit.json").write_text(files.as_json(build(results)))

    approved = LookupModule().run([str(tmp_path / "audit.json")], {"inventory_hostname": "hv1"})[0]["ids"]

    assert sorted(approved) == ["miswired:1", "stranded:3"]


def test_a_hurt_vm_has_its_name_from_libvirt_and_its_address_from_the_flows_where_libvirt_has_none(host):
    named, unnamed = host.boot(11), host.boot(12)
    host.libvirt.describe(named, "billing-db", "192.0.2.11")
    arp = f"arp,reg5=0xc,in_port=12,dl_src={unnamed.mac},arp_spa=192.0.2.12"
    host.agent.write(f"table=71,priority=95,{arp} actions=NORMAL")
    host.untag(named)
    host.untag(unnamed)

    first, second = build({"hv1": {"stale_audit_result": host.audit()}}).hurt_vms

    assert (first.vm_name, first.ips) == ("billing-db", ["192.0.2.11"])
    assert second.vm_name is None
    assert "192.0.2.12" in second.ips


def test_a_stopped_vms_flows_need_action_only_if_its_mac_is_live_on_another_host(host):
    vm = host.boot(11)
    running = {"stale_audit_result": host.audit()}
    SCENES["vm_stopped"].fault(host, vm)
    stopped = {"stale_audit_result": host.audit()}

    alone, both = build({"old": stopped}), build({"old": stopped, "new": running})

    assert (alone.totals.needs_action, alone.hurt_vms) == (0, [])
    [alarm] = [finding for finding in to_json(both)["hosts"][0]["findings"] if finding["needs_action"]]
    assert (alarm["reason_code"], alarm["help"]) == ("vm_stopped", "docs/reasons.md#live_elsewhere")
    assert alarm["reason"].startswith(f"{vm.mac} is live on new")
    assert [(each.mac, each.lives_on) for each in both.hurt_vms] == [(vm.mac, "new")]
    assert both.totals.needs_action == 1
    assert [row.finding for row in both.hosts[0].findings] == [row.finding for row in alone.hosts[0].findings]


def test_the_numbered_copies_of_a_job_are_pruned_with_its_run(tmp_path):
    def job(number, day):
        reported(tmp_path, fleet(1), 1_800_000_000 + day * 86400, origin={"controller": f"AWX job {number}"})
        for folder in (tmp_path, tmp_path / "fleets/west"):
            files.write(folder, f"audit-{number}", dict.fromkeys(["md", "json", "csv", "html"], ""))

    files.write(tmp_path, "audit-1", {"txt": "an operator's notes"})
    for number in (1, 2, 3):
        job(number, day=number)
    for day, number in enumerate([2, *range(10, 19)], 200):  # A new AWX counts from the start.
        job(number, day)

    assert sorted(path.name for path in tmp_path.glob("audit-?.*")) == [
        "audit-1.txt",
        *(f"audit-2.{suffix}" for suffix in ("csv", "html", "json", "md")),
    ]
    assert {path.stem for path in tmp_path.glob("fleets/west/audit-?.*")} == {"audit-2"}
    assert len(list(tmp_path.glob("history/*.jsonl"))) == len(list(tmp_path.glob("*.html"))) == 10
