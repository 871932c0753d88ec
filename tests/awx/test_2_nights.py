"""Whole nights, sliced and not."""

import base64
import json

import pytest

from lab.awx import ENDED, Awx
from lab.recordings import Recording
from lab.shell import wait_for

LOST = "fa:16:3e:fc:fb:0c"
MAX_ALERT_BYTES = 3000


@pytest.fixture(scope="module", params=[1, 3], ids=["whole", "sliced"])
def slices(request, set_up):
    set_up(slices=request.param)
    return request.param


class Night:
    def __init__(self, awx):
        self.awx = awx
        awx.notices()
        workflow = awx.named("workflow_job_templates", "Neutron OVS: nightly")["id"]
        self.id = awx.call(f"workflow_job_templates/{workflow}/launch/", {})["id"]
        wait_for("an approval or the end", lambda: self.approvals or self._has_ended(), timeout=600, interval=2)

    def _has_ended(self):
        return self.awx.call(f"workflow_jobs/{self.id}/")["status"] in ENDED

    @property
    def approvals(self):
        return self.awx.all("workflow_approvals/?status=pending")

    @property
    def jobs(self):
        """By their steps' names."""
        nodes = self.awx.all(f"workflow_jobs/{self.id}/workflow_nodes/")
        return {node["identifier"]: node["summary_fields"]["job"] for node in nodes if node["job"]}

    def output(self, step):
        return self.awx.output(self.awx.ended("jobs", self.jobs[step]["id"])["id"])


def test_the_approver_sees_what_goes_and_only_that_goes_and_can_be_undone(awx, hosts, slices):
    leaking, approver = hosts[2], Awx(awx.host, awx.url, "Basic " + base64.b64encode(b"approver:lab-approver").decode())
    Recording("stein-native-leaked").load(leaking.reset())
    before = leaking.flows()

    night = Night(awx)

    assert night.approvals, night.output("review")
    offer = f"hv3: 3 findings (75 flows); VMs: {LOST}"
    night.output("propose")
    assert offer in approver.output(night.jobs["propose"]["id"])
    assert "Hosts: 3" in approver.output(night.jobs["review"]["id"])
    summaries = awx.all(f"jobs/{night.jobs['review']['id']}/job_host_summaries/")
    assert [each["host_name"] for each in summaries if each["failed"]] == ["hv3"]
    notices = awx.notices()
    texts = [json.loads(notice).get("text", "") for notice in notices]
    assert [sum(words in text for text in texts) for words in (offer, "on hv3 (3). Stale: 75 flows")] == [1, 1], texts
    assert max(map(len, notices)) < MAX_ALERT_BYTES
    assert hosts[0].succeeds(f"grep -q hv3 /var/lib/neutron-ovs-report/audit-{night.jobs['review']['id']}.json")

    leaking.add_flows(["table=73,priority=80,reg5=99,actions=drop"])
    approver.call(f"workflow_approvals/{night.approvals[0]['id']}/approve/", {})
    awx.ended("workflow_jobs", night.id)

    assert leaking.audit()["subjects"]["stale_ids"] == ["flows:99"], night.output("cleanup-review")
    assert [run["run_id"] for run in leaking.restore("")["runs"]] == [f"awx-{night.id}"]
    assert "1 new" in night.output("cleanup-review")
    assert "1 ongoing, 3 gone" in night.output("second-review")
    assert max(map(len, awx.notices())) < MAX_ALERT_BYTES

    undo = awx.launch("undo a clean-up", extra_vars={"neutron_ovs_run_id": f"awx-{night.id}"})
    assert undo["status"] == "successful", awx.output(undo["id"])
    assert before < leaking.flows()
    history = awx.output(awx.launch("history", extra_vars={"neutron_ovs_vm": LOST})["id"])
    assert f"run awx-{night.id}; undone at" in history, history


def test_a_quiet_night_asks_and_says_nothing(awx, hosts, slices):
    night = Night(awx)

    assert {step: job["status"] for step, job in night.jobs.items()} == {"audit": "successful", "review": "successful"}
    assert not awx.notices()


def test_a_host_that_is_down_and_a_port_that_no_cleanup_cures_alert_once_and_ask_nothing(awx, hosts, slices):
    name = next(name for name, *_rest in Recording("stein-healthy").ports() if name.startswith("tap"))
    hosts[2].sh(f"ovs-ofctl del-flows br-int table=60,in_port={hosts[2].ofport(name)}")
    assert hosts[2].audit()["subjects"]["miswired_ids"]
    hosts[1].sh("kill $(cat /run/sshd.pid); pkill -u ops; true")
    try:
        night = Night(awx)
    finally:
        hosts[1].sh("/usr/sbin/sshd -o UsePAM=no")

    assert "approval" not in night.jobs
    [notice] = awx.notices()
    assert "Failed or unreachable: hv2" in notice
    assert "on hv3 (1)" in notice


def test_an_audit_by_hand_takes_a_limit_and_names_a_blank_answer_once(awx, hosts, slices):
    assert awx.launch("audit", limit="hv2")["status"] == "successful"

    blank = awx.launch("audit", extra_vars={"neutron_ovs_only": ""})

    assert "neutron_ovs_only is empty" in blank["artifacts"]["neutron_ovs_result_summary"]
    assert sum(each["failed"] for each in awx.all(f"jobs/{blank['id']}/job_host_summaries/")) == 1
