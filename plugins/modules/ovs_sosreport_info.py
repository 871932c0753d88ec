#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: ovs_sosreport_info
short_description: Internal. Audit a sosreport or pasted text
description: Not for your own playbooks. It can change or go in any release.
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment: fleetops.neutron_ovs._options.ovs_sosreport_info
"""

EXAMPLES = "# fmt: text\nSee the playbook audit_sosreports."

from ..module_utils._audit import offline
from ..module_utils._module import entry
from ..module_utils._settings.groups import SosreportSettings


def main() -> None:
    entry.run(SosreportSettings, offline.audit_recording)


if __name__ == "__main__":
    main()
