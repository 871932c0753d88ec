#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: ovs_sosreport_info
short_description: Report what lost Neutron ports have left, from a sosreport or pasted text
version_added: 1.0.0
description:
  - Gives the findings of M(fleetops.neutron_ovs.ovs_stale_info) with no switch, as far as one look allows.
  - No row is ever stale here, because one look cannot show its age.
  - Fails if the report has no flows or no list of ports. A dump that was cut is a finding.
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment:
  - fleetops.neutron_ovs._options.ovs_sosreport_info
  - fleetops.neutron_ovs._modes.reads
notes:
  - Also returns every other value of M(fleetops.neutron_ovs.ovs_stale_info) except C(agent) and C(sightings).
"""

EXAMPLES = r"""
- name: Audit a customer's sosreport
  fleetops.neutron_ovs.ovs_sosreport_info:
    path: sosreport-compute7.tar.xz
  delegate_to: localhost
  register: audit
"""

RETURN = r"""
status: {description: V(clean) or V(findings)., returned: success, type: str}
summary:
  description: The integers C(stale_flows), C(stale_rows), C(held_flows) and C(held_rows).
  returned: success
  type: dict
findings:
  description: As in M(fleetops.neutron_ovs.ovs_stale_info).
  returned: success
  type: list
  elements: dict
notes: {description: What could not be judged., returned: success, type: list, elements: str}
"""

from ..module_utils._audit import auditing
from ..module_utils._module import entry
from ..module_utils._settings.groups import SosreportSettings


def main() -> None:
    entry.run(SosreportSettings, auditing.audit_recording)


if __name__ == "__main__":
    main()
