#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: show_lines
short_description: Print lines as plain text
version_added: 1.1.0
description:
  - Runs on the controller. Unlike with M(ansible.builtin.debug), a command among the lines can be pasted.
  - Under a callback that prints JSON, the lines are only returned.
author: fleetops.neutron_ovs contributors (@fleetops)
options:
  lines: {description: What to print., type: list, elements: str, required: true}
  next_playbook: {description: End with the command that runs this playbook on the same hosts., type: str}
extends_documentation_fragment:
  - fleetops.neutron_ovs._modes.reads
"""

EXAMPLES = r"""
- name: Show the report
  fleetops.neutron_ovs.show_lines:
    lines: "{{ report.lines }}"
  run_once: true
"""

RETURN = r"""
lines: {description: What was printed., returned: success, type: list, elements: str}
"""
