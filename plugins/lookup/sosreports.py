# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
name: sosreports
short_description: Internal. The hosts' reports in a folder or a bundle
description: Not for your own playbooks. It can change or go in any release.
author: fleetops.neutron_ovs contributors (@fleetops)
"""

EXAMPLES = "# fmt: text\nSee the playbook audit_sosreports."

import os
from collections import Counter
from typing import Any, Dict, List, Optional, Sequence

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..module_utils._base.secrecy import holds_credential
from ..module_utils._sosreport.sos_files import reports_in


class LookupModule(LookupBase):
    def run(self, terms: Sequence[str], variables: Optional[Dict[str, Any]] = None, **_options: Any) -> List[Any]:
        if any(not isinstance(term, str) or "://" in term or holds_credential(term) for term in terms):
            raise AnsibleLookupError("neutron_ovs_sosreports must be the path of a folder or a file on the controller.")
        # Relative to where ansible-playbook was started, not to the playbook.
        paths = [os.path.realpath(os.path.expanduser(term)) for term in terms]
        reports = [report for path in paths if os.path.exists(path) for report in reports_in(path)]
        if not reports:
            raise AnsibleLookupError(f"{', '.join(paths)} has no sosreport and no pasted output. Check the path.")
        counts = Counter(report.name for report in reports)
        return [
            {**each._asdict(), "name": each.name if counts[each.name] == 1 else os.path.join(each.path, each.member)}
            for each in reports
        ]
