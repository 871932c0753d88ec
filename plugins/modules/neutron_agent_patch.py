#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: neutron_agent_patch
short_description: Put fixes into the source of Neutron's Open vSwitch agent, or take them out
version_added: 1.0.0
description:
  - Inserts a few marked lines into C(ovs_neutron_agent.py). Source that is not recognised is refused, untouched.
  - Keeps the original in O(state_dir), compiles the result with the agent's own interpreter, and replaces the file
    atomically with its owner, mode and SELinux label.
  - Taking a fix out deletes those lines, so a newer release is never overwritten by a backup.
  - The form of V(vacated_number) that release 1.1.0 put in is replaced, or taken out with O(state=absent).
  - Restarts nothing. The role C(agent_patch) does that.
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment:
  - fleetops.neutron_ovs._options.neutron_agent_patch
  - fleetops.neutron_ovs._modes.changes
"""

EXAMPLES = r"""
- name: Put in the fixes that this agent needs
  fleetops.neutron_ovs.neutron_agent_patch:
  become: true
  register: edit

- name: Restart it only if it runs other code
  fleetops.neutron_ovs.neutron_agent_restart:
  become: true
  when: edit.restart_needed
"""

RETURN = r"""
deployed: {description: The file was already as O(state) asks., returned: success, type: bool}
restart_needed:
  description: The running agent differs from O(state). True also after an earlier run that was cut short.
  returned: success
  type: bool
pending_fixes:
  description: The fixes that a restart would bring in or take out.
  returned: success
  type: list
  elements: str
source_file: {description: The agent's file., returned: success, type: str}
backup_file: {description: A copy of the file before this edit., returned: when the file was replaced, type: str}
"""

import contextlib

from ..module_utils._agent.locate import require_agent
from ..module_utils._agent.patch import Patch
from ..module_utils._module import entry
from ..module_utils._settings.groups import AgentPatchSettings
from ..module_utils._settings.task import Result, Task
from ..module_utils._system.files import locked


def edit(task: Task[AgentPatchSettings]) -> Result:
    settings = task.settings
    with contextlib.ExitStack() as stack:
        if not task.rehearse:
            stack.enter_context(locked(settings.state_dir, settings.timeout))
        patch = Patch(require_agent(settings), settings.state_dir, settings.state == "present", settings.fixes)
        if patch.changes and settings.state == "present":
            patch.check()
        return {
            "changed": patch.changes,
            "deployed": not patch.changes,
            "restart_needed": bool(patch.pending),
            "pending_fixes": patch.pending,
            "source_file": patch.agent.source_file,
            **({"diff": patch.diff()} if task.with_diff and patch.changes else {}),
            **({} if task.rehearse else patch.apply()),
        }


def main() -> None:
    entry.run(AgentPatchSettings, edit)


if __name__ == "__main__":
    main()
