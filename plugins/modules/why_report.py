#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: why_report
short_description: Put the hosts' answers about one VM on one screen
version_added: 1.1.0
description:
  - The last step of the role C(vm_path). Use it once for all hosts, with C(run_once).
  - Runs on the controller and prints the answer. Fails if the VM is unknown or the name fits several.
author: fleetops.neutron_ovs contributors (@fleetops)
options:
  vm: {description: The name that was asked about., type: str, required: true}
  peer: {description: The name of the second VM if there was one., type: str, default: ""}
  results: {description: What M(fleetops.neutron_ovs.ovs_why_info) returned by host., type: dict, required: true}
  route: {description: The path that the role has worked out with Neutron., type: dict, version_added: 1.2.0}
  directory: {description: The controller's folder for C(why.json) and C(why.html) if they are wanted., type: path}
attributes:
  check_mode: {description: Can run in check mode., support: full}
  diff_mode: {description: Shows what changes in diff mode., support: none}
"""

EXAMPLES = r"""
- name: Show the answer
  fleetops.neutron_ovs.why_report:
    vm: web1
    results: "{{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, 'why'))) }}"
  run_once: true
"""

RETURN = r"""
verdict: {description: As in M(fleetops.neutron_ovs.ovs_why_info)., returned: always, type: str}
cause: {description: The first thing that is broken or else where to look next., returned: always, type: str}
host: {description: Where the cause is., returned: always, type: str}
cure: {description: The command that cures it or an empty string., returned: always, type: str}
steps: {description: As in M(fleetops.neutron_ovs.ovs_why_info)., returned: always, type: list, elements: dict}
hops: {description: The path in short., returned: always, type: list, elements: dict, version_added: 1.2.0}
lines: {description: What was printed., returned: always, type: list, elements: str}
"""
