#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: neutron_agent_export
short_description: Export the agent's fixes for your own pipeline
version_added: 1.1.0
description:
  - Reads the source that this host's agent has, and writes to O(export_dir) on the controller. The host is not changed.
  - Each fix is a C(.diff) that C(git apply) takes in the folder that holds the C(neutron) package.
  - For an agent in a container, also writes a context that builds a fixed image from its own, and each deployment
    tool's setting for that image.
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment:
  - fleetops.neutron_ovs._options.neutron_agent_export
attributes:
  check_mode: {description: Can run in check mode., support: full}
  diff_mode: {description: Shows what changes in diff mode., support: none}
"""

EXAMPLES = r"""
- name: Export the fixes
  fleetops.neutron_ovs.neutron_agent_export:
    export_dir: /srv/neutron-fixes
  become: true
"""

RETURN = r"""
found: {description: The host has an agent., returned: success, type: bool}
fixes: {description: The fixes that its source needs., returned: success, type: list, elements: str}
files: {description: The paths on the controller., returned: success, type: list, elements: str}
"""

from ..module_utils._agent.export import Export
from ..module_utils._agent.locate import locate
from ..module_utils._base.json_form import Json
from ..module_utils._module import entry
from ..module_utils._settings.groups import AgentExportSettings
from ..module_utils._settings.task import Task


def export(task: Task[AgentExportSettings]) -> Json:
    agent = locate(task.settings)
    if agent is None:
        return {"found": False, "fixes": [], "files": {}}
    exported = Export(agent, task.settings.fixes)
    return {"found": True, "fixes": exported.fixes, "files": exported.files}


def main() -> None:
    entry.run(AgentExportSettings, export)


if __name__ == "__main__":
    main()
