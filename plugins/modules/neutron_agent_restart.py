#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: neutron_agent_restart
short_description: Restart Neutron's Open vSwitch agent and wait until it has taken over
version_added: 1.0.0
description:
  - Restarts the agent's unit or container, and never Open vSwitch.
  - Waits until the agent has deleted its predecessor's flows from each of its bridges. Agents from Neutron 29 on do
    that only at a port event, so the module causes one that changes no port. It does not wait for tables that the
    agent never sweeps, or for an agent without ports.
  - Fails if the agent exits, or if a live port does not get back its VLAN, its flows or its firewall.
  - Makes no preflight. The role C(agent_patch) does, with M(fleetops.neutron_ovs.neutron_agent_info).
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment:
  - fleetops.neutron_ovs._options.neutron_agent_restart
attributes:
  check_mode: {description: Can run in check mode., support: full}
  diff_mode: {description: Shows what changes in diff mode., support: none}
"""

EXAMPLES = r"""
- name: Restart the agent of a busy network node
  fleetops.neutron_ovs.neutron_agent_restart:
    sync_timeout: 3600
  become: true
"""

RETURN = r"""
command: {description: What restarts the agent., returned: success, type: list, elements: str}
sync_seconds: {description: From the restart to the end of the first sync., returned: outside check mode, type: float}
ports_checked: {description: How many live ports were compared., returned: outside check mode, type: int}
"""

from ..module_utils._agent.locate import require_agent
from ..module_utils._agent.restart import Restart, require_switch, restart_command
from ..module_utils._base.json_form import Json
from ..module_utils._module import entry
from ..module_utils._settings.groups import AgentRestartSettings
from ..module_utils._settings.task import Task
from ..module_utils._system.files import locked


def restart(task: Task[AgentRestartSettings]) -> Json:
    settings = task.settings
    agent, switch = require_agent(settings), require_switch(settings)
    answer = {"changed": True, "command": restart_command(agent)}
    with locked(settings.state_dir, settings.timeout, task.rehearse):
        return answer if task.rehearse else {**answer, **Restart(agent, switch, settings).run()}


def main() -> None:
    entry.run(AgentRestartSettings, restart)


if __name__ == "__main__":
    main()
