---
galaxy_info:
  author: The fleetops.neutron_ovs contributors
  description: Put the fixes into Neutron's Open vSwitch agent, or take them out
  license: GPL-3.0-or-later
  min_ansible_version: "2.15"
