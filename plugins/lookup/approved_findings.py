# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
name: approved_findings
short_description: The ids that an earlier audit found on the current host
version_added: 1.0.0
description:
  - Gives the stale and the miswired findings, for the option C(approved) of M(fleetops.neutron_ovs.ovs_stale).
  - A host that is not in the audit has none.
author: fleetops.neutron_ovs contributors (@fleetops)
options:
  _terms:
    description: The path of an audit's JSON report, or V(artifacts) for the audit job of this AWX workflow.
    required: true
"""

EXAMPLES = r"""
- name: Remove only what last night's audit showed
  fleetops.neutron_ovs.ovs_stale:
    approved: "{{ query('fleetops.neutron_ovs.approved_findings', 'neutron-ovs-report/audit.json') }}"
  become: true
"""

RETURN = r"""
_list: {description: Finding ids., type: list, elements: str}
"""

from typing import Any, Dict, List

from ansible.plugins.lookup import LookupBase

from ..plugin_utils._run.approvals import approval


class LookupModule(LookupBase):
    def run(self, terms: List[str], variables: Dict[str, Any], **_options: Any) -> List[str]:
        return approval(terms[0], variables).ids
