# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
name: approval
short_description: Describe the audit that approves a clean-up of the current host
version_added: 1.1.0
description: With this, M(fleetops.neutron_ovs.ovs_stale) refuses another fleet's audit, and journals the approval.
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
    approval: "{{ lookup('fleetops.neutron_ovs.approval', 'neutron-ovs-report/audit.json') }}"
  become: true
"""

RETURN = r"""
_list: {description: "One dictionary, with the audit's C(source), C(id), C(audited_at) and C(fleet).", type: list}
"""

from typing import Any, Dict, List

from ansible.plugins.lookup import LookupBase

from ..plugin_utils._run.approvals import approval


class LookupModule(LookupBase):
    def run(self, terms: List[str], variables: Dict[str, Any], **_options: Any) -> List[Dict[str, Any]]:
        return [approval(terms[0], variables).description]
