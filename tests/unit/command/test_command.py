"""The command on recordings, and its flags."""

import configparser
import json
import shlex

import pytest
import yaml

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._command import flags, main, parser
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._settings.groups import CleanupSettings
from lab.command import Said, locally
from lab.modules import run_module
from lab.recordings import FOLDER, Recording
from lab.shell import REPO

LEAKED, HEALTHY = FOLDER / "stein-native-leaked", FOLDER / "stein-healthy"
LOST = "fa:16:3e:fc:fb:0c"


@pytest.fixture
def command(capfd):
    return lambda *words: Said(main.main(list(map(str, words))), capfd.readouterr().out)


def paste(recording, keep=slice(None)):
    flows = recording.read("ovs-ofctl_-O_OpenFlow13_dump-flows_br-int")[keep]
    listings = [
        ("ovs-vsctl show", "ovs-vsctl_-t_5_show"),
        ("ovs-vsctl list interface", "ovs-vsctl_-t_5_list_interface"),
    ]
    text = "".join(f"root@hv1:~# {typed}\n{recording.read(name)}" for typed, name in listings)
    return f"{text}root@hv1:~# ovs-ofctl -O OpenFlow13 dump-flows br-int\n{flows}"


def test_clean_needs_action_and_could_not_tell_are_three_statuses(command, tmp_path):
    cut = tmp_path / "cut.txt"
    cut.write_text(paste(Recording("stein-healthy"), slice(9000)))

    answers = [command("audit", path) for path in (HEALTHY, LEAKED, cut, tmp_path / "missing")]

    assert [(status, text.partition(":")[0]) for status, text in answers] == [
        (0, "CLEAN IN PART"),
        (2, "NEEDS ACTION"),
        (3, "COULD NOT TELL"),
        (3, "COULD NOT TELL"),
    ]
    assert command("audit", HEALTHY, "--strict").status == 3
    assert command("audit", HEALTHY, "--only", "fa:16:3e:00:00:01").status == 3


def test_json_is_the_modules_result_with_the_same_status(command):
    said, result = command("audit", "--path", LEAKED, "--json"), run_module("ovs_sosreport_info", path=LEAKED)

    assert said.status == 2
    assert {**said.json, "invocation": result["invocation"], "observed_at": 0} == {**result, "observed_at": 0}


def test_each_finding_points_to_its_reason_in_the_manual(command):
    assert command("audit", LEAKED).text.count("Help: docs/reasons.md#dead_ofport\n") == 3


def test_why_names_the_cause_and_a_cure_that_needs_no_ansible(command):
    said = command("why", LOST, "--timeout", "5", LEAKED)

    assert said.status == 2
    assert said.after("Cure:") == "ssh -t st1 'sudo neutron-ovs cleanup --only flows:21:fa163efcfb0c --timeout 5'"
    assert command("why", "192.0.2.99", LEAKED).status == 3


def test_the_one_file_reads_pasted_text_from_standard_input():
    said = locally("audit", "-", stdin=paste(Recording("stein-native-leaked")))

    assert said.status == 2
    assert LOST in said.text


def test_a_ports_name_cannot_steer_the_terminal_or_break_an_ascii_one(tmp_path):
    dead = '        Port "tap\x1b[2Jé"\n            Interface "tap\x1b[2Jé"\n'
    text = paste(Recording("stein-healthy")).replace("        Port ", dead + "        Port ", 1)
    (tmp_path / "paste.txt").write_text(text)

    said = locally("why", "tap\x1b[2Jé", tmp_path / "paste.txt", env={"LC_ALL": "POSIX"})

    assert "\\x1b[2J" in said.text
    assert "\x1b" not in said.text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "Give a job"),
        ("clean", "invalid choice"),
        ("cleanup --spares x", "Did you mean --spare?"),
        ("cleanup --spar x", "Did you mean --spare?"),
        ("cleanup --state_dir /x", "Did you mean --state-dir?"),
        ("cleanup fa:16:3e:00:00:01", "is not understood"),
        ("cleanup --only ''", "--only is empty"),
        ("cleanup --approved ''", "--approved is empty"),
        ("cleanup --kinds flow", "Did you mean flows?"),
        ("cleanup --max-ports 1 --max-ports 2", "given twice"),
        ("cleanup --settle-seconds 5s", "must be a number"),
        ("cleanup --accepted x", "is not JSON"),
        ("cleanup --config /nowhere.json", "/nowhere.json cannot be used"),
        ("why", "Give the VM"),
        ("audit --member x", "Give the bundle's path"),
    ],
)
def test_a_wrong_command_line_could_not_tell_and_names_the_cause(command, line, message):
    said = command(*shlex.split(line))

    assert said.status == 3
    assert message in said.text
    assert message in command(*shlex.split(line), "--json").json["msg"] or not line


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"version": 1, "settings": {"spares": []}}', "Write spare"),
        ('{"version": 1, "settings": {}, "spare": ["x"]}', "Write spare under settings"),
        ('{"version": 1, "settings": {"spare": null}}', "is empty"),
        ('{"version": 2, "settings": {}}', "from a newer release"),
        ("spare: x", "cannot be used"),
    ],
)
def test_a_configuration_in_doubt_is_refused(command, tmp_path, content, message):
    (tmp_path / "config").write_text(content)

    assert message in command("audit", LEAKED, "--config", tmp_path / "config").text


def test_a_flag_replaces_the_configuration_but_adds_to_what_is_spared(command, tmp_path):
    arguments = parser.parse(["cleanup", "--spare", "b,c", "--spare", "d", "--max-ports", "3", "--rewire", "no"])
    configured = {"spare": ["a"], "max_ports": 9, "rewire": True, "looks_per_minute": 1}
    (tmp_path / "config").write_text(json.dumps({"version": 1, "settings": {"spare": [LOST]}}), "utf-8-sig")

    assert flags.given(arguments, CleanupSettings, configured) == {
        "spare": list("abcd"),
        "max_ports": 3,
        "rewire": False,
    }
    assert command("audit", LEAKED, "--config", tmp_path / "config", "--json").json["held_reasons"] == {"spared": 1}


@pytest.mark.parametrize("job", ["audit", "why", "cleanup", "restore", "watch"])
def test_each_example_of_the_help_parses(job, capfd):
    with pytest.raises(SystemExit, match="0"):
        main.main([job, "--help"])
    text = capfd.readouterr().out
    examples = [
        shlex.split(line.partition(" < ")[0])[1:] for line in text.splitlines() if line.startswith("  neutron-ovs")
    ]

    assert {parser.parse(words).job for words in examples} == {job}
    assert "3  could not tell" in text


def test_the_command_the_wheel_and_the_collection_have_one_version():
    setup = configparser.ConfigParser()
    setup.read(REPO / "setup.cfg")

    assert (
        parser.VERSION == setup["metadata"]["version"] == yaml.safe_load((REPO / "galaxy.yml").read_text())["version"]
    )


def test_the_wheel_has_every_folder_but_the_one_that_needs_ansible():
    setup = configparser.ConfigParser()
    setup.read(REPO / "setup.cfg")
    folders = {path.parent.name for path in (REPO / "plugins/module_utils").glob("*/*.py")} - {"_module"}

    assert setup["options"]["packages"].split() == sorted(f"neutron_ovs.{name}" for name in folders)
