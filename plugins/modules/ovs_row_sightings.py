#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: ovs_row_sightings
short_description: Note when orphaned Interface rows were first seen
version_added: 1.0.0
description:
  - OVSDB rows carry no time, so a row comes of age only if its first sighting is noted.
  - M(fleetops.neutron_ovs.ovs_stale) notes sightings itself. M(fleetops.neutron_ovs.ovs_stale_info) writes nothing,
    and returns them for this module.
  - Noting a sighting is not reported as a change. Nothing is written in check mode.
author: fleetops.neutron_ovs contributors (@fleetops)
options:
  sightings:
    description: The return value of the same name.
    type: dict
    required: true
    suboptions:
      seen: {description: UUIDs of rows that are orphaned now., type: list, elements: str, default: []}
      forget: {description: UUIDs of rows that are alive or owned or gone., type: list, elements: str, default: []}
extends_documentation_fragment:
  - fleetops.neutron_ovs._options
  - fleetops.neutron_ovs._options.bridge
attributes:
  check_mode: {description: Can run in check mode., support: full}
  diff_mode: {description: Shows what changes in diff mode., support: none}
"""

EXAMPLES = r"""
- name: Start the clock for the rows that an audit found
  fleetops.neutron_ovs.ovs_row_sightings:
    sightings: "{{ audit.sightings }}"
  become: true
  when: audit.sightings is defined
"""

RETURN = r"""
watched_rows:
  description: How many rows have a first sighting now.
  returned: outside check mode
  type: int
"""

import time

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._front import entry
from ..module_utils._host.files import locked
from ..module_utils._host.sightings import Sightings

_UUIDS = {"type": "list", "elements": "str", "default": []}
OPTIONS = {
    **entry.HOST_OPTIONS,
    **entry.BRIDGE_OPTION,
    "sightings": {"type": "dict", "required": True, "options": {"seen": _UUIDS, "forget": _UUIDS}},
}


def note(module: AnsibleModule) -> entry.Result:
    if module.check_mode:
        return {}
    options, update = module.params, module.params["sightings"]
    with locked(options["state_dir"], options["timeout"]):
        sightings = Sightings(options["state_dir"], options["bridge"])
        rows = {**dict.fromkeys(update["seen"], time.time()), **sightings.read()}
        for uuid in update["forget"]:
            rows.pop(uuid, None)
        sightings.write(rows)
    return {"watched_rows": len(rows)}


def main() -> None:
    entry.run(AnsibleModule(OPTIONS, supports_check_mode=True), note)


if __name__ == "__main__":
    main()
