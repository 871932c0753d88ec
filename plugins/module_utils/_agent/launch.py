"""What the agent is started with: its arguments, its environment and its folders."""

import os
import re
from typing import Dict, List, NamedTuple, Optional, Sequence

from .._system import systemd
from .._system.runner import Runner
from .locate import Agent
from .process import PROGRAM, environment, variables
from .staging import Staging, container_environment

# Assumed for a stopped agent that a wrapper script starts.
USUAL_ARGUMENTS = (
    "--config-file=/etc/neutron/neutron.conf",
    "--config-file=/etc/neutron/plugins/ml2/openvswitch_agent.ini",
)
_UNIT_PROPERTIES = ("ExecStart", "Environment", "EnvironmentFiles", "User", "WorkingDirectory")


class Launch(NamedTuple):
    argv: Sequence[str]
    environment: Dict[str, str]
    home: str
    directory: str

    def absolute(self, path: str) -> str:
        return os.path.join(self.directory, self.home + path[1:] if path.startswith("~/") else path)


def _unit_environment(agent: Agent, unit: Dict[str, str]) -> Dict[str, str]:
    found = variables(word.strip('"') for word in re.findall(r'"(?:[^"\\]|\\.)*"|\S+', unit.get("Environment", "")))
    for path in re.findall(r"(/.*?) \(ignore_errors=\w+\)", unit.get("EnvironmentFiles", "")):
        assigned = variables(agent.place.text(path).splitlines())
        found.update((name.strip(), value.strip().strip("\"'")) for name, value in assigned.items())
    return found


def _unit_command(unit: Dict[str, str], known: Dict[str, str]) -> List[str]:
    line = " ".join(re.findall(r"argv\[\]=(.*?) ; ", unit.get("ExecStart", "")))
    return re.sub(r"\$\{?(\w+)\}?", lambda variable: known.get(variable.group(1), ""), line).split()


def _starts_agent(argv: Sequence[str]) -> bool:
    """A wrapper, such as Debian's init script of the same name, adds arguments that only the process shows."""
    is_program = (os.path.basename(word) == PROGRAM and "/bin/" in word for word in argv[:2])
    return list(argv[:1]) == [PROGRAM] or any(is_program) or any(word.startswith("--config-") for word in argv)


def _home(agent: Agent, unit: Dict[str, str]) -> str:
    user = str(agent.process.user[0]) if agent.process else unit.get("User") or "root"
    entries = (line.split(":") for line in agent.place.text("/etc/passwd").splitlines())
    return next((entry[5] for entry in entries if len(entry) == 7 and user in (entry[0], entry[2])), "")


def launch_of(agent: Agent, next_start: Optional[Staging]) -> Launch:
    """Of the running process, or of the next start: the unit or the container's command may have changed since."""
    place, process = agent.place, agent.process
    has_own_unit = agent.service and not place.container
    unit = systemd.properties(Runner(place.timeout), agent.service, *_UNIT_PROPERTIES) if has_own_unit else {}
    running = environment(place, process) if process else {}
    configured = {**variables(container_environment(place)), **_unit_environment(agent, unit)}
    known = {**running, **configured} if next_start else {**configured, **running}
    commands = [_unit_command(unit, known), next_start.command if next_start else ()]
    planned = next(filter(_starts_agent, commands), None)
    if process:
        argv, directory = (planned if next_start else None) or process.argv, f"/proc/{process.pid}/cwd"
    else:
        argv, directory = planned or USUAL_ARGUMENTS, unit.get("WorkingDirectory") or "/"
    return Launch(argv, known, known.get("HOME") or _home(agent, unit), directory)
