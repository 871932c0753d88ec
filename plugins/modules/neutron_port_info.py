#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: neutron_port_info
short_description: Ask Neutron about the ports in a host's findings
version_added: 1.0.0
description:
  - Runs on the controller with O(cloud) or the C(OS_*) variables. Credentials reach no host and no log.
  - Asks only about the findings, 100 at a time.
  - Does not fail when Neutron does. The answers then carry an error, and every row is held.
author: fleetops.neutron_ovs contributors (@fleetops)
requirements: [openstacksdk on the controller]
extends_documentation_fragment:
  - fleetops.neutron_ovs._options.neutron_port_info
  - fleetops.neutron_ovs._modes.reads
"""

EXAMPLES = r"""
- name: Take a first look
  fleetops.neutron_ovs.ovs_stale_info:
    settle_seconds: 0
  become: true
  register: look

- name: Ask Neutron
  fleetops.neutron_ovs.neutron_port_info:
    look: "{{ look }}"
    host_names: ["{{ inventory_hostname }}", "{{ look.hostname }}"]
  register: witness

- name: Clean up with its answers
  fleetops.neutron_ovs.ovs_stale:
    neutron: "{{ witness.answers }}"
  become: true
"""

RETURN = r"""
answers:
  description: The value for the option C(neutron) of the other modules.
  returned: success
  type: dict
  contains:
    as_of: {description: The host's clock at the look., type: float}
    error: {description: Why Neutron is no witness. Empty if it is one., type: str}
    asked_port_ids:
      description: The ids that were asked about, less those of ports with no active binding.
      type: list
      elements: str
    asked_macs: {description: The MACs that were asked about., type: list, elements: str}
    ports:
      description:
        - The C(id), C(mac), C(instance_id), C(project_id), C(host) and C(expected_here) of each port found.
        - From 1.1.0 also its C(admin_state_up) and C(vif_type).
        - From 1.2.0 also its C(device_owner) and C(has_active_binding).
      type: list
      elements: dict
"""
