---
galaxy_info:
  author: The fleetops.neutron_ovs contributors
  description: Export the agent's fixes as diffs and image contexts
  license: GPL-3.0-or-later
  min_ansible_version: "2.15"
