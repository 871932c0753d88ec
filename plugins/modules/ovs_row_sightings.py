#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: ovs_row_sightings
short_description: Internal. Note when orphaned Interface rows were first seen, since OVSDB rows carry no time
description: Not for your own playbooks. It can change or go in any release.
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment: fleetops.neutron_ovs._options.ovs_row_sightings
"""

EXAMPLES = "# fmt: text\nSee the role stale_audit."

from ..module_utils._base.json_form import Json
from ..module_utils._module import entry
from ..module_utils._settings.groups import SightingSettings
from ..module_utils._settings.task import Task
from ..module_utils._witnesses import memory


def note(task: Task[SightingSettings]) -> Json:
    settings, notes = task.settings, task.warnings
    watched = 0 if task.rehearse else memory.note(settings, settings.bridge, settings.sightings or {}, notes)
    return {"watched_rows": watched, "notes": notes}


def main() -> None:
    entry.run(SightingSettings, note)


if __name__ == "__main__":
    main()
