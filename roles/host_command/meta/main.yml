---
galaxy_info:
  author: The fleetops.neutron_ovs contributors
  description: Install the command neutron-ovs and its watcher, or take everything off a host
  license: GPL-3.0-or-later
  min_ansible_version: "2.15"
