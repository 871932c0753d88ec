---
galaxy_info:
  author: The fleetops.neutron_ovs contributors
  description: Say why a VM cannot be reached
  license: GPL-3.0-or-later
  min_ansible_version: "2.15"
