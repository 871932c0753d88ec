---
galaxy_info:
  author: The fleetops.neutron_ovs contributors
  description: Undo a clean-up, or list the runs that can be undone
  license: GPL-3.0-or-later
  min_ansible_version: "2.15"
