#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: ovs_vm_info
short_description: Internal. Say which ports a VM's names stand for, as far as this host knows
description: Not for your own playbooks. It can change or go in any release.
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment: fleetops.neutron_ovs._options.ovs_vm_info
"""

EXAMPLES = "# fmt: text\nSee the role vm_path."

from ..module_utils._audit.comparing import to_compare
from ..module_utils._audit.sources import survey_of
from ..module_utils._base.json_form import Json, to_json
from ..module_utils._model.directory import merged
from ..module_utils._module import entry
from ..module_utils._settings.groups import LookupSettings
from ..module_utils._settings.task import Task


def look_up(task: Task[LookupSettings]) -> Json:
    with survey_of(task.settings, [], task.warnings) as found:
        if found is None:
            return {"ports": [], "subjects": {"port_ids": [], "macs": []}}
    survey = found[0]
    ports = merged(port for name in task.settings.names for port in survey.look.directory.find(name))
    own = [port for port in ports if port.labels]
    return {
        "ports": [port._asdict() for port in ports],
        "subjects": {"port_ids": [port.port_id for port in own if port.port_id], "macs": [port.mac for port in own]},
        "ports_to_ask_about": sorted(
            {row.port_id for row in survey.look.topology.ports} & {port.port_id for port in own}
        ),
        "to_compare": to_json(to_compare(survey.look, [])),
        "hostname": survey.snapshot.hostname,
        "observed_at": survey.snapshot.taken_at,
    }


def main() -> None:
    entry.run(LookupSettings, look_up)


if __name__ == "__main__":
    main()
