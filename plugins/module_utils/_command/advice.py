"""Cures as an engineer on the host, who has no Ansible, can paste them."""

import argparse
import contextlib
import os
import shlex
import shutil
import socket
import sys
from typing import List, Optional

from .._agent.locate import AGENT_UNITS, locate
from .._core import cures, settings
from .._core.errors import Failure
from . import flags

# What the next command needs to meet the same switch and journal, and to keep off the same ports.
_FOR_ANY = ("state_dir", "ovs_run_dir", "ovs_command_prefix", "timeout")
_FOR_A_CLEANUP = (*_FOR_ANY, "bridge", "libvirt_uri", "libvirt_command_prefix", "spare", "accepted", "min_row_age")


def _program() -> List[str]:
    path, found = sys.argv[0], shutil.which("neutron-ovs")
    if found and os.path.realpath(found) == os.path.realpath(path):
        return ["neutron-ovs"]
    return [path] if os.sep in path and os.access(path, os.X_OK) else [sys.executable, path]


class Advice:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self._arguments = arguments
        self._is_live = not getattr(arguments, "path", None)
        self._restart: Optional[str] = None

    def command(self, job: str, *words: str) -> str:
        if not self._is_live:
            return " ".join(["neutron-ovs", job, *map(shlex.quote, words)])
        carried = ["--config", self._arguments.config] if self._arguments.config else []
        for name in _FOR_ANY if job == "restore" else _FOR_A_CLEANUP:
            carried += [
                word for value in getattr(self._arguments, name, None) or () for word in (flags.spelt(name), value)
            ]
        return " ".join(map(shlex.quote, [*_program(), job, *words, *carried]))

    def cure(self, cure: str, _host: str = "") -> str:
        if cure == cures.RESTART_AGENT:
            self._restart = self._restart or self._restart_of_agent()
            return self._restart
        # Only the playbook can ask Neutron.
        if not cure.startswith(cures.CLEANUP_PLAYBOOK) or "neutron_ovs_api=" in cure:
            is_ansibles = self._is_live and cure.startswith("ansible")
            return cure.replace("HOST", shlex.quote(socket.gethostname()), 1) if is_ansibles else cure
        words = shlex.split(cure[len(cures.CLEANUP_PLAYBOOK) :])
        options = (word[len("neutron_ovs_") :].partition("=") for word in words if word != "-e")
        return self.command(
            "cleanup", *(word for name, _equals, value in options for word in (flags.spelt(name), value))
        )

    def _restart_of_agent(self) -> str:
        agent = None
        with contextlib.suppress(Failure, OSError):
            agent = locate(settings.Agent()) if self._is_live else None
        container = agent and agent.place.container
        if agent and container and not agent.service:
            return f"{container.engine} restart {shlex.quote(container.name)}"
        return f"systemctl restart {shlex.quote((agent and agent.service) or AGENT_UNITS[0])}"
