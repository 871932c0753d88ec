---
galaxy_info:
  author: The fleetops.neutron_ovs contributors
  description: Report on the fleet as a table, JSON, CSV, HTML, metrics and AWX artifacts
  license: GPL-3.0-or-later
  min_ansible_version: "2.15"
