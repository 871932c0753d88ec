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
options:
  version:
    description: As C(dpkg-query) or C(pip) shows it, or C(VERSION-RELEASE) for an rpm.
    type: str
    required: true
  state:
    description: V(absent) goes back to what O(version) replaced, if this module installed it and it is still there.
    type: str
    choices: [present, absent]
    default: present
  files:
    description: The packages of O(version), on the host. By default they come from the host's repositories.
    type: list
    elements: path
    default: []
  previous_files:
    description: The debs or rpms of the present version, on the host, if the repositories no longer have them.
    type: list
    elements: path
    default: []
  install_timeout:
    description: Seconds that one download or installation may take.
    type: int
    default: 900
extends_documentation_fragment:
  - fleetops.neutron_ovs._options
  - fleetops.neutron_ovs._options.agent
  - fleetops.neutron_ovs._options.changes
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

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._agent.deployment import Deployment
from ..module_utils._agent.locate import require_agent
from ..module_utils._front import entry
from ..module_utils._host.files import locked

OPTIONS = {
    **entry.AGENT_OPTIONS,
    "version": {"type": "str", "required": True},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "files": {"type": "list", "elements": "path", "default": []},
    "previous_files": {"type": "list", "elements": "path", "default": []},
    "install_timeout": {"type": "int", "default": 900},
}


def deploy(module: AnsibleModule) -> entry.Result:
    options = module.params
    with contextlib.ExitStack() as stack:
        if not module.check_mode:
            stack.enter_context(locked(options["state_dir"], options["timeout"]))
        deployment = Deployment(require_agent(options), options)
        answer = {
            "changed": deployment.changes,
            "deployed": not deployment.changes,
            "previous_version": deployment.installed,
            "restart_needed": deployment.changes or deployment.awaits_restart(),
        }
        if deployment.changes and module._diff:
            answer["diff"] = {"before": deployment.installed + "\n", "after": deployment.target + "\n"}
        if deployment.changes and not module.check_mode:
            deployment.apply()
        return answer


def main() -> None:
    entry.run(AnsibleModule(OPTIONS, supports_check_mode=True), deploy)


if __name__ == "__main__":
    main()
