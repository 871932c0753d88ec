#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: neutron_agent_rollout
short_description: Internal. Take one host's turn in a rollout of the agent's fixes
description: Not for your own playbooks. It can change or go in any release.
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment: fleetops.neutron_ovs._options.neutron_agent_rollout
"""

EXAMPLES = "# fmt: text\nSee the role agent_patch."

from ..module_utils._agent.rollout import Rollout
from ..module_utils._base.errors import Failure
from ..module_utils._module import entry
from ..module_utils._results.agent import RolloutResult
from ..module_utils._settings.groups import AgentRolloutSettings
from ..module_utils._settings.task import Task, as_failure


def take_turn(task: Task[AgentRolloutSettings]) -> RolloutResult:
    rollout = Rollout(task.settings, task.warnings)
    try:
        rollout.run(task.rehearse)
    except (Failure, OSError) as error:
        raise as_failure(error, rollout.result(task.with_diff)) from error
    return rollout.result(task.with_diff)


def main() -> None:
    entry.run(AgentRolloutSettings, take_turn)


if __name__ == "__main__":
    main()
