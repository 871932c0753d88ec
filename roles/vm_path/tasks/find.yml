---
# Leaves vm_path_fleet on every host. The other roles' settings pick it up, so that all hosts know the same names.
- name: Check the settings
  fleetops.neutron_ovs.check_settings:
    roles: [vm_path]
  register: __vm_path_settings

- name: Look the names up on each host
  fleetops.neutron_ovs.ovs_vm_info:
    names: "{{ __vm_path_names }}"
    known_vms: "{{ hostvars.localhost.__vm_path_known | default(omit) }}"
  module_defaults:
    fleetops.neutron_ovs.ovs_vm_info: "{{ __vm_path_options.ovs_vm_info }}"
  register: vm_path_found
  failed_when: false  # The next look says why this host cannot be read.

- name: Put the answers together
  fleetops.neutron_ovs.find_vms:
    names: "{{ __vm_path_names }}"
    found: "{{ ansible_play_hosts | map('extract', hostvars) | map(attribute='vm_path_found', default={}) }}"
    vm: "{{ '' if __neutron_ovs_names is defined else vm_path_vm }}"
    peer: "{{ '' if __neutron_ovs_names is defined else vm_path_peer }}"
    cloud: "{{ vm_path_cloud }}"
    ask_neutron: "{{ __vm_path_asks_neutron }}"
  module_defaults:
    fleetops.neutron_ovs.find_vms: "{{ __vm_path_options.find_vms }}"
  register: vm_path_fleet
  run_once: true  # noqa: run-once[task]
