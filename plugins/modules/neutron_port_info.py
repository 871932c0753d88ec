#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: neutron_port_info
short_description: Ask Neutron about the ports in a host's findings
version_added: 1.0.0
description:
  - Runs on the controller with C(clouds.yaml) or the C(OS_*) variables. Credentials reach no host and no log.
  - Asks only about the findings, 100 at a time.
  - Does not fail when Neutron does. The answers then carry an error, and every row is held.
author: fleetops.neutron_ovs contributors (@fleetops)
requirements: [openstacksdk on the controller]
options:
  look:
    description: What M(fleetops.neutron_ovs.ovs_stale_info) returned for this host.
    type: dict
    required: true
  host_names:
    description: Every name that Neutron may have for this host. It must know an agent by one of them.
    type: list
    elements: str
    required: true
  cloud:
    description: A cloud in C(clouds.yaml). By default E(OS_CLOUD), or the other C(OS_*) variables.
    type: str
  admin_role:
    description: The role that lets a user see every project's ports. Credentials without it are no witness.
    type: str
    default: admin
  timeout:
    description: Seconds that one request may take.
    type: int
    default: 30
extends_documentation_fragment:
  - fleetops.neutron_ovs._options.reads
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
    asked_port_ids: {description: The ids that were asked about., type: list, elements: str}
    ports:
      description: The C(id), C(mac), C(instance_id), C(project_id), C(host) and C(expected_here) of each port found.
      type: list
      elements: dict
"""
