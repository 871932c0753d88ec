---
- name: Ask for Neutron's name of this host
  fleetops.neutron_ovs.neutron_agent_info:
  module_defaults:
    fleetops.neutron_ovs.neutron_agent_info: "{{ __vm_path_options.neutron_agent_info }}"
  register: __vm_path_agent
  failed_when: false

- name: Ask Neutron
  fleetops.neutron_ovs.neutron_port_info:
    look: "{{ vm_path_found | combine({'agent': __vm_path_agent}) }}"
    cloud: "{{ vm_path_cloud }}"
    host_names: ["{{ vm_path_neutron_host }}", "{{ inventory_hostname }}"]
  module_defaults:
    fleetops.neutron_ovs.neutron_port_info: "{{ __vm_path_options.neutron_port_info }}"
  register: __vm_path_witness
