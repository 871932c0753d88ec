---
# The group of OpenStack-Ansible's inventory that matters here. Use its own inventory/dynamic_inventory.py.
neutron_openvswitch_agent:
  hosts:
    compute1.example.org:
    network1.example.org:
