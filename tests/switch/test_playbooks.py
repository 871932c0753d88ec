import json
import os

import jsonschema

from lab.host import Host, container
from lab.images import NODE
from lab.playbooks import playbook
from lab.shell import REPO

AWAY = Host("away", ansible_connection="ssh", ansible_ssh_common_args="-o ProxyCommand=false")


def test_a_report_is_written_under_limit_and_check_and_lists_every_host(switch, leaked):
    with container(f"novs-plain-{os.getpid()}", NODE, "--network=none", command=["sleep", "infinity"]) as plain:
        run = playbook(
            "remediate",
            [AWAY, switch, plain, Host("left-out")],
            "--check",
            "--limit",
            "!left-out",
            fails=True,
            serial=1,
            accept_risks="unhealthy",
        )

    jsonschema.validate(run.report, json.loads((REPO / "docs/report.schema.json").read_text()))
    assert [host["status"] for host in run.report["hosts"]] == ["unreachable", "findings", "not_applicable"]
    assert "WOULD REMOVE" in run.output
    assert run.report["undo_command"] is None


def test_an_earlier_report_approves_a_cleanup_and_metrics_follow_it(switch, leaked, tmp_path):
    switch.sh("mkdir -p /srv/textfile")
    audit = playbook("audit", [switch], textfile_dir="/srv/textfile", select="hosts[].stale_ids[]")
    assert 'neutron_ovs_stale_entries{kind="flows"} 75' in switch.sh("cat /srv/textfile/neutron_ovs.prom")
    assert "flows:21:fa163efcfb0c" in audit.output
    (tmp_path / "audit.json").write_text(json.dumps(audit.report))
    switch.add_flows(["table=73,priority=80,reg5=99,actions=drop"])

    cleanup = playbook("cleanup", [switch], approved_from=str(tmp_path / "audit.json"), textfile_dir="/srv/textfile")

    assert cleanup.host(switch)["held_reasons"] == {"not_approved": 1}
    assert 'neutron_ovs_removed_entries{kind="flows"} 75' in switch.sh("cat /srv/textfile/neutron_ovs.prom")


def test_a_template_in_a_ports_text_is_never_evaluated(switch):
    switch.vsctl(
        "add-port",
        "br-int",
        "tap{{6*7}}",
        "--",
        "set",
        "Interface",
        "tap{{6*7}}",
        'external_ids:iface-id="{{ 6 * 7 }}"',
    )
    switch.vsctl("add-port", "br-int", "eth{{6*7}}")

    run = playbook("cleanup", [switch], min_row_age=0)

    assert {(f["port_name"], f["port_id"]) for f in run.host(switch)["findings"]} == {
        ("tap{{6*7}}", "{{ 6 * 7 }}"),
        ("eth{{6*7}}", None),
    }
    assert "device eth{{6*7}}" in run.output


def test_undoing_a_run_that_no_host_knows_fails(switch):
    assert "No host has a journal" in playbook("restore", [switch], run_id="a-typo", fails=True).output
