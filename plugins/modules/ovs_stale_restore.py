#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: ovs_stale_restore
short_description: Undo a clean-up on this host
version_added: 1.0.0
description:
  - Adds back the flows and rows that one run of M(fleetops.neutron_ovs.ovs_stale) removed.
  - Never overwrites anything newer, and skips what names an ofport or MAC that has come into use since.
  - A host that has no journal of the run is left as it is, because a run removes nothing on most hosts.
  - Compares every live port before and after. On harm it has the agent wire the port again, and fails.
  - From a damaged journal it restores every whole record, and then fails.
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment:
  - fleetops.neutron_ovs._options.ovs_stale_restore
  - fleetops.neutron_ovs._modes.changes
"""

EXAMPLES = r"""
- name: List the runs that can be undone
  fleetops.neutron_ovs.ovs_stale_restore:
  become: true
  register: journal

- name: Undo the latest
  fleetops.neutron_ovs.ovs_stale_restore:
    run_id: last
  become: true
"""

RETURN = r"""
runs:
  description:
    - The C(run_id), C(time) and numbers of C(flows) and C(rows) of each run in the journal, oldest first.
    - Also its C(origin) (who, from where, the approval and the note), C(vms), C(undos) and C(undone_at).
  returned: without O(run_id)
  type: list
  elements: dict
found:
  description: Whether this host has a journal of the run.
  returned: with O(run_id)
  type: bool
matched:
  description: Whether the journal has something that O(only) names, or without O(only) anything.
  returned: with O(run_id)
  type: bool
  version_added: 1.1.0
outcome:
  description: As in M(fleetops.neutron_ovs.ovs_stale), and so are C(harmed), C(rewired) and C(stop_run).
  returned: with O(run_id)
  type: str
  version_added: 1.1.0
notes:
  description: Damaged or foreign files in the journal, and ports that were rewired to be safe.
  returned: success
  type: list
  elements: str
  version_added: 1.1.0
restored:
  description: The numbers of C(flows) and C(rows) that were added back.
  returned: with O(run_id)
  type: dict
skipped_entries:
  description: The finding C(id), the C(reason) and the number of C(flows) of each thing that was not added back.
  returned: with O(run_id)
  type: list
  elements: dict
run_id:
  description: The run that was undone, which V(last) stands for.
  returned: with O(run_id)
  type: str
  version_added: 1.1.0
restored_ids:
  description: The findings of which something was added back.
  returned: with O(run_id)
  type: list
  elements: str
  version_added: 1.1.0
"""

from ..module_utils._cleanup import undo
from ..module_utils._module import entry
from ..module_utils._settings.groups import UndoSettings


def main() -> None:
    entry.run(UndoSettings, undo.restore)


if __name__ == "__main__":
    main()
