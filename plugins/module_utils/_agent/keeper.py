"""Puts the fixes back before each start of the agent, in case an upgrade has taken them.

A unit of its own does that. The agent's unit only wants it, so the agent starts whatever becomes of it.
"""

import inspect
import io
import json
import os
import sys
import zipfile
from typing import Dict, List, Optional

from .._core.errors import Failure
from .._host.agent_record import AgentRecord
from .._host.files import write_atomically
from .._host.runner import Runner
from .fixes import FIXES
from .locate import Agent, as_its_unit_starts_it
from .patch import Patch
from .systemd import UNITS, keepers_drop_in

UNIT = "neutron-ovs-keep-fixed.service"
SECONDS = 30
_FOLDERS = ("_core", "_host", "_agent")
_MAIN = "import sys\nfrom kept._agent.keeper import put_back\nprint(put_back(*sys.argv[1:]))\n"


def put_back(state_dir: str, service: str, site_packages: str = "") -> str:
    """Only what a rollout left in, so a fix that was taken out or rolled back stays out."""
    try:
        agent = as_its_unit_starts_it(service, site_packages, SECONDS)
        source, applied = agent.source(), AgentRecord(state_dir).read([]).get("applied", ())
        lost = [
            n for n, fix in FIXES.items() if n in applied and fix.is_needed(source) and not fix.is_present(source.agent)
        ]
        fitting = [name for name in lost if FIXES[name].fits(source.agent)]
        if fitting:
            patch = Patch(agent, state_dir, True, fitting)
            patch.check()
            patch.apply()
    except (Failure, OSError) as error:
        return f"The agent starts as it is: {error}"
    unknown = [f"{name} does not fit this source, and was left out" for name in lost if name not in fitting]
    return "; ".join([f"{name} was put back" for name in fitting] + unknown) or "No fix was lost."


def _program() -> bytes:
    """This very code, which Ansible deletes from the host after each task. The same code gives the same bytes."""
    package = __name__.rsplit(".", 2)[0] + "."
    sources = {
        "__main__.py": _MAIN,
        **{f"kept/{folder}__init__.py": "" for folder in ("", *(f + "/" for f in _FOLDERS))},
    }
    for name, module in list(sys.modules.items()):
        path = name[len(package) :].split(".")
        if name.startswith(package) and len(path) == 2 and path[0] in _FOLDERS:
            sources[f"kept/{path[0]}/{path[1]}.py"] = inspect.getsource(module)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in sorted(sources.items()):
            archive.writestr(zipfile.ZipInfo(name), text)
    return packed.getvalue()


def _word(text: str) -> str:
    """As systemd reads a word of a command line."""
    return json.dumps(text.replace("%", "%%").replace("$", "$$"), ensure_ascii=False)


class Keeper:
    """Plans on construction; `apply` carries the plan out."""

    def __init__(self, agent: Agent, state_dir: str, site_packages: str, present: bool) -> None:
        self._present = present
        self._files: Dict[str, bytes] = {}
        program = os.path.join(os.path.abspath(state_dir), "agent", "keep-fixed.pyz")
        if agent.service and not agent.place.container:
            arguments = (program, os.path.abspath(state_dir), agent.service, *filter(None, [site_packages]))
            self._files = {
                program: _program() if present else b"",
                os.path.join(UNITS, UNIT): (
                    "[Unit]\nDescription=Put the fixes of fleetops.neutron_ovs back into the Open vSwitch agent\n"
                    f"[Service]\nType=oneshot\nTimeoutStartSec={SECONDS}\n"
                    f"ExecStart={os.path.realpath(sys.executable)} -I {' '.join(map(_word, arguments))}\n"
                ).encode(),
                keepers_drop_in(agent.service): f"[Unit]\nWants={UNIT}\nAfter={UNIT}\n".encode(),
            }

    @property
    def is_possible(self) -> bool:
        return bool(self._files)

    @property
    def changes(self) -> List[str]:
        return [path for path, content in self._files.items() if _read(path) != (content if self._present else None)]

    def apply(self, timeout: float) -> None:
        changes = self.changes
        for path in changes if self._present else reversed(changes):
            if self._present:
                if path.startswith(UNITS):
                    os.makedirs(os.path.dirname(path), exist_ok=True)
                write_atomically(path, self._files[path], lambda descriptor: os.fchmod(descriptor, 0o644))
            else:
                os.unlink(path)
        if changes:
            Runner(timeout).run(["systemctl", "daemon-reload"])


def _read(path: str) -> Optional[bytes]:
    try:
        with open(path, "rb") as content:
            return content.read()
    except FileNotFoundError:
        return None
