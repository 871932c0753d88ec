"""The agent's settings are read as the real oslo.config reads them."""

import json
import os
import subprocess

import pytest

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._agent import config, locate, places, process
from lab import tools

# Stands for the agent: it has its name and arguments, prints what oslo.config finds, and stays until its input ends.
PROGRAM = """
import json, sys
from oslo_config import cfg
cfg.CONF.register_opt(cfg.BoolOpt("drop_flows_on_start", default=False), "AGENT")
cfg.CONF.register_opt(cfg.StrOpt("host"))
cfg.CONF.register_opt(cfg.StrOpt("other"))
cfg.CONF(sys.argv[1:], project="neutron")
print(json.dumps([cfg.CONF.AGENT.drop_flows_on_start, cfg.CONF.host]), flush=True)
sys.stdin.read()
"""
ON, OFF = "[agent]\ndrop_flows_on_start = true\n", "[agent]\ndrop_flows_on_start = false\n"
DEFAULT_FILE, DEFAULT_FOLDER = ".neutron/neutron.conf", ".neutron/neutron.conf.d"

# The arguments, the files below the home folder, and whether the option is then on.
CASES = {
    "default folder": ("--config-file ~/a", {"a": "", f"{DEFAULT_FOLDER}/x.conf": ON}, True),
    "a named file comes after it": ("--config-file ~/a", {"a": OFF, f"{DEFAULT_FOLDER}/x.conf": ON}, False),
    "a named folder replaces it": ("--config-dir ~/d", {"d/x.conf": "", f"{DEFAULT_FOLDER}/x.conf": ON}, False),
    "the program's folder": (
        "",
        {f"{DEFAULT_FOLDER}/z.conf": OFF, "neutron-openvswitch-agent.conf.d/a.conf": ON},
        True,
    ),
    "the program's file": ("", {DEFAULT_FILE: OFF, "neutron-openvswitch-agent.conf": ON}, True),
    "only the first of a name": ("", {DEFAULT_FILE: "", "neutron.conf": ON}, False),
    "default file beside a named folder": ("--config-dir=~/d", {"d/x.conf": "", DEFAULT_FILE: ON}, True),
    "default folder after default file": ("", {DEFAULT_FILE: ON, f"{DEFAULT_FOLDER}/x.conf": OFF}, False),
    "sorted, and only *.conf": (
        "--config-dir ~/d",
        {"d/10.conf": OFF, "d/9.conf": ON, "d/z.ini": OFF, "d/.z.conf": OFF},
        True,
    ),
    "arguments in order": ("--config-dir ~/d --config-file ~/a", {"d/x.conf": OFF, "a": ON}, True),
    "a shortened option": ("--config-f ~/a", {"a": ON}, True),
    "a shortened option keeps the default": ("--config-d ~/d", {"d/x.conf": "", f"{DEFAULT_FOLDER}/x.conf": ON}, True),
    "a relative path": ("--config-file a", {"a": ON}, True),
    "capitals, a colon and quotes": ("--config-file ~/a", {"a": '[AGENT] \r\ndrop_flows_on_start: "Yes"\r\n'}, True),
    "a comment": ("--config-file ~/a", {"a": "[agent]\n#drop_flows_on_start = true\n"}, False),
    "a continued value": ("--config-file ~/a", {"a": "[agent]\nx = 1\n  drop_flows_on_start = true\n"}, False),
    "dashes are another name": ("--config-file ~/a", {"a": "[agent]\ndrop-flows-on-start = true\n"}, False),
    "references": (
        "--config-file ~/a",
        {"a": "[DEFAULT]\nother = on\nhost = ${other}e$$\n[agent]\ndrop_flows_on_start = $other\n"},
        True,
    ),
    "default is not DEFAULT": ("--config-file ~/a", {"a": "[DEFAULT]\nhost = a\n[default]\nhost = b\n"}, False),
}


def both_readings(home, arguments, files, **variables):
    for name, text in {**files, process.PROGRAM: PROGRAM}.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    argv = [tools.venv_with("oslo.config") / "python", home / process.PROGRAM, *arguments.split()]
    options = {"env": {"PATH": os.environ["PATH"], "HOME": str(home), **variables}, "cwd": home}
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as running:
        real = json.loads(running.stdout.readline())
        place = places.Place(30)
        ours = config.read_settings(locate.Agent(place, process.read_process(place, running.pid), "", "", ""))
    return real, [config.is_on(ours, "agent", "drop_flows_on_start"), ours.get(("default", "host"))]


@pytest.mark.parametrize("case", CASES)
def test_files_and_arguments(case, tmp_path):
    arguments, files, is_on = CASES[case]

    real, ours = both_readings(tmp_path, arguments, files)

    assert ours == real
    assert real[0] == is_on


def test_the_environment_wins(tmp_path):
    variables = {"OS_AGENT__DROP_FLOWS_ON_START": "1", "OS_DEFAULT__HOST": "named"}

    assert both_readings(tmp_path, "--config-file ~/a", {"a": OFF}, **variables) == ([True, "named"],) * 2
