#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: ovs_stale
short_description: Remove what lost Neutron ports have left in Open vSwitch
version_added: 1.0.0
description:
  - Judges the host as M(fleetops.neutron_ovs.ovs_stale_info) does, and removes what is stale in two looks.
  - Writes a journal first, so that M(fleetops.neutron_ovs.ovs_stale_restore) can undo the run.
  - Flows go in small atomic bundles, which the switch refuses if their port has come back. Rows go only if unchanged.
  - Compares every live port before and after each change. On harm it mends the port or undoes the run, and fails.
  - Puts back a row that a clean-up removed if a VM comes for it.
  - Restarts nothing. The agent remembers a leaked port until it is restarted.
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment:
  - fleetops.neutron_ovs._options.ovs_stale
  - fleetops.neutron_ovs._modes.changes
notes:
  - Also returns C(findings) and the other values of M(fleetops.neutron_ovs.ovs_stale_info), as found before removal,
    except C(agent) and C(sightings).
"""

EXAMPLES = r"""
- name: Remove stale flows and rows
  fleetops.neutron_ovs.ovs_stale:
  become: true

- name: Free one VM and leave the rest
  fleetops.neutron_ovs.ovs_stale:
    only: ["fa:16:3e:5d:f3:78"]
    run_id: ticket-4711
  become: true
"""

RETURN = r"""
status:
  description: V(clean), V(findings) or V(not_applicable), as found before removal.
  returned: success
  type: str
summary:
  description: The integers C(stale_flows), C(stale_rows), C(held_flows) and C(held_rows), as found before removal.
  returned: success
  type: dict
findings:
  description: As in M(fleetops.neutron_ovs.ovs_stale_info).
  returned: success
  type: list
  elements: dict
run_id:
  description: The name for undo.
  returned: success, and failures after the host was judged
  type: str
  sample: 20260114T020000Z-9f3a
removed:
  description:
    - The numbers of C(flows) and C(rows) removed, the findings' C(ids), the C(macs) that were freed, and the
      C(port_ids) of the rows. What was put back does not count.
    - In check mode, what would go.
  returned: success, and failures after the host was judged
  type: dict
rewired:
  description: The names of the ports that were rewired.
  returned: success, and failures after the host was judged
  type: list
  elements: str
remaining:
  description: Like RV(summary), from a look after the removal.
  returned: when something was changed, outside check mode
  type: dict
after:
  description:
    - The C(status), C(summary), C(subjects), C(held_reasons) and C(needs_action) of that look.
    - Its C(findings) are those that are new or have a new reason.
  returned: with RV(remaining)
  type: dict
  version_added: 1.1.0
put_back:
  description: The ids of findings that this run or an earlier one had removed, and that this run restored.
  returned: success, and failures after the host was judged
  type: list
  elements: str
  version_added: 1.1.0
unconfirmed:
  description: The ids of findings whose delete got no answer. They are in the journal, and may be gone.
  returned: success, and failures after the host was judged
  type: list
  elements: str
  version_added: 1.1.0
outcome:
  description: V(unchanged), V(proven), V(harmed), or V(unproven) if the check after a change could not be made.
  returned: success, and failures after the host was judged
  type: str
  version_added: 1.1.0
harmed:
  description: The C(port_name) and the C(harm) of each port that the check found harmed, even if it was mended.
  returned: success, and failures after the host was judged
  type: list
  elements: dict
  version_added: 1.1.0
stop_run:
  description: No other host is to be changed, because of the RV(outcome) or of a wrong setting.
  returned: success, and failures after the host was judged or of a setting
  type: bool
  version_added: 1.1.0
"""

from ..module_utils._cleanup.job import clean
from ..module_utils._module import entry
from ..module_utils._settings.groups import CleanupSettings


def main() -> None:
    entry.run(CleanupSettings, clean)


if __name__ == "__main__":
    main()
