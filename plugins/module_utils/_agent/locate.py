"""Works out where the agent is, which code it runs, and what restarts it."""

import os
import re
import shutil
from typing import List, NamedTuple, Optional, Tuple

from .._base.errors import Failure
from .._settings.groups import AgentSettings
from .._system import systemd
from .._system.containers import Container, all_containers
from .._system.runner import CommandFailed, Runner
from .fixes import AGENT_FILE, FIREWALL_FILE, OVS_LIB_FILE, Source
from .places import ContainerPlace, Place
from .process import PROGRAM, Process, find_processes, python_variables

AGENT_CONTAINERS = ("neutron_openvswitch_agent", "neutron_ovs_agent")
AGENT_UNITS = (f"{PROGRAM}.service", "devstack@q-agt.service")
FIRST_LOGIN_UID = 1000

# Runs on the agent's interpreter, which may be Python 2, and imports nothing of Neutron.
_FIND_PACKAGE = """
import os, sys
if sys.version_info[0] == 2:
    import imp
    package = imp.find_module("neutron")[1]
else:
    import importlib.util
    package = list(importlib.util.find_spec("neutron").submodule_search_locations)[0]
print(os.path.dirname(os.path.abspath(package)))
"""


class Agent(NamedTuple):
    place: Place
    process: Optional[Process]
    service: str
    python: str
    site_packages: str

    @property
    def source_file(self) -> str:
        return os.path.join(self.site_packages, AGENT_FILE)

    @property
    def layout(self) -> str:
        if self.place.container or self.place.root:
            return "container"
        if self.site_packages.startswith("/usr/lib"):
            return "package"
        return "venv" if self.site_packages.endswith("-packages") else "source"

    @property
    def version(self) -> Optional[str]:
        names = " ".join(self.place.glob(self.site_packages, "neutron-[0-9]*-info"))
        found = re.search(r"/neutron-([^/-]+?)(?:-py[0-9.]+)?\.(?:dist|egg)-info", names)
        return found.group(1) if found else None

    def source(self) -> Source:
        if not self.site_packages:
            raise Failure("The agent's source cannot be found without its process. Start it, or set site_packages.")
        try:
            # Latin-1 maps bytes one to one, so an edit keeps every other byte.
            files = (os.path.join(self.site_packages, name) for name in (AGENT_FILE, OVS_LIB_FILE))
            agent, ovs_lib = (self.place.read(path).decode("latin-1") for path in files)
            return Source(agent, ovs_lib, self.place.text(os.path.join(self.site_packages, FIREWALL_FILE)))
        except (OSError, CommandFailed) as error:
            raise Failure(
                f"The agent's source cannot be read in {self.site_packages} ({error}). "
                "Set site_packages to the folder that holds the neutron package."
            ) from error


def _only(processes: List[Process]) -> Optional[Process]:
    if len(processes) > 1:
        pids = ", ".join(str(process.pid) for process in processes)
        raise Failure(f"Several agents run here (pids {pids}). Stop the stray one, or set service or container.")
    return processes[0] if processes else None


def _shares_our_files(process: Process) -> bool:
    try:
        return os.path.samefile(f"/proc/{process.pid}/root", "/")
    except OSError:
        return True


def _in_container(timeout: float, container: Container) -> Tuple[Place, Optional[Process]]:
    place = ContainerPlace(timeout, container)
    processes = find_processes(place) if container.running else []
    # A container that shares the host's pids sees the host's processes too.
    ours = [process for process in processes if process.cgroups == place.text("/proc/self/cgroup")]
    return place, _only(ours or processes)


def _find(settings: AgentSettings) -> Tuple[Place, Optional[Process]]:
    timeout, name = settings.timeout, settings.container
    host = Place(timeout)
    processes = [] if name else find_processes(host)
    # Any login can give a process this name, and must not steer what root edits.
    native = [p for p in processes if _shares_our_files(p) and (p.system_unit or p.user[0] < FIRST_LOGIN_UID)]
    if native:
        named = [p for p in native if settings.service and p.system_unit.startswith(settings.service)]
        return host, _only(named or native)
    contained = [process for process in processes if not _shares_our_files(process)]
    containers = list(all_containers(Runner(timeout)))
    candidates = [c for c in containers if any(c.id in process.cgroups for process in contained)]
    candidates += [c for c in containers if c.name in ([name] if name else AGENT_CONTAINERS)]
    if candidates:
        return _in_container(timeout, candidates[0])
    if name:
        raise Failure(f"Neither docker nor podman has a container {name}. Check the option container.")
    return (Place(timeout, f"/proc/{contained[0].pid}/root"), contained[0]) if contained else (host, None)


def _service(place: Place, process: Optional[Process]) -> str:
    runner = Runner(place.timeout)
    if place.container:
        name = place.container.name
        return systemd.first_loaded(runner, (f"kolla-{name}-container.service", f"tripleo_{name}.service"))
    if process is None:
        return systemd.first_loaded(runner, AGENT_UNITS)
    unit = "" if place.root else process.system_unit
    if not unit or unit in AGENT_UNITS:
        return unit
    # An agent that was started by hand is in the unit of sshd or cron.
    return unit if systemd.properties(runner, unit, "MainPID").get("MainPID") == str(process.pid) else ""


def _python_beside(site_packages: str) -> str:
    found = re.match(r"(.*)/lib(?:64)?/(python[0-9.]*)/[a-z]+-packages", site_packages)
    if not found:
        return ""
    return f"/usr/bin/{found.group(2)}" if found.group(1) in ("/usr", "/usr/local") else f"{found.group(1)}/bin/python"


def _python(place: Place, process: Optional[Process], service: str) -> str:
    if process:
        return process.argv[0]
    if place.container or not service:
        return ""
    start = systemd.properties(Runner(place.timeout), service, "ExecStart").get("ExecStart", "")
    for script in [*re.findall(rf"/\S+/{PROGRAM}", start), shutil.which(PROGRAM) or ""]:
        shebang = re.match(r"#! ?(\S*python\S*)", place.text(script))
        if shebang:
            return shebang.group(1)
    return ""


def _site_packages(place: Place, process: Optional[Process], python: str) -> str:
    if not python:
        return ""
    if not place.can_run:
        found = place.glob(os.path.dirname(os.path.dirname(python)), "lib*/python*/*-packages/neutron")
        return os.path.dirname(found[0]) if found else ""
    runner = place.runner(process.user, python_variables(place, process)) if process else place.runner()
    try:
        return runner.run([python, "-B", "-c", _FIND_PACKAGE]).strip()
    except CommandFailed as error:
        raise Failure(f"The agent's interpreter cannot find Neutron: {error}. Set site_packages.") from error


def find_process(settings: AgentSettings) -> Optional[Process]:
    return _find(settings)[1]


def locate_process(settings: AgentSettings) -> Optional[Agent]:
    """Without its source, which takes longer to find. None unless an agent runs here, or is meant to."""
    place, process = _find(settings)
    if process or place.container:
        return Agent(place, process, "", "", "")
    service = settings.service or _service(place, None)
    unit = systemd.properties(Runner(place.timeout), service, "ActiveState", "UnitFileState") if service else {}
    is_unused = unit.get("ActiveState") == "inactive" and unit.get("UnitFileState") in ("disabled", "masked")
    return Agent(place, None, service, "", "") if service and not is_unused else None


def locate(settings: AgentSettings) -> Optional[Agent]:
    """None on a host that has no agent."""
    place, process = _find(settings)
    service = settings.service or _service(place, process)
    site_packages = settings.site_packages
    if not (process or service or place.container or site_packages):
        return None
    python = _python_beside(site_packages) if site_packages and not process else _python(place, process, service)
    return Agent(place, process, service, python, site_packages or _site_packages(place, process, python))


def as_its_unit_starts_it(service: str, site_packages: str, timeout: float) -> Agent:
    """Whatever runs now: an upgrade may have pointed the unit at another venv."""
    place = Place(timeout)
    python = _python_beside(site_packages) if site_packages else _python(place, None, service)
    return Agent(place, None, service, python, site_packages or _site_packages(place, None, python))


def require_agent(settings: AgentSettings) -> Agent:
    agent = locate(settings)
    if agent is None:
        raise Failure("This host has no Neutron OVS agent. If it has a stopped one, set site_packages.")
    return agent
