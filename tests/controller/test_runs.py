"""Whole runs that need no host: those that match none, and reports on replayed results."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab.engine import require
from lab.fleets import audited, replay
from lab.runs import played
from lab.shell import REPO, run
from lab.stand_ins import mailbox, serving

LEAKING = {"hv1": audited("stein-native-leaked")}


@pytest.mark.parametrize(
    ("playbook", "arguments"),
    [
        *((name, "-i hv1, -e neutron_ovs_hosts=computes") for name in ("audit", "cleanup", "why", "install")),
        ("audit", "-i no-such-inventory"),
        ("patch_agent", "-i hv1,hv2 -e neutron_ovs_hosts=hv1 --limit hv2"),
    ],
)
def test_a_run_that_matches_no_host_fails(tmp_path, playbook, arguments):
    output = played(["ansible-playbook", f"fleetops.neutron_ovs.{playbook}", *arguments.split()], tmp_path, fails=True)

    assert re.search("(?i)no host", output.replace("no hosts matched", "")), output


def test_people_are_told_when_there_is_something_new_and_only_then(tmp_path):
    posts = []
    with serving(lambda _path, body: (200, posts.append(json.loads(body)))) as address, mailbox() as (port, mails):
        mail = {"to": "ops@example.org", "host": "127.0.0.1", "port": port, "secure": "never"}
        played(replay(tmp_path, LEAKING, webhook=f"{address}/secret", mail=mail), tmp_path)
        markdown = (tmp_path / "audit.md").read_text()
        played(replay(tmp_path, LEAKING, webhook=f"{address}/secret", mail=mail), tmp_path)

    assert "Trend: 3 new." in markdown
    assert ["Trend: 3 new." in post["text"] for post in posts] == [True]
    assert [each.get_payload(0).get_payload(decode=True).decode().strip() for each in mails] == [markdown.strip()]


def test_a_webhook_that_refuses_fails_the_job_and_its_address_stays_secret(tmp_path):
    with serving(lambda _path, _body: (500, {})) as address:
        output = played(replay(tmp_path, LEAKING, webhook=f"{address}/s3cr3t"), tmp_path, fails=True)

    assert "neutron_ovs_webhook did not take the summary" in output
    assert "s3cr3t" not in output + "".join(path.read_text() for path in tmp_path.glob("audit.*"))


def test_two_regions_at_once_in_one_folder_lose_nothing(tmp_path):
    commands = [replay(tmp_path, LEAKING, fleet, fleet=fleet) for fleet in ("east", "west")]
    with ThreadPoolExecutor() as pool:
        outputs = list(pool.map(lambda command: played(command, tmp_path), commands))

    assert all("Trend: 3 new." in output for output in outputs)
    assert len(list(tmp_path.glob("history/*.jsonl"))) == len(list(tmp_path.glob("history/*.json"))) == 2
    for fleet in ("east", "west"):
        assert json.loads((tmp_path / "fleets" / fleet / "audit.json").read_text())["fleet"] == fleet


def test_the_reports_tasks_are_as_many_for_60_hosts_as_for_3(tmp_path):
    def steps(count):
        results = {f"hv{number}": audited("stein-healthy", number) for number in range(count)}
        return len(re.findall(r"(?m)^(ok|skipping|changed): \[", played(replay(tmp_path, results), tmp_path)))

    assert steps(60) == steps(3) > 0


def test_a_roles_documentation_has_defaults_shared_names_and_an_example(tmp_path):
    text = " ".join(played(["ansible-doc", "-t", "role", "fleetops.neutron_ovs.stale_cleanup"], tmp_path).split())

    assert re.search(r"stale_cleanup_max_ports .{0,300}neutron_ovs_max_ports.{0,100}100", text), text
    assert "role: fleetops.neutron_ovs.stale_cleanup" in text


def test_systemd_accepts_the_timer():
    require("systemd-analyze", "systemd")
    done = run("systemd-analyze", "verify", *(REPO / "extras/systemd").iterdir())

    assert "neutron-ovs" not in done.stdout + done.stderr
