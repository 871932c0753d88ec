"""Jobs as AWX runs them: ansible-runner on a bare clone, through its transmit, worker and process stages."""

import json
import os
import shlex

import pytest

from lab.playbooks import inventory_of, own_environment
from lab.recordings import Recording
from lab.repository import committed_copy
from lab.shell import run
from lab.switch import switch_host


@pytest.fixture
def job(tmp_path_factory):
    def launch(playbook, hosts, **variables):
        folder = tmp_path_factory.mktemp("job")
        committed_copy(folder / "project")
        for name, content in (("inventory/hosts.json", inventory_of(hosts)), ("env/extravars", variables)):
            (folder / name).parent.mkdir()
            (folder / name).write_text(json.dumps(content))
        environment = {**own_environment(), "ANSIBLE_COLLECTIONS_PATH": str(folder / "requirements"), "PYTHONPATH": ""}
        stages = [f"transmit {shlex.quote(str(folder))} -p playbooks/{playbook}.yml", "worker", "process results"]
        done = run(
            "bash",
            "-c",
            " | ".join(f"ansible-runner {stage}" for stage in stages),
            cwd=folder.parent,
            env=environment,
            check=False,
        )
        events = sorted(folder.parent.glob("results/**/job_events/*.json"), key=os.path.getmtime)
        stats = [
            event
            for event in (json.loads(path.read_text()) for path in events)
            if event["event"] == "playbook_on_stats"
        ]
        run("rm", "-r", folder.parent / "results")
        assert stats, done.stdout + done.stderr
        return stats[0]["event_data"]

    return launch


@pytest.mark.slow
def test_sliced_audits_merge_and_drive_a_cleanup_of_only_what_they_found(switch, leaked, job):
    settings = {"neutron_ovs_settle_seconds": 0, "neutron_ovs_serial": 1, "awx_workflow_job_id": 7}
    with switch_host(f"novs-second-{os.getpid()}") as second:
        Recording("neutron29-native-leaked").load(second)
        delivery = {"neutron_ovs_report_host": switch.name, "neutron_ovs_fail_when": "totals.needs_action"}
        slices = [
            job("audit", [switch], awx_job_id=8, **settings, **delivery),
            job("audit", [second], awx_job_id=9, **settings),
        ]
        artifacts = {**slices[0]["artifact_data"], **slices[1]["artifact_data"]}  # As AWX merges them.
        assert [bool(each["failures"]) for each in slices] == [True, False]
        assert {host["name"]: host["found"]["stale_flows"] for host in artifacts.values()} == {
            switch.name: 75,
            second.name: 42,
        }
        assert switch.succeeds("test -s /var/lib/neutron-ovs-report/audit-8.html")
        switch.add_flows(["table=73,priority=80,reg5=99,actions=drop"])

        cleanup = job(
            "cleanup", [switch, second], awx_job_id=10, neutron_ovs_approved_from="artifacts", **settings, **artifacts
        )

        results = cleanup["artifact_data"].values()
        assert sorted((host["removed"]["flows"], host["run_id"]) for host in results) == [(42, "awx-7"), (75, "awx-7")]
        assert switch.audit()["subjects"]["stale_ids"] == ["flows:99"]


def test_an_approved_cleanup_without_an_audit_removes_nothing(switch, leaked, job):
    assert job("cleanup", [switch], neutron_ovs_approved_from="artifacts")["failures"]
    assert switch.audit()["summary"]["stale_flows"] == 75
