#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: rollout_progress
short_description: Plan a rollout, and decide before and after each batch whether it goes on
version_added: 1.1.0
description:
  - The fleet's side of the playbook C(patch_agent). It runs on the controller, with C(run_once).
  - It reads what the role C(agent_patch) left on the hosts of the batch.
author: fleetops.neutron_ovs contributors (@fleetops)
options:
  step: {description: Where the rollout is., type: str, required: true, choices: [plan, before_batch, after_batch]}
  progress: {description: What the last step returned., type: dict, default: {}}
  max_batch: {description: The most hosts in one batch., type: int, default: 10}
  max_failures: {description: How many hosts may fail., type: int, default: 0}
  batch_pause: {description: Seconds between batches., type: int, default: 0}
  not_after: {description: When the change window closes., type: str, default: ""}
attributes:
  check_mode: {description: Can run in check mode., support: full}
  diff_mode: {description: Shows what changes in diff mode., support: none}
"""

EXAMPLES = r"""
- name: Plan
  fleetops.neutron_ovs.rollout_progress:
    step: plan
    not_after: "04:30"
  run_once: true
  register: planned
"""

RETURN = r"""
progress:
  description:
    - The C(hosts), C(sizes) and C(canaries) of the plan, and the hosts that have C(failed).
    - It is C(stopped) if no further batch may start, and C(closed) if that is for the change window.
  returned: success
  type: dict
"""
