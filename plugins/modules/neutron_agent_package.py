#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: neutron_agent_package
short_description: Install your own build of Neutron's Open vSwitch agent, or go back from it
version_added: 1.0.0
description:
  - Installs one version of the deb, rpm or wheel that the agent came from. Dependencies are left as they are.
  - Installs nothing until the present version has been secured in O(state_dir) for a rollback.
  - Keeps the package's scripts from restarting services. The role C(agent_patch) restarts the agent.
  - Refuses an agent in a container, whose build belongs in its image.
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment:
  - fleetops.neutron_ovs._options.neutron_agent_package
  - fleetops.neutron_ovs._modes.changes
"""

EXAMPLES = r"""
- name: Install our own build from our repository
  fleetops.neutron_ovs.neutron_agent_package:
    version: "2:16.4.2-0ubuntu6+fix1"
  become: true
"""

RETURN = r"""
deployed: {description: The packages were already as O(state) asks., returned: success, type: bool}
previous_version: {description: What was installed before this task., returned: success, type: str}
restart_needed:
  description: The running agent is not the installed one. True also after an earlier run that was cut short.
  returned: success
  type: bool
"""

import contextlib

from ..module_utils._agent.deployment import Deployment
from ..module_utils._agent.locate import require_agent
from ..module_utils._module import entry
from ..module_utils._settings.groups import AgentPackageSettings
from ..module_utils._settings.task import Result, Task
from ..module_utils._system.files import locked


def deploy(task: Task[AgentPackageSettings]) -> Result:
    settings = task.settings
    with contextlib.ExitStack() as stack:
        if not task.rehearse:
            stack.enter_context(locked(settings.state_dir, settings.timeout))
        deployment = Deployment(require_agent(settings), settings)
        answer = {
            "changed": deployment.changes,
            "deployed": not deployment.changes,
            "previous_version": deployment.installed,
            "restart_needed": deployment.changes or deployment.awaits_restart(),
        }
        if deployment.changes and task.with_diff:
            answer["diff"] = {"before": deployment.installed + "\n", "after": deployment.target + "\n"}
        if deployment.changes and not task.rehearse:
            deployment.apply()
        return answer


def main() -> None:
    entry.run(AgentPackageSettings, deploy)


if __name__ == "__main__":
    main()
