"""What a release has stored must open in every later one. The samples are never regenerated."""

import json
import shutil

import jsonschema

from ansible_collections.fleetops.neutron_ovs.plugins.action import why_report
from ansible_collections.fleetops.neutron_ovs.plugins.lookup.approval import LookupModule
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._agent import deployment
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._base.json_form import from_json
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._command import configuration
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._history import notices
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._history.store import Store
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._results.why import PathStep
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._state.agent_record import AgentRecord
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._state.holds import Holds
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._state.served_rows import ServedRows
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._state.sightings import Sightings
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._state.turn_record import TurnRecord
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._state.watcher_record import WatcherRecord
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._system.files import read_document
from lab.drift import Recorded
from lab.modules import run_module
from lab.shell import REPO

SAMPLES = REPO / "tests/data/formats/1"
SCHEMA = json.loads((REPO / "docs/report.schema.json").read_text())


def test_a_hosts_files_of_version_1_open():
    [run] = run_module("ovs_stale_restore", state_dir=SAMPLES)["runs"]

    assert (run["run_id"], run["flows"], run["rows"]) == ("sample", 3, 1)
    assert len(Sightings(str(SAMPLES), "br-int", []).read()) == 1
    assert AgentRecord(str(SAMPLES), []).read().applied == ["lp1992109"]
    assert read_document(str(SAMPLES / "agent/package/previous.json"), deployment.VERSION)["previous"] == "14.0.0"


def test_a_report_of_version_1_is_valid_and_approves():
    path = SAMPLES / "audit.json"
    jsonschema.validate(json.loads(path.read_text()), SCHEMA)

    assert LookupModule().run([str(path)], {"inventory_hostname": "compute1"})[0]["ids"] == ["flows:8:fa163e76538f"]
    assert LookupModule().run([str(path)], {"inventory_hostname": "compute2"})[0]["ids"] == []


def test_what_release_1_1_0_added_opens():
    folder, warnings = SAMPLES.with_name("1.1.0"), []

    [run] = run_module("ovs_stale_restore", state_dir=folder)["runs"]
    held = Holds(str(folder), "br-int", warnings).read()
    sightings = Sightings(str(folder), "br-int", warnings).read()

    assert (run["run_id"], run["flows"], run["rows"]) == ("sample", 41, 2)
    assert (held.agent, held.former_ofports) == (0x9E85565502A7F1A8, {"fa:16:3e:fc:fb:0c": 21})
    assert len(held.of_findings) == 2
    assert [moment.uptime for moment in sightings.values()] == [1590.66] * 3
    assert not warnings
    jsonschema.validate(json.loads((folder / "cleanup.json").read_text()), SCHEMA)


def test_the_undos_the_watchers_files_and_the_history_of_release_1_1_0_open():
    folder, warnings = SAMPLES.with_name("1.1.0"), []

    listing = run_module("ovs_stale_restore", state_dir=folder / "host")
    watcher = WatcherRecord(str(folder / "host"), "br-int", warnings).read()
    history = run_module("report_history", directory=folder / "reports")

    assert [(run["ids"], run["origin"]["tool"], run["undone_at"]) for run in listing["runs"]] == [
        (["trunk_bridge:tbr-1"], "module", "2026-12-28T23:59:03Z"),
        (["flows:12:fa163e00000c"], "watcher", None),
    ]
    assert (watcher.cleans, watcher.looks, watcher.removed_flows) == (True, 2, 58)
    assert configuration.read(str(folder / "neutron-ovs.json")) == {"max_ports": 20, "spare": ["fa:16:3e:00:00:01"]}
    assert [(run["playbook"], [event["id"] for event in run["events"]]) for run in history["runs"]] == [
        ("audit", []),
        ("cleanup", ["trunk_bridge:tbr-1"]),
    ]
    assert not warnings + listing["notes"] + history["notes"]


def test_a_rollouts_turn_of_release_1_1_0_opens():
    warnings = []

    turn = TurnRecord(str(SAMPLES.with_name("1.1.0") / "host"), warnings).read()

    assert (turn.step, turn.options["version"], turn.was_restarted) == ("rolled_back", "14.0.1", True)
    assert turn.wiring["tap813d2394-f7"] == ["VLAN", "flows", "firewall"]
    assert not warnings


def test_a_hosts_files_of_release_1_2_0_open():
    folder, warnings = str(SAMPLES.with_name("1.2.0") / "host"), []

    listing = run_module("ovs_stale_restore", state_dir=folder)

    runs = [(run["origin"]["tool"], run["rows"], bool(run["undone_at"])) for run in listing["runs"]]
    assert runs == [("module", 1, True), ("watcher", 0, False)]
    assert Holds(folder, "br-int", warnings).read().former_ofports["fa:16:3e:01:00:0c"] == 6
    assert [moment.uptime for moment in Sightings(folder, "br-int", warnings).read().values()] == [2111.31]
    assert len(ServedRows(folder, "br-int", warnings).read()) == 1
    assert WatcherRecord(folder, "br-int", warnings).read().left_alone.max_ports == 100
    assert "vacated_number.2" in AgentRecord(folder, warnings).read().applied
    assert TurnRecord(folder, warnings).read().wiring == {"tap58e8f0af-92": ["VLAN", "flows", "firewall", "paths"]}
    assert configuration.read(f"{folder}/../neutron-ovs.json")["spare"] == ["fa:16:3e:00:00:01"]
    assert not warnings + listing["notes"]


def test_the_reports_and_the_notice_of_release_1_2_0_open():
    folder, warnings = SAMPLES.with_name("1.2.0") / "reports", []
    store = Store(str(folder), warnings)

    [run] = store.runs()
    [notice] = notices.owed(store, run.header, 90, warnings)
    why = read_document(str(folder / "why.json"), why_report.VERSION)

    assert (notice.way, notice.news, warnings) == ("webhook", f"findings newly needed action on {why['host']} (2)", [])
    assert "BROKEN" in {from_json(PathStep, step).state.upper() for step in why["steps"]}
    jsonschema.validate(json.loads((folder / "audit.json").read_text()), SCHEMA)
    approval = LookupModule().run([str(folder / "audit.json")], {"inventory_hostname": why["host"]})[0]
    assert why["cure_data"]["settings"]["only"] in approval["ids"]


def test_neutrons_answers_as_release_1_2_0_saved_them_open(tmp_path):
    host = Recorded("neutron29-sg-deleted-rule-stays", tmp_path).without("neutron_*")

    shutil.copytree(SAMPLES.with_name("1.2.0") / "neutron", host.path, dirs_exist_ok=True)

    assert list(host.alarms()) == ["too_open"]


def test_a_newer_format_is_refused_and_not_misread(tmp_path):
    journal = shutil.copytree(SAMPLES, tmp_path / "state") / "journal/sample/0001.jsonl"
    journal.write_text(journal.read_text().replace('"version": 1', '"version": 2'))

    listing = run_module("ovs_stale_restore", state_dir=tmp_path / "state")
    undo = run_module("ovs_stale_restore", state_dir=tmp_path / "state", run_id="sample", fails=True)

    assert "Upgrade the collection" in listing["notes"][0]
    assert "Upgrade the collection" in undo["msg"]
    assert undo["restored"] == {"flows": 0, "rows": 0}
