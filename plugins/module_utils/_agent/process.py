"""Finds the running agent in /proc."""

import os
import re
import time
from typing import Dict, Iterable, List, NamedTuple, Optional, Tuple

from .places import Place

PROGRAM = "neutron-openvswitch-agent"
CLOCK_BOOTTIME = 7  # Python 3.6 has no name for it.

# From Victoria on, the agent renames itself and keeps its command line in brackets.
_RENAMED = re.compile(rf"{PROGRAM} \((.*?)\)?\s*$", re.DOTALL)
_PYTHON = re.compile(r"(platform-)?python[0-9.]*")


class Process(NamedTuple):
    pid: int
    parent: int
    user: Tuple[int, int]
    argv: List[str]
    start_tick: int
    cgroups: str

    @property
    def age(self) -> float:
        return time.clock_gettime(CLOCK_BOOTTIME) - self.start_tick / os.sysconf("SC_CLK_TCK")

    @property
    def started_at(self) -> float:
        return time.time() - self.age

    @property
    def identity(self) -> str:
        with open("/proc/sys/kernel/random/boot_id") as boot:
            return f"{boot.read().strip()}/{self.start_tick}"

    @property
    def system_unit(self) -> str:
        """In whichever slice it runs. A login can make units of any name too, but only under user.slice."""
        found = re.search(r"(?m)^\d+:(?:name=systemd)?:(.*)/([^/\n]+\.service)$", self.cgroups)
        return found.group(2) if found and "user.slice" not in found.group(1).split("/") else ""


def _agent_argv(command_line: str) -> Optional[List[str]]:
    renamed = _RENAMED.match(command_line.replace("\0", " "))
    argv = [renamed.group(1)] if renamed else command_line.rstrip("\0").split("\0")
    if len(argv) == 1:  # Setting a process's title joins its words.
        argv = argv[0].split()
    operands = [word for word in argv[1:] if not word.startswith("-")]
    if operands and _PYTHON.fullmatch(os.path.basename(argv[0])) and os.path.basename(operands[0]) == PROGRAM:
        return argv
    return None


def read_process(place: Place, pid: int) -> Optional[Process]:
    argv = _agent_argv(place.text(f"/proc/{pid}/cmdline"))
    if argv is None:
        return None
    fields = place.text(f"/proc/{pid}/stat").rpartition(")")[2].split()
    ids = re.findall(r"(?m)^[UG]id:\s+(\d+)", place.text(f"/proc/{pid}/status"))
    if len(fields) < 20 or len(ids) != 2:
        return None
    user = (int(ids[0]), int(ids[1]))
    return Process(pid, int(fields[1]), user, argv, int(fields[19]), place.text(f"/proc/{pid}/cgroup"))


def find_processes(place: Place) -> List[Process]:
    """Every agent, without the helpers that it has forked."""
    found = [process for process in (read_process(place, pid) for pid in place.pids_naming(PROGRAM)) if process]
    pids = {process.pid for process in found}
    return [process for process in found if process.parent not in pids]


def variables(assignments: Iterable[str]) -> Dict[str, str]:
    return {name: value for name, equals, value in (each.partition("=") for each in assignments) if equals}


def environment(place: Place, process: Process) -> Dict[str, str]:
    """An agent that renames itself overwrites this."""
    return variables(place.text(f"/proc/{process.pid}/environ").split("\0"))


def python_variables(place: Place, process: Process) -> Dict[str, str]:
    """What in the agent's environment decides where it imports from."""
    found = environment(place, process)
    return {"PYTHONPATH": "", **{name: found[name] for name in ("PYTHONPATH", "PYTHONHOME") if name in found}}
