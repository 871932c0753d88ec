---
galaxy_info:
  author: The fleetops.neutron_ovs contributors
  description: Remove stale Open vSwitch entries, with a journal for undo
  license: GPL-3.0-or-later
  min_ansible_version: "2.15"
