# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
name: fleet_hosts
short_description: Internal. The hosts that a pattern matches within the limit, and an error if there is none
description: Not for your own playbooks. It can change or go in any release.
author: fleetops.neutron_ovs contributors (@fleetops)
"""

EXAMPLES = "# fmt: text\nSee the playbook audit."

from typing import Any, Dict, List

from ansible import context
from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..module_utils._base.errors import BadSetting
from ..plugin_utils._run import fleet
from ..plugin_utils._run.groups import PlaySettings


class LookupModule(LookupBase):
    def run(self, terms: List[Any], variables: Dict[str, Any], **options: Any) -> List[str]:
        pattern = terms[0] or "!all"
        only_reads = any(context.CLIARGS.get(option) for option in ("syntax", "listhosts", "listtasks", "listtags"))
        try:
            checked = PlaySettings.declared()["hosts"].read(pattern, "neutron_ovs_hosts")
            found = fleet.matching(variables, checked, self._loader)
            if not only_reads and (options.get("never_sliced") or not variables.get(fleet.SLICE)):
                fleet.require_hosts(variables, pattern, found)
        except BadSetting as error:
            raise AnsibleLookupError(str(error)) from None
        return found
