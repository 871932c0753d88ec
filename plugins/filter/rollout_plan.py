# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
name: rollout_plan
short_description: Sort hosts into the batches of a rollout
version_added: 1.0.0
description:
  - First one canary for each layout and release, one at a time. Then batches that double up to a limit. Then hosts
    with routers, one at a time. Hosts that need no restart come last.
  - A host that was C(interrupted) goes first. No batch has hosts of two C(failure_domain) values.
author: fleetops.neutron_ovs contributors (@fleetops)
positional: max_batch
options:
  _input:
    description: Each due host's C(name), C(layout), C(release), C(has_ports), C(has_routers) and C(restart).
    type: list
    elements: dict
    required: true
  max_batch: {description: The most hosts in one batch., type: int, required: true}
"""

EXAMPLES = r"""
plan: "{{ due_hosts | fleetops.neutron_ovs.rollout_plan(10) }}"
"""

RETURN = r"""
_value:
  description: The C(hosts) in order, the C(sizes) of their batches for C(serial), and the names of the C(canaries).
  type: dict
"""

from typing import Any, Callable, Dict, Iterable, List

from ansible.errors import AnsibleFilterError

from ..plugin_utils._run.rollout import plan


def rollout_plan(hosts: Iterable[Dict[str, Any]], max_batch: int) -> Dict[str, List[Any]]:
    if max_batch < 1:
        raise AnsibleFilterError(f"neutron_ovs_max_batch is {max_batch}, but must be at least 1.")
    return plan(hosts, max_batch)


class FilterModule:
    def filters(self) -> Dict[str, Callable[..., Any]]:
        return {"rollout_plan": rollout_plan}
