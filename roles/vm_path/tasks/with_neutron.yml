---
- name: Ask for Neutron's name of this host
  fleetops.neutron_ovs.neutron_agent_info:
  module_defaults:
    fleetops.neutron_ovs.neutron_agent_info: "{{ __vm_path_options.neutron_agent_info }}"
  register: __vm_path_agent
  failed_when: false

- name: Ask Neutron
  ansible.builtin.import_tasks: ../../stale_audit/tasks/ask_neutron.yml
  vars:
    __ask_look: "{{ vm_path_found | combine({'agent': __vm_path_agent}) }}"
    __ask_cloud: "{{ vm_path_cloud }}"
    __ask_settings: "{{ __vm_path_settings }}"
    __ask_compare: as_it_stands
    __ask_route: "{{ vm_path_fleet.route }}"
