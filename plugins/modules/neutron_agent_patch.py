#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: neutron_agent_patch
short_description: Internal. Put fixes into the agent's source, or take them out, with no restart
description: Not for your own playbooks. It can change or go in any release.
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment: fleetops.neutron_ovs._options.neutron_agent_patch
"""

EXAMPLES = "# fmt: text\nUse the role agent_patch, which also restarts and checks the agent."


from ..module_utils._agent.patch import checked_patch
from ..module_utils._base.json_form import Json
from ..module_utils._module import entry
from ..module_utils._settings.groups import AgentPatchSettings
from ..module_utils._settings.task import Task
from ..module_utils._system.files import locked


def edit(task: Task[AgentPatchSettings]) -> Json:
    settings = task.settings
    with locked(settings.state_dir, settings.timeout, task.rehearse):
        patch = checked_patch(settings)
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
