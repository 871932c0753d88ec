#!/usr/bin/python
# Copyright: the fleetops.neutron_ovs contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: rollout_progress
short_description: Internal. Plan a rollout, and decide before and after each batch whether it goes on
description: Not for your own playbooks. It can change or go in any release.
author: fleetops.neutron_ovs contributors (@fleetops)
"""

EXAMPLES = "# fmt: text\nSee the role agent_patch."
