#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: find_vms
short_description: Put together what the hosts and Neutron know of some VMs
version_added: 1.1.0
description:
  - Runs on the controller. Use it once for all hosts, with C(run_once).
  - Does not fail when Neutron does; it warns.
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment:
  - fleetops.neutron_ovs._options.find_vms
  - fleetops.neutron_ovs._modes.reads
"""

EXAMPLES = r"""
- name: Ask each host
  fleetops.neutron_ovs.ovs_vm_info:
    names: [web1]
  become: true
  register: found

- name: Put the answers together
  fleetops.neutron_ovs.find_vms:
    names: [web1]
    found: "{{ ansible_play_hosts | map('extract', hostvars, 'found') }}"
  run_once: true
  register: fleet
"""

RETURN = r"""
known_vms:
  description: The value for the option C(known_vms) of the other modules.
  returned: success
  type: list
  elements: dict
"""
