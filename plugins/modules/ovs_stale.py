#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: ovs_stale
short_description: Remove what lost Neutron ports have left in Open vSwitch
version_added: 1.0.0
description:
  - Judges the host as M(fleetops.neutron_ovs.ovs_stale_info) does, and removes what is stale in two looks.
  - Writes a journal first, so that M(fleetops.neutron_ovs.ovs_stale_restore) can undo the run.
  - Flows go in one atomic bundle, which the switch refuses if their port has come back. Rows go only if unchanged.
  - Restarts nothing. The agent remembers a leaked port until it is restarted.
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment:
  - fleetops.neutron_ovs._options.ovs_stale
  - fleetops.neutron_ovs._modes.changes
notes:
  - Also returns the values of M(fleetops.neutron_ovs.ovs_stale_info) as found before removal, except C(agent) and
    C(sightings).
"""

EXAMPLES = r"""
- name: Remove stale flows and rows
  fleetops.neutron_ovs.ovs_stale:
  become: true

- name: Free one VM and leave the rest
  fleetops.neutron_ovs.ovs_stale:
    only: ["fa:16:3e:5d:f3:78"]
    run_id: ticket-4711
  become: true
"""

RETURN = r"""
status:
  description: V(clean), V(findings) or V(not_applicable), as found before removal.
  returned: success
  type: str
summary:
  description: The integers C(stale_flows), C(stale_rows), C(held_flows) and C(held_rows), as found before removal.
  returned: success
  type: dict
findings:
  description: As in M(fleetops.neutron_ovs.ovs_stale_info).
  returned: success
  type: list
  elements: dict
run_id:
  description: The name for undo.
  returned: success, and failures after the host was judged
  type: str
  sample: 20260114T020000Z-9f3a
removed:
  description:
    - The numbers of C(flows) and C(rows) removed, the findings' C(ids), and the C(macs) that were freed.
    - In check mode, what would go.
  returned: success, and failures after the host was judged
  type: dict
rewired:
  description: The names of the ports that were rewired.
  returned: success, and failures after the host was judged
  type: list
  elements: str
remaining:
  description: Like RV(summary), from a look after the removal.
  returned: when something was changed, outside check mode
  type: dict
"""

import contextlib

from ..module_utils._core import settings
from ..module_utils._core.errors import Failure
from ..module_utils._core.outcome import Outcome
from ..module_utils._core.selection import Selection
from ..module_utils._engine.cleanup import Cleanup
from ..module_utils._engine.survey import Surveyor
from ..module_utils._front import entry, result
from ..module_utils._host.files import locked
from ..module_utils._host.journal import check_run_id, new_run_id
from ..module_utils._host.switch import find_switch


def tell(task: entry.Task[settings.Cleanup], cleanup: Cleanup, run_id: str) -> entry.Result:
    before, outcome = cleanup.before, cleanup.outcome
    if before is None:
        return {}
    notes = before.look.gaps + task.warnings + outcome.notes
    notes += [result.AGENT_REMEMBERS] if outcome.removed and not before.snapshot.is_ovn else []
    answer = {
        **result.report(before.snapshot, before.findings, task.settings, notes),
        **result.removal(run_id, outcome),
    }
    if cleanup.after:
        answer.update(result.afterwards(before.findings, cleanup.after.findings, task.settings.max_findings))
    if task.with_diff and answer["changed"]:
        answer["diff"] = result.removal_diff(before.snapshot.bridge, outcome)
    return answer


def clean(task: entry.Task[settings.Cleanup]) -> entry.Result:
    chosen = task.settings
    run_id = check_run_id(chosen.run_id or new_run_id())
    switch = find_switch(chosen, chosen.bridge)
    if switch is None:
        return {**result.not_applicable(), **result.removal(run_id, Outcome())}
    selection = Selection(chosen.only, chosen.spare, chosen.kinds, chosen.approved)
    with contextlib.ExitStack() as stack:
        if not task.rehearse:
            stack.enter_context(locked(chosen.state_dir, chosen.timeout))
        cleanup = Cleanup(Surveyor(switch, chosen, selection, task.warnings), run_id, chosen)
        try:
            cleanup.rehearse() if task.rehearse else cleanup.run()
        except Exception as error:  # Whatever went wrong, the operator must learn what has been removed.
            failure = entry.as_failure(error)
            raise Failure(str(failure), **{**tell(task, cleanup, run_id), **failure.result}) from error
    return tell(task, cleanup, run_id)


def main() -> None:
    entry.run(settings.Cleanup, clean)


if __name__ == "__main__":
    main()
