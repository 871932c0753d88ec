#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: neutron_ovs_command
short_description: Install the command neutron-ovs and its watcher, or take them off a host
version_added: 1.1.0
description:
  - Writes C(/usr/local/bin/neutron-ovs), and these options to C(/etc/neutron-ovs.json), where the command reads them.
  - An option that is left out keeps the value that is installed. The defaults are those of a first installation.
  - With O(watcher), starts the unit C(neutron-ovs-watch) and waits until it has looked at the switch.
  - O(state=absent) keeps the journals, unless O(purge) is set.
  - It is refused while the agent has a fix whose original is kept here.
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment:
  - fleetops.neutron_ovs._options.neutron_ovs_command
attributes:
  check_mode: {description: Can run in check mode., support: full}
  diff_mode: {description: Shows what changes in diff mode., support: none}
"""

EXAMPLES = r"""
- name: Cure black holes as they appear
  fleetops.neutron_ovs.neutron_ovs_command:
    watcher: clean
    textfile_dir: /var/lib/node_exporter
  become: true
"""

RETURN = r"""
watcher: {description: "V(none), V(report) or V(clean).", returned: success, type: str}
files: {description: The paths that were written or removed., returned: success, type: list, elements: str}
kept:
  description: The state folders that stay, because they have journals or holds.
  returned: with O(state=absent)
  type: list
  elements: str
  version_added: 1.2.0
notes:
  description: What became of the journals, and how to undo from them or delete them.
  returned: with O(state=absent)
  type: list
  elements: str
  version_added: 1.2.0
passed_over: {description: Why nothing was installed., returned: on a host that has no Open vSwitch, type: str}
"""

from ..module_utils._install.install import install
from ..module_utils._install.uninstall import uninstall
from ..module_utils._module import entry
from ..module_utils._settings.groups import InstallSettings


def main() -> None:
    entry.run(InstallSettings, lambda task: (install if task.settings.state == "present" else uninstall)(task))


if __name__ == "__main__":
    main()
