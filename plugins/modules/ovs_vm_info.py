#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: ovs_vm_info
short_description: Say which ports a VM's names stand for, as far as this host knows
version_added: 1.1.0
description:
  - Looks each name up in the switch's rows, its anti-spoofing and ARP responder flows, and libvirt's domains.
  - Give the answers of all hosts to M(fleetops.neutron_ovs.find_vms).
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment:
  - fleetops.neutron_ovs._options.ovs_vm_info
  - fleetops.neutron_ovs._modes.reads
"""

EXAMPLES = r"""
- name: Find the MAC behind an address
  fleetops.neutron_ovs.ovs_vm_info:
    names: [192.0.2.35]
  become: true
  register: found
"""

RETURN = r"""
ports:
  description: The ports that some name fits. Only the MAC is always known.
  returned: success
  type: list
  elements: dict
  contains:
    mac: {description: Its MAC., type: str}
    port_id: {description: The Neutron port., type: str}
    instance_id: {description: The VM., type: str}
    network_id: {description: The Neutron network., type: str}
    ips: {description: Its addresses., type: list, elements: str}
    labels: {description: The names of its VM and its devices., type: list, elements: str}
    bound_to: {description: The host to which Neutron binds it., type: str}
subjects:
  description: The C(port_ids) and C(macs) of those that are plugged or defined here, to ask Neutron about.
  returned: success
  type: dict
hostname: {description: The host's name in Open vSwitch., returned: where Open vSwitch is present, type: str}
observed_at: {description: The host's clock at the look., returned: where Open vSwitch is present, type: float}
"""

from ..module_utils._audit.source import survey_of
from ..module_utils._findings.selection import Selection
from ..module_utils._model.directory import merged
from ..module_utils._module import entry
from ..module_utils._settings.groups import LookupSettings
from ..module_utils._settings.task import Result, Task


def look_up(task: Task[LookupSettings]) -> Result:
    survey, _trace = survey_of(task.settings, Selection(), task.warnings, confirmed=False)
    if survey is None:
        return {"ports": [], "subjects": {"port_ids": [], "macs": []}}
    ports = merged(port for name in task.settings.names for port in survey.look.directory.find(name))
    own = [port for port in ports if port.labels]
    return {
        "ports": [port._asdict() for port in ports],
        "subjects": {"port_ids": [port.port_id for port in own if port.port_id], "macs": [port.mac for port in own]},
        "hostname": survey.snapshot.hostname,
        "observed_at": survey.snapshot.taken_at,
    }


def main() -> None:
    entry.run(LookupSettings, look_up)


if __name__ == "__main__":
    main()
