"""Runs the collection's playbooks as an operator does."""

import contextlib
import json
import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from .shell import REPO

QUICK = {"settle_seconds": 0, "rescue_seconds": 0, "batch_pause": 0}


class Run(NamedTuple):
    output: str
    report: dict

    def host(self, host):
        return next(entry for entry in self.report["hosts"] if entry["name"] == getattr(host, "name", host))

    @property
    def changed(self):
        """The hosts on which some task reported a change."""
        return set(re.findall(r"(?m)^(\S+) +: ok=\d+ +changed=[1-9]", self.output))


def own_environment():
    """A developer's OS_* variables must not send a test to a real cloud, nor molecule's settings reach it."""
    kept = {key: value for key, value in os.environ.items() if not key.startswith(("OS_", "ANSIBLE_"))}
    return {**kept, "ANSIBLE_COLLECTIONS_PATH": str(REPO / "playbooks" / "collections"), "ANSIBLE_NOCOLOR": "1"}


def inventory_of(hosts):
    docker = {"ansible_connection": "community.docker.docker", "ansible_user": "root"}
    shared = {"ansible_python_interpreter": "/usr/bin/python3", "ansible_pipelining": True}
    entries = {h.name: {**docker, **h.variables} for h in hosts}
    return {"all": {"hosts": entries, "vars": shared}}


@contextlib.contextmanager
def started(name, hosts, *arguments, environment=(), program="ansible-playbook", **settings):
    """Keyword settings are neutron_ovs_* variables without their prefix. Kills the run if it has not ended."""
    variables = {f"neutron_ovs_{key}": value for key, value in {**QUICK, **settings}.items()}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "hosts.json").write_text(json.dumps(inventory_of(hosts)))
        with subprocess.Popen(
            [program, "-i", "hosts.json", f"fleetops.neutron_ovs.{name}", "-e", json.dumps(variables), *arguments],
            cwd=folder,
            env={**own_environment(), **dict(environment)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        ) as process:
            try:
                yield process, Path(folder, "neutron-ovs-report", f"{name}.json")
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)


def playbook(name, hosts, *arguments, fails=False, **options):
    with started(name, hosts, *arguments, **options) as (process, report):
        output = process.communicate(timeout=900)[0]
        assert bool(process.returncode) == fails, output[-6000:]
        assert report.exists(), output[-6000:]
        return Run(output, json.loads(report.read_text()))


def output_of(name, hosts, *arguments, fails=False, **options):
    """For a playbook that writes no report."""
    with started(name, hosts, *arguments, **options) as (process, _report):
        output = process.communicate(timeout=900)[0]
    assert bool(process.returncode) == fails, output[-6000:]
    return output
