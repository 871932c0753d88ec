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
options:
  max_ports:
    description: Remove nothing, and fail, if more ports than this are stale after O(only), O(spare) and O(approved).
    type: int
    default: 100
  run_id:
    description: Names this run for undo. One is made if none is given.
    type: str
  keep_runs:
    description: How many runs' journals the host keeps. Only a run that removes something has one.
    type: int
    default: 100
  kinds:
    description: The kinds of finding to remove. The others are held.
    type: list
    elements: str
    choices: [flows, row, misdirected]
    default: [flows, row, misdirected]
  approved:
    description: Finding ids from an earlier audit. If given, all others are held; an empty list approves nothing.
    type: list
    elements: str
  rewire:
    description:
      - Have the agent wire each miswired VM port again, by swapping its Interface row for a copy.
      - The port keeps its number and stays up.
    type: bool
    default: false
extends_documentation_fragment:
  - fleetops.neutron_ovs._options
  - fleetops.neutron_ovs._options.switch
  - fleetops.neutron_ovs._options.bridge
  - fleetops.neutron_ovs._options.report
  - fleetops.neutron_ovs._options.survey
  - fleetops.neutron_ovs._options.changes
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

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.errors import Failure
from ..module_utils._core.finding import REMOVABLE_KINDS
from ..module_utils._engine.cleanup import Cleanup
from ..module_utils._engine.survey import Surveyor
from ..module_utils._front import entry, result
from ..module_utils._host.files import locked
from ..module_utils._host.journal import check_run_id, new_run_id
from ..module_utils._host.switch import find_switch

OPTIONS = {
    **entry.SURVEY_OPTIONS,
    "max_ports": {"type": "int", "default": 100},
    "run_id": {"type": "str"},
    "keep_runs": {"type": "int", "default": 100},
    "kinds": {"type": "list", "elements": "str", "choices": list(REMOVABLE_KINDS), "default": list(REMOVABLE_KINDS)},
    "approved": {"type": "list", "elements": "str"},
    "rewire": {"type": "bool", "default": False},
}


def outcome(module: AnsibleModule, cleanup: Cleanup, run_id: str) -> entry.Result:
    survey = cleanup.survey
    if survey is None:
        return {}
    answer = result.report(survey.snapshot, survey.evidence, survey.findings, module.params["max_findings"])
    answer.update(result.removal(run_id, cleanup.removed, cleanup.rewired))
    answer["notes"] += cleanup.warnings
    if cleanup.removed and not survey.snapshot.is_ovn:
        answer["notes"].append(result.AGENT_REMEMBERS)
    if cleanup.remaining is not None:
        answer["remaining"] = result.summary(cleanup.remaining)
    if module._diff and answer["changed"]:
        answer["diff"] = result.removal_diff(survey.snapshot.bridge, cleanup.removed, cleanup.rewired)
    return answer


def clean(module: AnsibleModule) -> entry.Result:
    options = module.params
    run_id = check_run_id(options["run_id"] or new_run_id())
    switch = find_switch(options, options["bridge"])
    if switch is None:
        return {**result.not_applicable(), **result.removal(run_id, [], [])}
    cleanup = Cleanup(Surveyor(switch, options), run_id, options)
    try:
        if module.check_mode:
            cleanup.rehearse()
        else:
            with locked(options["state_dir"], options["timeout"]):
                cleanup.run()
    except Failure as error:
        raise Failure(str(error), **outcome(module, cleanup, run_id)) from error
    return outcome(module, cleanup, run_id)


def main() -> None:
    entry.run(AnsibleModule(OPTIONS, supports_check_mode=True), clean)


if __name__ == "__main__":
    main()
