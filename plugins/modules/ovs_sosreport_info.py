#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: ovs_sosreport_info
short_description: Report what lost Neutron ports have left, from a sosreport
version_added: 1.0.0
description:
  - Gives the findings of M(fleetops.neutron_ovs.ovs_stale_info) with no switch, as far as one look allows.
  - No row is ever stale here, because one look cannot show its age.
  - Fails if the report has no flows or no list of ports.
author: fleetops.neutron_ovs contributors (@fleetops)
options:
  path:
    description: A sosreport's folder, or its tar archive (plain, xz, gzip or bzip2). Archives are not unpacked.
    type: path
    required: true
  max_bytes:
    description: Refuse an archive that unpacks to more than this. The default is 8 GiB.
    type: int
    default: 8589934592
extends_documentation_fragment:
  - fleetops.neutron_ovs._options.bridge
  - fleetops.neutron_ovs._options.report
  - fleetops.neutron_ovs._options.reads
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

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.finding import Finding, why
from ..module_utils._core.selection import Selection
from ..module_utils._engine.verdicts import judge
from ..module_utils._front import entry, result
from ..module_utils._host.sosreport import Sosreport

OPTIONS = {
    **entry.BRIDGE_OPTION,
    **entry.REPORT_OPTIONS,
    "path": {"type": "path", "required": True},
    "max_bytes": {"type": "int", "default": 8 << 30},
}


def inspect(module: AnsibleModule) -> entry.Result:
    options = module.params
    report = Sosreport(options["path"], options["bridge"], options["max_bytes"])
    snapshot, evidence = report.snapshot(), report.evidence()
    findings = Selection(options["only"], options["spare"]).apply(judge(snapshot, evidence, min_row_age=0))
    if not report.knows_every_port:
        findings = [finding.held("incomplete_report") for finding in findings]
        findings = findings or [Finding("unknown_flows:incomplete", "unknown_flows", why("incomplete_report"))]
    return {**result.report(snapshot, evidence, findings, options["max_findings"]), "notes": report.notes}


def main() -> None:
    entry.run(AnsibleModule(OPTIONS, supports_check_mode=True), inspect)


if __name__ == "__main__":
    main()
