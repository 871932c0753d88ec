"""Cures as an engineer, who may have no Ansible, can paste them."""

import argparse
import json
import os
import re
import shlex
import shutil
import socket
import sys
from typing import Dict, List, Mapping, Type

from .._findings import cures
from .._settings.groups import CleanupSettings, ResyncSettings, ToolSettings, UndoSettings
from .._settings.setting import Settings
from . import configuration, flags

_PREFIX = "neutron_ovs_"
_HOST_NAME = re.compile(r"[A-Za-z][A-Za-z0-9._-]*")
_LOOPBACK = re.compile(r"localhost|loopback", re.IGNORECASE)


def _program() -> List[str]:
    path, found = sys.argv[0], shutil.which("neutron-ovs")
    if found and os.path.realpath(found) == os.path.realpath(path):
        return ["neutron-ovs"]
    return [path] if os.sep in path and os.access(path, os.X_OK) else [sys.executable, path]


def _other_host(hostname: str) -> str:
    """A recording's own word for its host is used only if it cannot mean this machine.

    Else it is a variable, without which the shell runs nothing.
    """
    is_usable = _HOST_NAME.fullmatch(hostname) and not _LOOPBACK.search(hostname)
    if is_usable and hostname.lower().partition(".")[0] != socket.gethostname().lower().partition(".")[0]:
        return hostname
    return f'"${{NEUTRON_OVS_TARGET:?set it to the {hostname if is_usable else "host"} that the file is from}}"'


def _as_flag(name: str, value: object) -> str:
    text = flags.as_text(value)
    return f"{flags.spelt(name)}{'=' if text.startswith('-') else ' '}{shlex.quote(text)}"


def _as_variable(name: str, value: object) -> str:
    return f"-e {shlex.quote(json.dumps({_PREFIX + name: value}))}"


class Advice:
    def __init__(self, arguments: argparse.Namespace, hostname: str = "") -> None:
        """`hostname` is that of the host which was judged."""
        self._arguments = arguments
        self._is_live = not getattr(arguments, "path", None)
        self._host = shlex.quote(socket.gethostname()) if self._is_live else _other_host(hostname)

    def cleanup(self, **own: object) -> str:
        return self._job(["cleanup"], {**own, **self._repeated(CleanupSettings, own)})

    def restore(self, run_id: str = "") -> str:
        """What narrowed a clean-up may be a name that its journal lacks, so its undo is of the whole run."""
        repeated = self._repeated(UndoSettings, {} if self._arguments.job == "restore" else {"only": None})
        return self._job(["restore", run_id] if run_id else ["restore"], repeated)

    def cure(self, cure: cures.Cure, _host: str = "") -> str:
        if cure.action in cures.PLAYBOOKS:
            group = CleanupSettings if cure.action == cures.CLEANUP else ResyncSettings
            repeated = self._repeated(group, cure.settings)
            if cure.settings.keys() <= group.declared().keys():
                return self._job([cures.PLAYBOOKS[cure.action]], {**cure.settings, **repeated})
            # Only the playbook can ask Neutron.
            return " ".join([cure.for_ansible(self._host), *(_as_variable(*each) for each in repeated.items())])
        if cure.action == cures.CLOUD:  # It names its port or VM to the cloud, from any machine.
            return cure.text
        config = self._arguments.config
        configured = configuration.read(config) if self._is_live or config else {}
        run_dir = flags.given(self._arguments, ToolSettings, configured).get("ovs_run_dir")
        if run_dir and cure.action == cures.OVS and not cure.prefix:
            cure = cure._replace(prefix=["env", f"OVS_RUNDIR={run_dir}"])
        return self._on_the_host(cure.text)

    def _repeated(self, group: Type[Settings], replaced: Mapping[str, object]) -> Dict[str, object]:
        """This run's settings that the next job takes. Flags of a list add up, so a replaced one is left out."""
        travels = self._arguments.config and not self._is_live  # The other host does not have that file.
        given = flags.given(self._arguments, group, configuration.read(self._arguments.config) if travels else {})
        declared = group.declared()
        return {name: value for name, value in given.items() if declared[name].repeats and name not in replaced}

    def _job(self, words: List[str], options: Mapping[str, object]) -> str:
        config = ["--config", self._arguments.config] if self._arguments.config and self._is_live else []
        start = [*(_program() if self._is_live else ["neutron-ovs"]), *words]
        given = (_as_flag(name, value) for name, value in options.items())
        return self._on_the_host(" ".join([*map(shlex.quote, start), *given, *map(shlex.quote, config)]))

    def _on_the_host(self, command: str) -> str:
        return command if self._is_live else f"ssh -t {self._host} {shlex.quote(f'sudo {command}')}"
