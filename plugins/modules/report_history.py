#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: report_history
short_description: Internal. List the runs in a report folder's history, or add one
description: Not for your own playbooks. It can change or go in any release.
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment: fleetops.neutron_ovs._options.report_history
"""

EXAMPLES = "# fmt: text\nSee the playbook history."

import os

from ..module_utils._base.errors import Failure
from ..module_utils._base.json_form import Json, from_json, to_json
from ..module_utils._history import keeping, run_lines, search
from ..module_utils._history.records import RunRecord
from ..module_utils._module import entry
from ..module_utils._settings.groups import HistorySettings
from ..module_utils._settings.task import Task


def consult(task: Task[HistorySettings]) -> Json:
    settings, notes = task.settings, task.warnings
    if settings.add:
        changes = keeping.keep(settings.directory, from_json(RunRecord, settings.add), settings.keep_days, notes)
        return {"changes": to_json(changes), "notes": notes}
    if not os.path.isdir(settings.directory):
        raise Failure(f"There is no folder {settings.directory}. Set neutron_ovs_report_dir, or run an audit first.")
    runs = search.search(settings.directory, settings.vm, settings.fleet, notes)
    return {"runs": to_json(runs), "lines": run_lines.lines(runs, settings.vm), "notes": notes}


def main() -> None:
    entry.run(HistorySettings, consult)


if __name__ == "__main__":
    main()
