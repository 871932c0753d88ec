#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: neutron_agent_package
short_description: Internal. Install your own build of the agent, or go back from it, with no restart
description: Not for your own playbooks. It can change or go in any release.
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment: fleetops.neutron_ovs._options.neutron_agent_package
"""

EXAMPLES = "# fmt: text\nUse the role agent_patch, which also restarts and checks the agent."


from ..module_utils._agent.deployment import Deployment
from ..module_utils._agent.locate import require_agent
from ..module_utils._base.json_form import Json
from ..module_utils._module import entry
from ..module_utils._settings.groups import AgentPackageSettings
from ..module_utils._settings.task import Task
from ..module_utils._system.files import locked


def deploy(task: Task[AgentPackageSettings]) -> Json:
    settings = task.settings
    with locked(settings.state_dir, settings.timeout, task.rehearse):
        deployment = Deployment(require_agent(settings), settings)
        answer = {
            "changed": deployment.changes,
            "deployed": not deployment.changes,
            "previous_version": deployment.installed,
            "restart_needed": deployment.changes or deployment.awaits_restart(),
        }
        if deployment.changes and task.with_diff:
            answer["diff"] = deployment.diff()
        if deployment.changes and not task.rehearse:
            deployment.apply()
        return answer


def main() -> None:
    entry.run(AgentPackageSettings, deploy)


if __name__ == "__main__":
    main()
