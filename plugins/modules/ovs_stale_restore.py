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
  - From a damaged journal it restores every whole record, and then fails.
author: fleetops.neutron_ovs contributors (@fleetops)
options:
  run_id:
    description: The run to undo. Without it, the runs are listed and nothing is changed.
    type: str
extends_documentation_fragment:
  - fleetops.neutron_ovs._options
  - fleetops.neutron_ovs._options.switch
  - fleetops.neutron_ovs._options.changes
"""

EXAMPLES = r"""
- name: List the runs that can be undone
  fleetops.neutron_ovs.ovs_stale_restore:
  become: true
  register: journal

- name: Undo the latest
  fleetops.neutron_ovs.ovs_stale_restore:
    run_id: "{{ journal.runs[-1].run_id }}"
  become: true
"""

RETURN = r"""
runs:
  description: The C(run_id), C(time) and numbers of C(flows) and C(rows) of each run in the journal, oldest first.
  returned: without O(run_id)
  type: list
  elements: dict
found:
  description: Whether this host has a journal of the run.
  returned: with O(run_id)
  type: bool
restored:
  description: The numbers of C(flows) and C(rows) that were added back.
  returned: with O(run_id)
  type: dict
skipped_entries:
  description: The finding C(id), the C(reason) and the number of C(flows) of each thing that was not added back.
  returned: with O(run_id)
  type: list
  elements: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._engine.undo import list_runs, undo
from ..module_utils._front import entry
from ..module_utils._host.journal import Journal

OPTIONS = {**entry.HOST_OPTIONS, **entry.SWITCH_OPTIONS, "run_id": {"type": "str"}}


def restore(module: AnsibleModule) -> entry.Result:
    journal = Journal(module.params["state_dir"])
    if not module.params["run_id"]:
        return {"runs": list_runs(journal)}
    return undo(journal, module.params, module.check_mode, module._diff)


def main() -> None:
    entry.run(AnsibleModule(OPTIONS, supports_check_mode=True), restore)


if __name__ == "__main__":
    main()
