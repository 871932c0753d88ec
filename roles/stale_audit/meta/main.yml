---
galaxy_info:
  author: The fleetops.neutron_ovs contributors
  description: Report stale Open vSwitch entries and the state of the agent
  license: GPL-3.0-or-later
  min_ansible_version: "2.15"
