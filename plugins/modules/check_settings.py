#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: check_settings
short_description: Check this collection's variables for one host
version_added: 1.1.0
description:
  - Fails on a value of the wrong type, an empty value that would widen a run, a misspelt choice, and a variable
    whose name just misses one of this collection's. The message has the right spelling.
  - Also fails on stray words in C(-e), and if the controller lacks a package that a setting needs.
  - No message and no return value has a secret.
  - Runs on the controller. Each role starts with it.
author: fleetops.neutron_ovs contributors (@fleetops)
options:
  roles:
    description: The roles whose values are checked. With no role and no module, all are. Names always are.
    type: list
    elements: str
    choices: [stale_audit, stale_cleanup, stale_restore, vm_path, agent_patch, agent_export, host_command, fleet_report]
    default: []
  modules:
    description: Modules that no role calls. Their options are read from the variables that start with C(neutron_ovs_).
    type: list
    elements: str
    default: []
    version_added: 1.2.0
  hosts:
    description: Check once for all of these hosts. Only the extra variables and the report's are then checked.
    type: list
    elements: str
extends_documentation_fragment:
  - fleetops.neutron_ovs._modes.reads
"""

EXAMPLES = r"""
- name: Stop at a mistyped setting before any host is changed
  fleetops.neutron_ovs.check_settings:
    roles: [stale_cleanup, agent_patch]
  any_errors_fatal: true
"""

RETURN = r"""
options:
  description: For each module that these roles call, its options as the variables give them.
  returned: always
  type: dict
settings:
  description: The settings of these roles by name. The default stands in for a wrong value.
  returned: always
  type: dict
  version_added: 1.2.0
named:
  description: Those of RV(settings) that the operator gave.
  returned: always
  type: dict
vm_names:
  description: The names in C(only), C(spare) and C(accepted) of all O(hosts) that must be looked up.
  returned: with O(hosts)
  type: list
  elements: str
  version_added: 1.2.0
names_vms:
  description: Whether RV(vm_names) has any.
  returned: with O(hosts)
  type: bool
stop_run:
  description: True, since no host is to be changed with these settings.
  returned: failure
  type: bool
"""
