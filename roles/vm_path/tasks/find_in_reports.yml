---
- name: Check the settings
  fleetops.neutron_ovs.check_settings:
    roles: [vm_path]
  register: __vm_path_settings

- name: Look the names up in each report
  fleetops.neutron_ovs.ovs_vm_info:
    names: "{{ __vm_path_names }}"
    path: "{{ item.path }}"
    member: "{{ item.member }}"
  module_defaults:
    fleetops.neutron_ovs.ovs_vm_info: "{{ __vm_path_options.ovs_vm_info }}"
  loop: "{{ __neutron_ovs_reports }}"
  loop_control: {label: "{{ item.name }}"}
  register: vm_path_found
  failed_when: false  # The next look says why a report cannot be read.

- name: Put the answers together
  fleetops.neutron_ovs.find_vms:
    names: "{{ __vm_path_names }}"
    found: "{{ vm_path_found.results }}"
  register: vm_path_fleet
