# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
name: approval
short_description: Internal. What an earlier audit approves on the current host, and which audit that is
description: Not for your own playbooks. It can change or go in any release.
author: fleetops.neutron_ovs contributors (@fleetops)
"""

EXAMPLES = "# fmt: text\nSee the role stale_cleanup."

from typing import Any, Dict, List

from ansible.plugins.lookup import LookupBase

from ..plugin_utils._report.approvals import approval


class LookupModule(LookupBase):
    def run(self, terms: List[str], variables: Dict[str, Any], **_options: Any) -> List[Dict[str, Any]]:
        return [approval(terms[0], variables)]
