"""What the command prints to be pasted: where it acts, on how much, and with which settings."""

import json
import shlex
import shutil
import socket
import subprocess

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._command import flags, main, parser
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._command.advice import Advice
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._findings import cures
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._settings.groups import CleanupSettings, UndoSettings
from lab.command import Said
from lab.recordings import FOLDER

LEAKED, LOST, ID = FOLDER / "stein-native-leaked", "fa:16:3e:fc:fb:0c", "flows:21:fa163efcfb0c"
TOOLS = ("ssh", "sudo", "neutron-ovs", "ovs-vsctl", "ip", "systemctl", "ansible-playbook")
ACCEPTED = [{"name": "fa:16:3e:00:00:09", "why": "it's known, see INC-1", "until": "2099-01-01"}]


@pytest.fixture
def command(capfd):
    return lambda *words: Said(main.main(list(map(str, words))), capfd.readouterr().out)


@pytest.fixture
def paste(tmp_path):
    """Runs a line in a shell whose only programs say how they were called. Gives those words."""
    for name in TOOLS:
        (tmp_path / name).write_text(f'#!/bin/sh\nprintf "%s\\n" {name} "$@"\n')
        (tmp_path / name).chmod(0o755)

    def words(line, **variables):
        environment = {"PATH": str(tmp_path), **variables}
        done = subprocess.run(["/bin/sh", "-c", line], env=environment, capture_output=True, text=True, check=False)
        return done.stdout.splitlines()

    return words


@pytest.fixture
def live(tmp_path):
    """The advice of a run on this host, and a configuration of its own."""
    (tmp_path / "config").write_text('{"version": 1, "settings": {}}')
    return lambda *words: Advice(parser.parse([*words, "--config", str(tmp_path / "config")]))


def settings_of(line, job="cleanup", group=CleanupSettings):
    words = shlex.split(line)
    return flags.given(parser.parse(words[words.index(job) :]), group, {})


@pytest.mark.parametrize(
    ("job", "label"), [(["audit"], "Cure:"), (["audit"], "Remove all that is stale:"), (["why", LOST], "Cure:")]
)
def test_a_recordings_commands_go_to_its_host(command, paste, job, label):
    *start, remote = paste(command(*job, LEAKED).after(label))

    assert start == ["ssh", "-t", "st1"]
    assert paste(remote)[:3] == ["sudo", "neutron-ovs", "cleanup"]


@pytest.mark.parametrize("hostname", ["", "localhost.localdomain", "127.0.0.1", "-oProxyCommand=ip", "a;ip", "this"])
def test_a_host_that_is_unknown_or_may_be_this_machine_must_be_named_by_the_operator(
    command, paste, tmp_path, monkeypatch, hostname
):
    monkeypatch.setattr(socket, "gethostname", lambda: "this.example.org")
    report = shutil.copytree(LEAKED, tmp_path / "report")
    for path in report.iterdir():
        path.write_text(path.read_text().replace("hostname=st1", f'hostname="{hostname}"'))

    cure = command("audit", report).after("Cure:")

    assert paste(cure) == []
    assert paste(cure, NEUTRON_OVS_TARGET="hv1")[:3] == ["ssh", "-t", "hv1"]


@pytest.mark.parametrize(
    "cure",
    [
        cures.RESTART_AGENT,
        cures.DELETE_PORT.filled(name="a b"),
        cures.Cure(cures.ON_HOST, commands=[["ip", "a"], ["ip", "b"]]),
    ],
)
def test_no_other_cure_for_a_recording_runs_where_it_is_pasted(paste, cure):
    called = paste(Advice(parser.parse(["audit", "report"]), "hv1").cure(cure))

    assert (called[:3], len(called)) == (["ssh", "-t", "hv1"], 4)


def test_a_cure_that_needs_the_playbook_is_limited_to_that_host_and_keeps_the_settings(paste):
    advice = Advice(parser.parse(["audit", "report", "--bridge", "br-x", "--only", LOST]), "hv1")

    called = paste(advice.cure(cures.CLEAN_UP_ASKING_NEUTRON.filled(id=ID)))

    assert called[2:4] == ["--limit", "hv1"]
    assert called[5::2] == [f"neutron_ovs_only={ID}", "neutron_ovs_api=always", '{"neutron_ovs_bridge": "br-x"}']


def test_a_recordings_cure_keeps_the_flags_and_the_configuration_that_the_other_host_lacks(command, paste, tmp_path):
    (tmp_path / "config").write_text(json.dumps({"version": 1, "settings": {"accepted": ACCEPTED, "max_ports": 7}}))

    said = command("audit", LEAKED, "--config", tmp_path / "config", "--only", LOST, "--settle-seconds", "9")

    given = settings_of(paste(said.after("Cure:"))[-1])
    assert given == {"only": [ID], "accepted": ACCEPTED, "max_ports": 7, "settle_seconds": 9}


def test_removing_all_that_is_stale_removes_only_what_was_shown(command, paste):
    said = command("audit", LEAKED, "--max-findings", "2")
    shown = [line.split()[1] for line in said.text.splitlines() if line.startswith("stale ")]

    assert len(shown) == 2
    assert settings_of(paste(said.after("Remove what is stale above:"))[-1])["approved"] == shown


def test_a_cure_keeps_every_setting_that_repeats_and_replaces_what_narrowed_the_run(live):
    line = (
        "cleanup --max-ports 500 --rescue-seconds 0.5 --keep-runs 3 --rewire no --kinds flows,row --note=-x "
        f"--spare a --spare 'my vm' --ovs-command-prefix 'docker exec -i ovs' "
        f"--accepted {shlex.quote(json.dumps(ACCEPTED))}"
    )
    advice = live(*shlex.split(line), "--only", LOST, "--run-id", "once", "--approved", "flows:1")

    assert settings_of(advice.cure(cures.CLEAN_UP.filled(id=ID))) == {**settings_of(line), "only": [ID]}
    assert settings_of(advice.cleanup(only=[ID])) == {**settings_of(line), "only": [ID]}
    assert settings_of(advice.cure(cures.CLEAN_UP_KIND.filled(id=ID, kind="qos")))["kinds"] == ["qos"]


def test_an_undo_keeps_only_what_restore_takes(live):
    flagged = ("--state-dir", "/srv/a b", "--note", "INC-42", "--only", LOST)
    kept = {"run_id": "run", "state_dir": "/srv/a b", "note": "INC-42"}

    assert settings_of(live("cleanup", *flagged, "--max-ports", "5").restore("run"), "restore", UndoSettings) == kept
    assert settings_of(live("restore", *flagged).restore("run"), "restore", UndoSettings) == {**kept, "only": [LOST]}


def test_a_cure_by_hand_reaches_the_same_switch(live):
    cure = live("audit", "--ovs-run-dir", "/run/other").cure(cures.DELETE_PORT.filled(name="a"))

    assert cure == "env OVS_RUNDIR=/run/other ovs-vsctl -- del-port a"


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("--libvirt-uri", "qemu+tcp://nova:hunter2@hv1/system"),
        ("--libvirt-uri", "qemu+tcp://hv1/system?password=hunter2"),
        ("--libvirt-command-prefix", "sshpass -p hunter2 ssh hv1"),
        ("--ovs-command-prefix", "env API_TOKEN=hunter2"),
    ],
)
def test_a_password_is_refused_and_never_printed(command, flag, value):
    answers = [command("audit", LEAKED, flag, value), command("audit", LEAKED, f"{flag}s={value}")]

    assert [(status, "hunter2" in text, "password" in text) for status, text in answers] == [(3, False, True)] * 2
