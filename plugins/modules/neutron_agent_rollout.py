#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: neutron_agent_rollout
short_description: Take one host's turn in a rollout of the agent's fixes
version_added: 1.1.0
description:
  - Checks the agent, edits its source or installs O(version), restarts it, and rolls back if it does not recover.
  - The turn goes on to its end if the connection drops. If it is killed all the same, the next call finishes it.
  - Fails if the host is refused or was rolled back. The role C(agent_patch) calls it.
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment:
  - fleetops.neutron_ovs._options.neutron_agent_rollout
  - fleetops.neutron_ovs._modes.changes
"""

EXAMPLES = r"""
- name: Fix this agent, also after its next upgrade
  fleetops.neutron_ovs.neutron_agent_rollout:
    keep_fixed: true
  become: true
"""

RETURN = r"""
outcome:
  description:
    - V(unchanged), V(skipped), V(changed), V(restarted), V(rolled_back) or V(rollback_failed).
    - With O(preflight), V(waiting) for a host that is due.
  returned: always
  type: str
agent: {description: What M(fleetops.neutron_ovs.neutron_agent_info) said before., returned: always, type: dict}
agent_after: {description: What it said afterwards. Empty if nothing was done., returned: always, type: dict}
due: {description: Its entry for C(rollout_plan). Empty if it needs nothing., returned: always, type: dict}
notes: {description: Where an earlier rollout stood., returned: always, type: list, elements: str}
"""

from ..module_utils._agent.rollout import SKIPPED, UNCHANGED, WAITING, Rollout
from ..module_utils._base.errors import Failure
from ..module_utils._module import entry
from ..module_utils._settings.groups import AgentRolloutSettings
from ..module_utils._settings.task import Result, Task, as_failure


def tell(task: Task[AgentRolloutSettings], rollout: Rollout) -> Result:
    answer = {name: getattr(rollout, name) for name in ("outcome", "agent", "agent_after", "due", "notes")}
    changed = rollout.outcome not in (UNCHANGED, SKIPPED, WAITING)
    return {**answer, "changed": changed, **({"diff": rollout.diff} if task.with_diff and changed else {})}


def take_turn(task: Task[AgentRolloutSettings]) -> Result:
    rollout = Rollout(task.settings, task.warnings)
    try:
        rollout.run(task.rehearse)
    except (Failure, OSError) as error:
        raise Failure(str(as_failure(error)), **tell(task, rollout)) from error
    return tell(task, rollout)


def main() -> None:
    entry.run(AgentRolloutSettings, take_turn)


if __name__ == "__main__":
    main()
