"""Puts the fixes back before each start of the agent, in case an upgrade has taken them.

A unit of its own does that. The agent's unit only wants it, so the agent starts whatever becomes of it.
"""

import os
import sys
from typing import Dict, List

from .._base.errors import Failure
from .._state.agent_record import AgentRecord
from .._system import programs
from .._system.files import content_of, write_atomically, write_with_mode
from .._system.runner import Runner
from .._system.systemd import UNITS, keepers_drop_in, word
from .fixes import FIXES, relabelled
from .locate import Agent, as_its_unit_starts_it
from .patch import Patch

UNIT = "neutron-ovs-keep-fixed.service"
SECONDS = 30
_MAIN = f"import sys\nfrom {programs.PACKAGE}._agent.keeper import put_back\nprint(put_back(*sys.argv[1:]))\n"


def put_back(state_dir: str, service: str, site_packages: str = "") -> str:
    """Only what a rollout left in, so a fix that was taken out or rolled back stays out."""
    try:
        agent = as_its_unit_starts_it(service, site_packages, SECONDS)
        source, applied = agent.source(), relabelled(AgentRecord(state_dir, []).read().applied)
        kept = [fix for fix in FIXES.values() if fix.label in applied]
        lost = [fix.name for fix in kept if fix.is_needed(source) and not fix.is_present(source.agent)]
        fitting = [name for name in lost if FIXES[name].fits(source.agent)]
        if fitting:
            patch = Patch(agent, state_dir, True, fitting)
            patch.check()
            patch.apply()
    except (Failure, OSError) as error:
        return f"The agent starts as it is: {error}"
    unknown = [f"{name} does not fit this source, and was left out" for name in lost if name not in fitting]
    return "; ".join([f"{name} was put back" for name in fitting] + unknown) or "No fix was lost."


class Keeper:
    """Plans on construction; `apply` carries the plan out."""

    def __init__(self, agent: Agent, state_dir: str, site_packages: str, present: bool) -> None:
        self._present = present
        self._files: Dict[str, bytes] = {}
        program = os.path.join(os.path.abspath(state_dir), "agent", "keep-fixed.pyz")
        if agent.service and not agent.place.container:
            arguments = (program, os.path.abspath(state_dir), agent.service, *filter(None, [site_packages]))
            self._files = {
                program: programs.packed(_MAIN) if present else b"",
                os.path.join(UNITS, UNIT): (
                    "[Unit]\nDescription=Put the fixes of fleetops.neutron_ovs back into the Open vSwitch agent\n"
                    f"[Service]\nType=oneshot\nTimeoutStartSec={SECONDS}\n"
                    f"ExecStart={os.path.realpath(sys.executable)} -I {' '.join(map(word, arguments))}\n"
                ).encode(),
                keepers_drop_in(agent.service): f"[Unit]\nWants={UNIT}\nAfter={UNIT}\n".encode(),
            }
        self.is_possible = bool(self._files)

    @property
    def changes(self) -> List[str]:
        wanted = self._files if self._present else dict.fromkeys(self._files)
        return [path for path, content in wanted.items() if content_of(path) != content]

    def apply(self, timeout: float) -> None:
        changes = self.changes
        for path in changes if self._present else reversed(changes):
            if self._present:
                content = self._files[path]
                write_with_mode(path, content, 0o644) if path.startswith(UNITS) else write_atomically(path, content)
            else:
                os.unlink(path)
        if changes:
            Runner(timeout).run(["systemctl", "daemon-reload"])
