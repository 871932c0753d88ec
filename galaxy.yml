---
namespace: fleetops
name: neutron_ovs
version: 1.2.0
readme: README.md
authors:
  - The fleetops.neutron_ovs contributors
description: Find and remove what Neutron's Open vSwitch agent leaves behind, and roll out the fixed agent.
license:
  - GPL-3.0-or-later
tags: [cloud, networking, openstack, neutron, openvswitch]
# Galaxy and Automation Hub need the address of your copy here. Installing from a folder, a tarball or git does not.
repository: ""
dependencies: {}
build_ignore:
  - .*
  - "*.tar.gz"
  - "*.egg-info"
  - Makefile
  - build
  - dist
  - molecule
  - neutron-ovs-report
  - playbooks/collections
  - pyproject.toml
  - requirements-dev.txt
  - setup.cfg
  - setup.py
  - tests
