"""What an operator gives a playbook: stray words, secrets, and settings that need something installed."""

import json
import shutil

import pytest

from lab.drift import Recorded
from lab.recordings import FOLDER
from lab.runs import played, refused, written
from lab.shell import REPO
from lab.stand_ins import OVS_AGENT, neutron

MAC, OTHER_MAC = "fa:16:3e:fc:fb:0c", "fa:16:3e:c5:b3:7f"
CLOUD = {"auth": {"username": "admin", "password": "s3cr3t"}}


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    "playbook", [path.stem if path.stem == "cleanup" else slow(path.stem) for path in REPO.glob("playbooks/*.yml")]
)
def test_stray_words_stop_every_playbook(tmp_path, playbook):
    output = refused(playbook, tmp_path, "-e", f"neutron_ovs_spare={MAC} {OTHER_MAC}")

    assert "The -e that has neutron_ovs_spare has stray words" in output
    assert "-e neutron_ovs_spare=MAC1,MAC2" in output
    assert "Next: ansible" not in output  # It would spare only the first.


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ([f"neutron_ovs_only = {MAC}"], "stray words"),
        ([f"neutron_ovs_only: {MAC}"], "stray words"),
        ([f"{{neutron_ovs_spare: {MAC}, {OTHER_MAC}}}"], "stray words"),
        ([f"neutron_ovs_note=INC-1,neutron_ovs_only={MAC}"], "stray words"),
        (["settings.yml", "neutron_ovs_note=INC-1"], "-e @FILE"),
        ([f"neutron_ovs_spare={MAC}", f"neutron_ovs_spare={OTHER_MAC}"], "is given twice"),
    ],
)
def test_other_ways_in_which_ansible_drops_a_word_stop_a_cleanup(tmp_path, options, advice):
    assert advice in refused("cleanup", tmp_path, *(word for option in options for word in ("-e", option)))


@pytest.mark.parametrize(
    ("playbook", "option"),
    [
        ("audit", json.dumps({f"neutron_ovs_{name}": CLOUD for name in ("fleet", "only", "report_dir", "clod")})),
        slow("cleanup", json.dumps({f"neutron_ovs_{name}": json.dumps(CLOUD) for name in ("fleet", "bridge")})),
        slow("cleanup", json.dumps({"neutron_ovs_cloud": "https://admin:s3cr3t@keystone.example.org"})),
        slow("cleanup", json.dumps({"neutron_ovs_cloud": {"auth": {"password": "s3cr3t{{"}}})),
        slow("cleanup", json.dumps({"neutron_ovs_cloud": {"auth": {"password": "a{{s3cr3t}}"}}})),
        slow("cleanup", f"neutron_ovs_cloud={json.dumps(CLOUD)}"),
        slow("audit", json.dumps({"neutron_ovs_webhook": "https://chat.example.org/s3cr3t/{{ absent }}"})),
        slow("audit", "{neutron_ovs_webhook:https://chat.example.org/s3cr3t}"),
        slow("audit", "neutron_ovs_serial=https://chat.example.org/s3cr3t"),
        slow("audit", json.dumps({"neutron_ovs_mail": {"to": "ops", "host": "smtp://ops:s3cr3t@example.org"}})),
        slow("why", json.dumps({"neutron_ovs_vm": CLOUD})),
        slow("history", json.dumps({"neutron_ovs_fleet": CLOUD})),
        slow("audit_sosreports", json.dumps({"neutron_ovs_sosreports": "https://ops:s3cr3t@example.org/case"})),
    ],
)  # fmt: skip
def test_a_refusal_shows_no_secret(tmp_path, playbook, option):
    assert "s3cr3t" not in refused(playbook, tmp_path, "-vvv", "-e", option) + written(tmp_path)


@pytest.mark.slow
def test_a_secret_in_the_wrong_variable_of_an_inventory_is_not_shown(tmp_path):
    output = refused("cleanup", tmp_path, "-vvv", variables={"neutron_ovs_fleet": CLOUD, "neutron_ovs_select": CLOUD})

    assert "s3cr3t" not in output + written(tmp_path / "neutron-ovs-report")


def test_mail_without_its_collection_is_refused_before_the_run(tmp_path):
    mail = {"neutron_ovs_mail": {"to": "ops@example.org"}}

    output = refused("audit", tmp_path, variables=mail, ANSIBLE_COLLECTIONS_SCAN_SYS_PATH="false")

    assert "ansible-galaxy collection install community.general" in output
    assert "couldn't resolve" not in output


@pytest.mark.slow
@pytest.mark.parametrize(
    ("setting", "module", "package"),
    [("fail_when=totals.hurt_vms", "jmespath", "jmespath"), ("api=always", "openstack", "openstacksdk")],
)
def test_a_setting_whose_python_package_is_missing_is_refused_before_the_run(tmp_path, setting, module, package):
    (tmp_path / "sitecustomize.py").write_text(f"import sys\nsys.modules[{module!r}] = None\n")

    output = refused("cleanup", tmp_path, "-e", f"neutron_ovs_{setting}", PYTHONPATH=str(tmp_path))

    assert f"pip install {package}" in output


def test_an_audit_of_sosreports_honours_accepted(tmp_path):
    shutil.copytree(FOLDER / "stein-native-leaked", tmp_path / "case" / "hv1")
    accepted = [{"name": MAC, "why": "Kept for the vendor.", "until": "2099-01-01"}]
    settings = {"neutron_ovs_sosreports": str(tmp_path / "case"), "neutron_ovs_accepted": accepted}

    played(["ansible-playbook", "fleetops.neutron_ovs.audit_sosreports", "-e", json.dumps(settings)], tmp_path)

    assert json.loads((tmp_path / "neutron-ovs-report/audit_sosreports.json").read_text())["totals"]["accepted"] == 1


def test_why_aims_its_cure_at_the_host_that_a_recording_is_from(tmp_path):
    shutil.copytree(FOLDER / "stein-native-leaked", tmp_path / "case" / "ticket-42")
    settings = {"neutron_ovs_sosreports": str(tmp_path / "case"), "neutron_ovs_vm": MAC}

    played(["ansible-playbook", "fleetops.neutron_ovs.why", "-e", json.dumps(settings)], tmp_path)

    assert " --limit st1 " in json.loads((tmp_path / "neutron-ovs-report/why.json").read_text())["cure"]


@pytest.mark.slow
def test_a_sosreport_is_held_against_the_answers_that_were_exported_beside_it(tmp_path):
    host = Recorded("neutron29-sg-deleted-rule-stays", tmp_path)
    saved = {name: host.saved(name) for name in ("ports", "security_groups")}
    agents = [{"id": "a", "host": "hv-novs-a", "binary": OVS_AGENT, "alive": True}]
    assert host.without("neutron_*").alarms() == {}

    with neutron(password="s3cr3t", agents=agents, **saved) as cloud:
        settings = json.dumps({"neutron_ovs_cloud": cloud, "neutron_ovs_sosreports": str(host.path)})
        played(["ansible-playbook", "fleetops.neutron_ovs.export_neutron", "-e", settings], tmp_path)

    assert list(host.alarms()) == ["too_open"]
    assert [path.stat().st_mode & 0o777 for path in host.path.glob("neutron_*")] == [0o600] * 4
