#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: ovs_why_info
short_description: Say why a VM cannot be reached, as far as this host shows
version_added: 1.1.0
description:
  - If the VM is on this host, walks its path from its domain to the uplink or tunnel, and has the switch trace it.
  - Otherwise looks for what captures its MAC. The playbook C(why) does both over a whole fleet.
  - Changes nothing, and sends no packet.
author: fleetops.neutron_ovs contributors (@fleetops)
extends_documentation_fragment:
  - fleetops.neutron_ovs._options.ovs_why_info
  - fleetops.neutron_ovs._modes.reads
"""

EXAMPLES = r"""
- name: Ask why one VM cannot reach another's web server
  fleetops.neutron_ovs.ovs_why_info:
    vm: 192.0.2.35
    peer: 192.0.2.36
    protocol: tcp
    port: 443
  become: true
  register: why
"""

RETURN = r"""
verdict:
  description:
    - V(broken), V(security_group) where only a rule is lacking, V(no_route) where Neutron has no route, or V(fine).
    - V(not_checked) if the VM is known but is not here, V(no_such_vm), or V(ambiguous) if the name fits several.
  returned: success
  type: str
cause: {description: The first thing that is broken or else where to look next., returned: success, type: str}
host: {description: Where the cause is., returned: success, type: str}
cure:
  description: The command that cures it, or an empty string. HOST in it stands for the host's name in the inventory.
  returned: success
  type: str
cure_data:
  description: The cure as data, as M(fleetops.neutron_ovs.ovs_stale_info) describes it, or null.
  returned: success
  type: dict
  version_added: 1.2.0
steps:
  description: Each has a C(name), a C(state) (V(fine), V(broken), V(filtered) or V(not checked)) and a C(text).
  returned: success
  type: list
  elements: dict
hops:
  description: The steps in short and in the packet's order, where Neutron has given a path over routers or to services.
  returned: success
  type: list
  elements: dict
  version_added: 1.2.0
lines: {description: All of that for a terminal., returned: success, type: list, elements: str}
answer: {description: This host's share for M(fleetops.neutron_ovs.why_report)., returned: success, type: dict}
"""

from ..module_utils._module import entry
from ..module_utils._settings.groups import WhySettings
from ..module_utils._why import asking_why


def main() -> None:
    entry.run(WhySettings, asking_why.why)


if __name__ == "__main__":
    main()
