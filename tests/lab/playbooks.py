"""Runs the collection's playbooks as an operator does."""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

QUICK = {"settle_seconds": 0, "batch_pause": 0}


class Run(NamedTuple):
    output: str
    report: dict

    def host(self, host):
        return next(entry for entry in self.report["hosts"] if entry["name"] == getattr(host, "name", host))

    @property
    def changed(self):
        """The hosts on which some task reported a change."""
        return set(re.findall(r"(?m)^(\S+) +: ok=\d+ +changed=[1-9]", self.output))


def inventory_of(hosts):
    docker = {"ansible_connection": "community.docker.docker", "ansible_user": "root"}
    shared = {"ansible_python_interpreter": "/usr/bin/python3", "ansible_pipelining": True}
    entries = {h.name: {**docker, **h.variables} for h in hosts}
    return {"all": {"hosts": entries, "vars": shared}}


def playbook(name, hosts, *arguments, fails=False, environment=(), program="ansible-playbook", **settings):
    """Keyword settings are neutron_ovs_* variables without their prefix."""
    variables = {f"neutron_ovs_{key}": value for key, value in {**QUICK, **settings}.items()}
    # A developer's own OS_* variables must not send a test to a real cloud.
    clean = {key: value for key, value in os.environ.items() if not key.startswith(("OS_", "ANSIBLE_CONFIG"))}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "hosts.json").write_text(json.dumps(inventory_of(hosts)))
        done = subprocess.run(
            [program, "-i", "hosts.json", f"fleetops.neutron_ovs.{name}", "-e", json.dumps(variables), *arguments],
            cwd=folder,
            env={**clean, "ANSIBLE_FORCE_COLOR": "0", "ANSIBLE_NOCOLOR": "1", **dict(environment)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        assert bool(done.returncode) == fails, done.stdout[-6000:]
        report = Path(folder, "neutron-ovs-report", f"{name}.json")
        assert report.exists(), done.stdout[-6000:]
        return Run(done.stdout, json.loads(report.read_text()))
