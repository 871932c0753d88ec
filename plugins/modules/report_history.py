#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: report_history
short_description: List the runs in a report folder's history, or add one
version_added: 1.1.0
description: Runs on the host that has the folder.
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment:
  - fleetops.neutron_ovs._options.report_history
attributes:
  check_mode: {description: Can run in check mode. A run is then stored too., support: full}
  diff_mode: {description: Shows what changes in diff mode., support: none}
"""

EXAMPLES = r"""
- name: Find what was done about one VM
  fleetops.neutron_ovs.report_history:
    directory: neutron-ovs-report
    vm: "fa:16:3e:60:18:90"
  delegate_to: localhost
  register: past
"""

RETURN = r"""
runs:
  description:
    - Oldest first. Each has its C(time), C(playbook), C(fleet), C(origin), C(run_id), C(undone_at) and C(totals).
    - C(events) are what it removed, restored or did to an agent, and with O(vm) also what it found.
    - C(report) is the path of its whole report, until that is pruned.
  returned: without O(add)
  type: list
  elements: dict
lines: {description: The same for a terminal., returned: without O(add), type: list, elements: str}
changes: {description: How the run differs from those before., returned: with O(add), type: dict}
notes: {description: Files that could not be read., returned: success, type: list, elements: str}
"""

import os

from ..module_utils._base.errors import Failure
from ..module_utils._history import keeping, run_lines, search
from ..module_utils._history.store import Run
from ..module_utils._module import entry
from ..module_utils._settings.groups import HistorySettings
from ..module_utils._settings.task import Result, Task


def consult(task: Task[HistorySettings]) -> Result:
    settings, notes = task.settings, task.warnings
    if settings.add:
        return {
            "changes": keeping.keep(settings.directory, Run(**settings.add), settings.keep_days, notes),
            "notes": notes,
        }
    if not os.path.isdir(settings.directory):
        raise Failure(f"There is no folder {settings.directory}. Set neutron_ovs_report_dir, or run an audit first.")
    runs = search.search(settings.directory, settings.vm, settings.fleet, notes)
    return {"runs": runs, "lines": run_lines.lines(runs, settings.vm), "notes": notes}


def main() -> None:
    entry.run(HistorySettings, consult)


if __name__ == "__main__":
    main()
