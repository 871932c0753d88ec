"""Each printed command is pasted into a shell, and Ansible itself says which hosts and settings it gets from it."""

import json
import re

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._base.json_form import to_json
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._findings import cures
from lab.fleets import audited, replay
from lab.runs import played, written

MAC = "fa:16:3e:00:00:01"
CLOUD = {"auth": {"password": "s3cr3t"}}
PROBE = """
- hosts: all
  gather_facts: false
  vars: {ansible_python_interpreter: "{{ ansible_playbook_python }}"}
  tasks:
    - {fleetops.neutron_ovs.check_settings: {roles: [ROLE]}, register: checked}
    - ansible.builtin.copy:
        content: "{{ checked.options.values() | list | combine(others) | to_json }}"
        dest: "{{ playbook_dir }}/got-{{ groups.all.index(inventory_hostname) }}"
      vars:
        others:
          api: "{{ neutron_ovs_api | default('') }}"
          cloud: "{{ neutron_ovs_cloud | default('') }}"
          approved_from: "{{ neutron_ovs_approved_from | default('') }}"
"""


def report_of(folder, results, *arguments, **settings):
    output = played([*replay(folder, results, **settings), *arguments], folder)
    return re.findall(r"(?m)^Next: (.*)", output)[-1], json.loads((folder / "audit.json").read_text())


def settings_of(command, folder, role="stale_cleanup"):
    """Of each host that the command reaches, in the inventory's order."""
    (folder / "probe.yml").write_text(PROBE.replace("ROLE", role))
    played(["bash", "-c", re.sub(r"fleetops\.neutron_ovs\.\w+", "probe.yml", command, count=1)], folder)
    found = sorted(folder.glob("got-*"))
    got = [json.loads(path.read_text()) for path in found]
    for path in found:
        path.unlink()
    return got


def leaking(cure=None):
    results = audited("stein-native-leaked")
    results["stale_audit_result"]["findings"][0]["cure_data"] = to_json(cure)
    return results


def test_the_next_command_keeps_the_settings_and_is_bound_to_the_report(tmp_path):
    (tmp_path / "site.json").write_text(json.dumps({"neutron_ovs_rescue_seconds": 77}))
    arguments = ["-e", "@site.json", "-e", f"stale_audit_spare={MAC} stale_cleanup_keep_runs=9"]

    command, report = report_of(tmp_path, {"hv1": leaking()}, *arguments, max_ports=7, strict_approval=True)

    [got] = settings_of(command, tmp_path)
    wanted = {"max_ports": 7, "strict_approval": True, "rescue_seconds": 77, "spare": [MAC], "keep_runs": 9}
    assert {name: got[name] for name in wanted} == wanted
    assert got["approved_from"].endswith(f"{report['id']}.json")
    assert got["approved_from"] in report["hosts"][0]["cleanup_command"]


@pytest.mark.slow
def test_a_secret_is_passed_on_by_its_file_and_that_files_run_id_is_not(tmp_path_factory):
    folder, home = tmp_path_factory.mktemp("reports"), tmp_path_factory.mktemp("home")
    (home / "site.json").write_text(json.dumps({"neutron_ovs_cloud": CLOUD, "neutron_ovs_run_id": "last-night"}))

    command, _report = report_of(folder, {"hv1": leaking()}, "-e", f"@{home}/site.json")

    assert "s3cr3t" not in command + written(folder)
    assert [(got["cloud"], got["run_id"]) for got in settings_of(command, folder)] == [(CLOUD, "")]


@pytest.mark.slow
def test_a_cloud_that_is_left_out_is_still_required_and_a_template_stays_one(tmp_path):
    results = {"hv1": leaking(), "hv2": leaking()}

    command, _report = report_of(tmp_path, results, cloud=CLOUD, state_dir="/srv/{{ inventory_hostname }}")

    assert "s3cr3t" not in written(tmp_path)
    assert [(got["api"], got["state_dir"]) for got in settings_of(command, tmp_path)] == [
        ("always", "/srv/hv1"),
        ("always", "/srv/hv2"),
    ]


@pytest.mark.slow
def test_without_a_history_the_next_command_names_what_was_shown(tmp_path):
    results = {"hv1": leaking()}
    output = played(replay(tmp_path, results, report_dir=""), tmp_path)

    [got] = settings_of(re.findall(r"(?m)^Next: (.*)", output)[-1], tmp_path)

    assert got["only"] == results["hv1"]["stale_audit_result"]["subjects"]["stale_ids"]


@pytest.mark.slow
def test_a_cure_is_of_its_finding_alone_whatever_the_roles_own_variable_says(tmp_path):
    own = {**leaking(cures.CLEAN_UP.filled(id="flows:7")), "stale_cleanup_only": [MAC]}
    _command, report = report_of(tmp_path, {"hv1": own})

    [got] = settings_of(report["hosts"][0]["findings"][0]["cure"], tmp_path)

    assert got["only"] == ["flows:7"]


def test_a_restart_gets_the_hosts_own_settings_as_text(tmp_path):
    own = {**leaking(cures.RESTART_AGENT), "neutron_ovs_container": {"__ansible_unsafe": "a {{7*191}} b=c"}}
    _command, report = report_of(tmp_path, {"hv1": own}, bridge="br-x", sync_timeout=5)
    cure = report["hosts"][0]["findings"][0]["cure"]

    [got] = settings_of(cure, tmp_path, "agent_patch")

    assert (got["bridge"], got["container"], got["sync_timeout"]) == ("br-x", "a {{7*191}} b=c", 5)


def test_a_hosts_name_and_a_runs_id_stay_text(tmp_path):
    run_id, look = "a {{7*191}};$(false) b=c", audited("stein-healthy")["stale_audit_result"]
    removed = {"flows": 1, "rows": 0, "ids": ["flows:7"]}
    cleaned = {"stale_cleanup_result": {**look, "run_id": {"__ansible_unsafe": run_id}, "removed": removed}}
    _command, report = report_of(tmp_path, {"hv*": cleaned, "hv2": audited("stein-healthy", 1)})
    [undo] = filter(None, (host["undo_command"] for host in report["hosts"]))

    assert [got["run_id"] for got in settings_of(undo, tmp_path, "stale_restore")] == [run_id]


@pytest.mark.slow
def test_an_undo_stays_within_the_runs_limit(tmp_path):
    look = audited("stein-healthy")["stale_audit_result"]
    cleaned = {"stale_cleanup_result": {**look, "run_id": "night", "removed": {"flows": 1, "rows": 0, "ids": ["a"]}}}
    _command, report = report_of(tmp_path, {"hv1": cleaned, "hv2": cleaned}, "--limit", "hv1")

    assert len(settings_of(report["undo_command"], tmp_path, "stale_restore")) == 1
