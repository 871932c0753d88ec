#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: neutron_agent_info
short_description: Find Neutron's Open vSwitch agent and say which fixes it needs and has
version_added: 1.0.0
description:
  - Finds the agent from its running process, in packages, a venv or a container.
  - Judges each fix from the agent's source, both on disk and as the running process has loaded it.
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment:
  - fleetops.neutron_ovs._options.neutron_agent_info
  - fleetops.neutron_ovs._modes.reads
"""

EXAMPLES = r"""
- name: Ask about the agent
  fleetops.neutron_ovs.neutron_agent_info:
  become: true
  register: agent
  failed_when: agent.state == 'lost'
"""

RETURN = r"""
found: {description: The host has an agent. It may be stopped., returned: success, type: bool}
running: {description: The agent has a process., returned: success, type: bool}
state:
  description:
    - The worst state in RV(fixes). V(no_agent) without an agent, and V(unknown) if its source cannot be found.
  returned: success
  type: str
fixes:
  description:
    - For each fix, the booleans C(needed), C(on_disk) and C(running), and its C(state).
    - The state is V(not_needed), V(missing), V(on_disk) (but not running), V(running), V(lost) (applied once,
      and gone with an upgrade or a recreated container) or V(unrecognised).
    - The boolean C(withdrawn_form) says that the file or the process has an earlier form of the fix that does harm.
      That form does not count as the fix.
  returned: success
  type: dict
notes:
  description: A sentence for each withdrawn form of a fix that the agent has. Each is a warning too.
  returned: with an agent
  type: list
  elements: str
  version_added: 1.2.0
layout: {description: "V(package), V(venv), V(container) or V(source).", returned: with an agent, type: str}
release: {description: The installed version of Neutron., returned: with an agent, type: str, sample: 14.0.0}
pid: {description: The process as its container or host numbers it., returned: with an agent, type: int}
python: {description: The agent's interpreter., returned: with an agent, type: str}
site_packages: {description: The folder that holds the agent's package., returned: with an agent, type: str}
service: {description: The systemd unit that restarts it., returned: with an agent, type: str}
container: {description: Its container., returned: with an agent, type: str}
neutron_host: {description: Neutron's name for this host., returned: with an agent, type: str}
firewall_driver: {description: The setting of that name., returned: with an agent, type: str}
source_changed: {description: The source has changed since the process started., returned: with an agent, type: bool}
remembers_leaks:
  description: Ports leaked or were cleaned up since the process started, and it has no fix that makes it forget them.
  returned: with an agent
  type: bool
keeps_fixes:
  description: A unit puts the fixes back after an upgrade.
  returned: with an agent
  type: bool
  version_added: 1.1.0
synced:
  description: The agent has finished its first sync. Null where the bridge cannot be read.
  returned: with an agent
  type: bool
observed_at: {description: The host's clock in seconds since 1970., returned: with an agent, type: float}
sync_error: {description: Why the bridge cannot be read., returned: when it cannot, type: str}
risks:
  description:
    - The C(code) and C(reason) of each danger in a restart.
    - The codes are V(unhealthy), V(rabbitmq), V(drop_flows_on_start), V(ovs_cleanup), V(staged_config),
      V(shared_vlan) and V(no_tunnels).
  returned: with an agent and O(preflight)
  type: list
  elements: dict
has_routers: {description: The bridge has a router's port., returned: with O(preflight) and a bridge, type: bool}
wiring:
  description: What each live port has now, for M(fleetops.neutron_ovs.neutron_agent_restart).
  returned: with O(preflight) and a bridge
  type: dict
"""

from ..module_utils._agent.status import describe
from ..module_utils._module import entry
from ..module_utils._settings.groups import AgentInfoSettings


def main() -> None:
    entry.run(AgentInfoSettings, lambda task: describe(task.settings, task.warnings))


if __name__ == "__main__":
    main()
