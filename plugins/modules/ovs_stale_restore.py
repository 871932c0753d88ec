#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: ovs_stale_restore
short_description: Undo a clean-up on this host
version_added: 1.0.0
description:
  - Adds back the flows and rows that one run of M(fleetops.neutron_ovs.ovs_stale) removed.
  - Never overwrites anything newer, and skips what names an ofport or MAC that has come into use since.
  - A host that has no journal of the run is left as it is, because a run removes nothing on most hosts.
  - Compares every live port before and after. On harm it has the agent wire the port again, and fails.
  - From a damaged journal it restores every whole record, and then fails.
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment:
  - fleetops.neutron_ovs._options.ovs_stale_restore
  - fleetops.neutron_ovs._modes.changes
"""

EXAMPLES = r"""
- name: List the runs that can be undone
  fleetops.neutron_ovs.ovs_stale_restore:
  become: true
  register: journal

- name: Undo the latest
  fleetops.neutron_ovs.ovs_stale_restore:
    run_id: "{{ journal.runs[-1].run_id }}"
  become: true
"""

RETURN = r"""
runs:
  description: The C(run_id), C(time) and numbers of C(flows) and C(rows) of each run in the journal, oldest first.
  returned: without O(run_id)
  type: list
  elements: dict
found:
  description: Whether this host has a journal of the run.
  returned: with O(run_id)
  type: bool
matched:
  description: Whether the journal has something that O(only) names, or without O(only) anything.
  returned: with O(run_id)
  type: bool
  version_added: 1.1.0
outcome:
  description: As in M(fleetops.neutron_ovs.ovs_stale), and so are C(harmed), C(rewired) and C(stop_run).
  returned: with O(run_id)
  type: str
  version_added: 1.1.0
notes:
  description: Damaged or foreign files in the journal, and ports that were rewired to be safe.
  returned: success
  type: list
  elements: str
  version_added: 1.1.0
restored:
  description: The numbers of C(flows) and C(rows) that were added back.
  returned: with O(run_id)
  type: dict
skipped_entries:
  description: The finding C(id), the C(reason) and the number of C(flows) of each thing that was not added back.
  returned: with O(run_id)
  type: list
  elements: dict
"""

from ..module_utils._core import settings
from ..module_utils._core.errors import Failure
from ..module_utils._engine.undo import Undo
from ..module_utils._front import entry, result
from ..module_utils._host.journal import Journal


def list_runs(task: entry.Task[settings.Undo]) -> entry.Result:
    runs = [
        {
            "run_id": run_id,
            "time": result.timestamp(steps[0].created),
            "flows": sum(len(record.flows) for step in steps for record in step.records),
            "rows": sum(record.has_rows for step in steps for record in step.records),
        }
        for run_id, steps in Journal(task.settings.state_dir).runs(task.warnings).items()
    ]
    return {"runs": runs, "notes": task.warnings}


def tell(task: entry.Task[settings.Undo], undo: Undo) -> entry.Result:
    flows = [flow.text for restoration in undo.restorations for flow in restoration.change.added]
    rows = [f"row {name!r}" for restoration in undo.restorations for name in sorted(restoration.change.restored_rows)]
    restored = [record for restoration in undo.restorations for record in restoration.rows.values()]
    rows += [f"QoS row of {record.finding}" for record in restored if "qos" in record.extras]
    answer = {
        **result.proof(undo.outcome),
        "changed": bool(flows or rows),
        "found": undo.found,
        "matched": undo.matched,
        "restored": {"flows": len(flows), "rows": len(restored)},
        "skipped_entries": [each._asdict() for restoration in undo.restorations for each in restoration.skipped],
        "notes": task.warnings + undo.outcome.notes,
    }
    return {**answer, "diff": {"before": "", "after": result.diff_text(rows + flows)}} if task.with_diff else answer


def restore(task: entry.Task[settings.Undo]) -> entry.Result:
    if not task.settings.run_id:
        return list_runs(task)
    undo = Undo(task.settings, task.warnings)
    try:
        undo.run(task.rehearse)
    except Exception as error:  # Whatever went wrong, the operator must learn what has been restored.
        failure = entry.as_failure(error)
        raise Failure(str(failure), **{**tell(task, undo), **failure.result}) from error
    return tell(task, undo)


def main() -> None:
    entry.run(settings.Undo, restore)


if __name__ == "__main__":
    main()
