---
# Leaves on localhost the hosts that Neutron puts on the VM's path. Without a path, that is all of __vm_path_among.
- name: Require a VM
  ansible.builtin.import_tasks: require_vm.yml

- name: Work out the path
  fleetops.neutron_ovs.find_vms:
    names: []
    vm: "{{ vm_path_vm }}"
    peer: "{{ vm_path_peer }}"
    among: "{{ __vm_path_among }}"
    cloud: "{{ vm_path_cloud }}"
    ask_neutron: "{{ __vm_path_asks_neutron }}"
  module_defaults:
    fleetops.neutron_ovs.find_vms: "{{ __vm_path_options.find_vms }}"
  register: __vm_path_plan

- name: Keep its hosts
  ansible.builtin.set_fact:
    __vm_path_hosts: "{{ __vm_path_plan.hosts or __vm_path_among }}"
    __vm_path_is_narrowed: "{{ 0 < __vm_path_plan.hosts | length < __vm_path_among | length }}"
    __vm_path_is_astray: false
    __vm_path_known: "{{ __vm_path_plan.known_vms }}"  # No host knows a floating IP by itself.
  delegate_to: localhost
  delegate_facts: true
