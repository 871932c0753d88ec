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

import json
import os
from typing import Any, Dict, List

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..plugin_utils._report import artifacts
from ..plugin_utils._report.document import VERSION


def _from_artifacts(variables: Dict[str, Any], host: str) -> List[Dict[str, Any]]:
    if not any(name.startswith(artifacts.prefix("audit")) for name in variables):
        raise AnsibleLookupError("This job got no audit's artifacts. Run it in a workflow, after the audit.")
    key = artifacts.key("audit", host)
    return [variables[key]] if key in variables else []


def _from_report(path: str, host: str) -> List[Dict[str, Any]]:
    with open(os.path.expanduser(path), "rb") as source:
        report = json.load(source)
    return [{**entry, "version": report["version"]} for entry in report["hosts"] if entry["name"] == host]


class LookupModule(LookupBase):
    def run(self, terms: List[str], variables: Dict[str, Any], **_options: Any) -> List[str]:
        source, host = terms[0], variables["inventory_hostname"]
        try:
            entries = _from_artifacts(variables, host) if source == "artifacts" else _from_report(source, host)
            if any(entry["version"] > VERSION for entry in entries):
                raise AnsibleLookupError(f"The audit in {source} is from a newer release. Upgrade the collection.")
            return [identity for entry in entries for identity in (*entry["stale_ids"], *entry["miswired_ids"])]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise AnsibleLookupError(
                f"{source} is not an audit's JSON report ({type(error).__name__}: {error}). "
                "Correct neutron_ovs_approved_from."
            ) from error
