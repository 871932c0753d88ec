"""What the webhook and the mail get, and what AWX's approver is shown."""

import json
import socket
import time

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._base.json_form import to_json
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._state.watcher_record import WatcherRecord
from lab.fleets import audited, replay
from lab.runs import played, written
from lab.stand_ins import mailbox, serving

LEAKING = {"hv1": audited("stein-native-leaked")}


def posted(folder, results, path=""):
    posts = []
    with serving(lambda _path, body: (200, posts.append(json.loads(body)))) as address:
        output = played(replay(folder, results, webhook=address + path), folder)
    [post] = posts
    return post, output


def test_news_that_the_webhook_refused_is_sent_by_the_next_run_and_only_to_it(tmp_path):
    statuses, posts = [200, 503], []
    with (
        serving(lambda _path, body: (statuses.pop(), posts.append(json.loads(body)))) as url,
        mailbox() as (port, mails),
    ):
        mail = {"to": "ops@example.org", "host": "127.0.0.1", "port": port, "secure": "never"}
        command = replay(tmp_path, LEAKING, webhook=f"{url}/s3cr3t", mail=mail)
        assert "503" in played(command, tmp_path, fails=True)
        played(command, tmp_path)

    assert (len(posts), len(mails)) == (2, 1)
    assert "findings newly needed action on hv1 (3)" in posts[1]["text"]
    assert not list(tmp_path.glob("history/*.notice"))


@pytest.mark.slow
def test_a_mail_that_failed_is_sent_later_even_if_its_findings_have_gone(tmp_path):
    with mailbox() as (port, mails), socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        mail = {"to": "ops@example.org", "host": "127.0.0.1", "port": port, "secure": "never"}
        played(replay(tmp_path, LEAKING, mail={**mail, "port": deaf.getsockname()[1]}), tmp_path, fails=True)
        for _night in range(2):
            played(replay(tmp_path, {"hv1": audited("stein-healthy")}, mail=mail), tmp_path)

    assert ["hv1 (3)" in each.get_payload(0).get_payload(decode=True).decode() for each in mails] == [True]


@pytest.mark.slow
def test_a_delivery_that_fails_shows_no_secret(tmp_path):
    with serving(lambda _path, _body: (500, {})) as address, mailbox() as (port, _mails):
        mail = {"to": "ops@example.org", "host": "127.0.0.1", "port": port, "pasword": "s3cr3t"}
        command = replay(tmp_path, LEAKING, webhook=f"{address}/s3cr3t\x01", mail=mail)
        output = played([*command, "-vvv"], tmp_path, fails=True)

    assert "pasword" in output
    assert "s3cr3t" not in output + written(tmp_path)


def test_slack_gets_a_fenced_block_that_names_the_watchers_in_trouble(tmp_path):
    watchers = {
        "hv1": {"error": "No answer. <!channel> ```"},
        "hv2": {"halted": "It harmed a port."},
        "hv3": {"alive_at": 1},
        "hv4": {},
    }
    results = {name: audited("stein-healthy") for name in watchers}
    for name, state in watchers.items():
        record = WatcherRecord(str(tmp_path / name), "br-int", [])
        record.write(record.read()._replace(**{"alive_at": time.time(), **state}))
        results[name]["stale_audit_result"]["watcher"] = to_json(record.describe())

    post, output = posted(tmp_path, results)

    _title, block, _end = post["text"].split("```")
    assert post.keys() == {"text", "totals"}
    assert "<" not in block
    for text in (block, output, (tmp_path / "audit.md").read_text()):
        assert "hv1: The watcher's looks fail: No answer." in text
        assert "hv2: The watcher has stopped cleaning." in text
        assert "hv3: The watcher has died" in text
        assert "hv4: The watcher" not in text
        assert "4 clean in part" in text


@pytest.mark.slow
def test_a_workflow_of_teams_gets_a_card(tmp_path):
    post, _output = posted(tmp_path, LEAKING, "/workflows/1/triggers/manual/paths/invoke?sig=s3cr3t")

    [attachment] = post["attachments"]
    assert (post["type"], attachment["content"]["type"]) == ("message", "AdaptiveCard")
    assert "Trend: 3 new." in [block["inlines"][0]["text"] for block in attachment["content"]["body"]]


@pytest.mark.slow
def test_the_approval_of_a_workflow_has_only_the_ids_that_its_proposal_shows(tmp_path):
    def artifacts(command):
        output = played(command, tmp_path, ANSIBLE_SHOW_CUSTOM_STATS="true")
        return json.loads(output.rpartition("RUN: ")[2].splitlines()[0])

    results = {"hv1": audited("stein-native-leaked")}
    subjects = results["hv1"]["stale_audit_result"]["subjects"]
    subjects.update(miswired_ids=["miswired:1"], rewirable_ids=["miswired:1"])
    subjects["stale_ids"].append("qos:2")
    subjects["restart_ids"] = ["agent:br-int"]
    audit = replay(tmp_path, results, awx_slice=True)
    (tmp_path / "slices.json").write_text(json.dumps(artifacts([*audit, "-e", "awx_job_id=1"])))

    review = artifacts([*audit[:3], "fleetops.neutron_ovs.awx_review", "-e", "@slices.json", "-e", "awx_job_id=2"])

    [host] = (entry for name, entry in review.items() if name.startswith("neutron_ovs_result_audit__"))
    assert review["neutron_ovs_result_proposal"]["lines"][0].startswith("Approving cures 3 findings")
    assert len(host["stale_ids"] + host["miswired_ids"]) == 3
    assert review["neutron_ovs_result_resync"]["hosts"] == ["hv1"]
    proposing = [*audit[:3], "fleetops.neutron_ovs.awx_propose_resync"]
    assert "hv1" in played([*proposing, "-e", json.dumps(review)], tmp_path)
    played(proposing, tmp_path, fails=True)
