"""What an operator meets in a week of use."""

import contextlib
import json
import os
import re

import pytest

from lab.host import Host, container
from lab.images import NODE
from lab.playbooks import QUICK, inventory_of, own_environment
from lab.recordings import Recording
from lab.shell import run
from lab.switch import switch_host

LOST = "fa:16:3e:fc:fb:0c"
AGENT_UNIT_FILE = "/lib/systemd/system/neutron-openvswitch-agent.service"
AGENT_INIT_SCRIPT = "/etc/init.d/neutron-openvswitch-agent"


class Desk:
    """One folder on the controller, in which run follows run."""

    def __init__(self, folder):
        self.folder = folder

    def of(self, *hosts):
        inventory = inventory_of(hosts)
        inventory["all"]["vars"].update({f"neutron_ovs_{name}": value for name, value in QUICK.items()})
        (self.folder / "hosts.json").write_text(json.dumps(inventory))
        return self

    def paste(self, line, fails=False):
        done = run("bash", "-c", line, cwd=self.folder, env={**own_environment(), "SUDO_USER": "alice"}, check=False)
        assert done.returncode == (2 if fails else 0), (done.stdout + done.stderr)[-5000:]
        return done.stdout + done.stderr

    def play(self, name, arguments="", fails=False, **settings):
        (self.folder / "settings.json").write_text(json.dumps({f"neutron_ovs_{k}": v for k, v in settings.items()}))
        return self.paste(
            f"ansible-playbook -i hosts.json fleetops.neutron_ovs.{name} -e @settings.json {arguments}", fails
        )

    def report(self, name):
        return json.loads((self.folder / f"neutron-ovs-report/{name}.json").read_text())


def after(label, output):
    return re.findall(rf"(?m)^{label}: (.*)", output)[-1]


@pytest.fixture
def desk(switch, tmp_path):
    return Desk(tmp_path).of(switch)


@contextlib.contextmanager
def own_switch():
    with switch_host(f"novs-nightly-{os.getpid()}") as host:
        yield host


def test_a_host_whose_switch_is_down_fails_and_one_that_needs_none_is_passed_over():
    with own_switch() as host:
        host.sh(f"rm {AGENT_INIT_SCRIPT}; mv {AGENT_UNIT_FILE} /tmp/unit; systemctl daemon-reload")
        host.vsctl("del-br", "br-int")
        assert host.audit()["passed_over"] == "It has no br-int, no OVS agent and no VM."

        host.sh("systemctl stop openvswitch-switch ovsdb-server; ip tuntap add tap12345678-9a mode tap")
        assert "Open vSwitch is down, and this host has VMs" in host.audit(fails=True)["msg"]

        host.sh(f"ip link delete tap12345678-9a; mv /tmp/unit {AGENT_UNIT_FILE}; systemctl daemon-reload")
        assert "has an OVS agent" in host.audit(fails=True)["msg"]


def test_hosts_that_are_passed_over_share_a_line_and_the_answer_comes_last(switch, leaked, desk):
    with container(f"novs-plain-{os.getpid()}", NODE, "--network=none", command=["sleep", "infinity"]) as plain:
        others = [Host(f"container{number}", ansible_host=plain.name) for number in range(3)]

        output = desk.of(switch, *others).play("audit")
        rollout = desk.of(*others).play("patch_agent", "--check")

    answer = output.rpartition("TASK [")[2].partition("PLAY RECAP")[0].strip().splitlines()
    assert len([line for line in answer if "container" in line]) == 1
    assert answer[-2].startswith("Next: ansible-playbook")
    assert len(answer) < 25
    assert "3 passed over" in rollout
    assert all(host["passed_over"] for host in desk.report("patch_agent")["hosts"])


def test_from_an_audit_to_its_undo_each_command_is_pasted_and_the_history_says_who_did_what(switch, leaked, desk):
    before = switch.flows()
    first = desk.play("audit", "-e 'neutron_ovs_state_dir=\"/tmp/night state\"'")
    assert "Trend: 3 new." in first
    desk.play("audit", f"--limit {switch.name} -e neutron_ovs_only={LOST}")
    assert (desk.report("audit")["limit"], desk.report("audit")["only"]) == (switch.name, [LOST])

    cleanup = desk.paste(f"{after('Next', first)} -e neutron_ovs_note=INC-42")
    run_id = desk.report("cleanup")["run_id"]
    assert len(before - switch.flows()) == 75
    desk.play("cleanup", "--check")

    desk.paste(after("Undo", cleanup))
    assert switch.flows() == before
    assert f"Trend: 3 back. Back since run {run_id}." in desk.play("audit")

    signature = r"by alice from \S+ on the approval \S+-audit-\S+ with the note: INC-42"
    history, journal = desk.play("history", vm=LOST), desk.play("restore", state_dir="/tmp/night state")
    assert re.search(rf"cleanup {signature}\n.*removed 75 flows; run {run_id}; undone at 20", history), history
    assert re.search(rf"run {run_id} at .*\n +VMs: .*{LOST}.*\n +{signature}\n +undone at 20", journal), journal
    switch.sh("rm -r '/tmp/night state'")


@pytest.mark.slow
def test_an_approval_for_another_fleet_is_refused_and_an_old_or_used_one_warns(switch, leaked, desk):
    desk.play("audit", fleet="west")
    approval = {"approved_from": "neutron-ovs-report/audit.json"}
    assert "is for the fleet west, and this run is for the fleet east" in desk.play(
        "cleanup", fails=True, fleet="east", **approval
    )
    assert switch.audit()["summary"]["stale_flows"] == 75

    old = {**desk.report("audit"), "generated_at": "2020-01-01T00:00:00Z", "generated_at_seconds": 1577836800}
    (desk.folder / approval["approved_from"]).write_text(json.dumps(old))
    assert "days old, more than max_approval_hours" in desk.play("cleanup", fleet="west", **approval)
    desk.play("restore", run_id="last")
    refusal = desk.play("cleanup", fails=True, fleet="west", strict_approval=True, **approval)

    assert "was used before" in refusal
    assert switch.audit()["summary"]["stale_flows"] == 75


@pytest.mark.slow
def test_an_approval_for_another_host_of_the_same_name_is_refused(switch, leaked, desk):
    desk.of(Host("compute1", ansible_host=switch.name)).play("audit")
    with own_switch() as east:
        leaked.load(east)

        desk.of(Host("compute1", ansible_host=east.name))

        assert "another Open vSwitch database" in desk.play(
            "cleanup", fails=True, approved_from="neutron-ovs-report/audit.json"
        )
        assert east.audit()["summary"]["stale_flows"] == 75


def test_an_accepted_finding_stays_in_the_report_and_fails_the_job_again_after_its_day(switch, desk):
    Recording("stein-healthy").load(switch)
    switch.vsctl("add-port", "br-int", "eth9")
    accepted = {"name": "eth9", "why": "The card is on order."}
    gate = {"fail_when": "totals.needs_action"}

    desk.play("audit", accepted=[{**accepted, "until": "2099-01-01"}], **gate)
    [finding] = desk.report("audit")["hosts"][0]["findings"]
    lapsed = desk.play("audit", fails=True, accepted=[{**accepted, "until": "2020-01-01"}], **gate)

    assert (finding["reason_code"], finding["accepted"]["why"]) == ("not_vm_port", accepted["why"])
    assert "The acceptance of eth9 ended on 2020-01-01" in lapsed


@pytest.mark.slow
def test_only_finds_a_vm_by_its_instance_id_or_says_that_there_is_no_such_vm(switch, leaked, desk):
    instance = "0b0e8f5c-6f0d-4c55-9b53-2f1f6d1a7c11"
    with own_switch() as home:
        ids = ("external_ids:iface-id=p", f"external_ids:attached-mac={LOST}", f"external_ids:vm-uuid={instance}")
        home.with_agents_flows().add_port("tap-home", 10, *ids, tag=1)

        output = desk.of(switch, home).play("audit", only=[instance, "fa:16:3e:00:00:01"])
        why = desk.play("why", vm=instance)

    assert [host["stale_ids"] for host in desk.report("audit")["hosts"] if host["stale_ids"]] == [
        ["flows:21:fa163efcfb0c"]
    ]
    assert re.search("(?i)no such VM.*fa:16:3e:00:00:01", output), output
    assert f"BROKEN      {switch.name}" in why, why
