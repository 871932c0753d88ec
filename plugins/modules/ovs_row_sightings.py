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
  - If it cannot write, it warns and does not fail.
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment:
  - fleetops.neutron_ovs._options.ovs_row_sightings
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
notes:
  description: Why nothing could be noted.
  returned: when that is so
  type: list
  elements: str
  version_added: 1.1.0
"""

from ..module_utils._audit import auditing
from ..module_utils._module import entry
from ..module_utils._settings.groups import SightingSettings


def main() -> None:
    entry.run(SightingSettings, auditing.note_sightings)


if __name__ == "__main__":
    main()
