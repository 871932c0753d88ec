---
- name: Require a VM
  ansible.builtin.import_tasks: require_vm.yml

- name: Find the VM
  ansible.builtin.import_tasks: find_in_reports.yml

- name: Walk its path, and look for what captures its MAC
  fleetops.neutron_ovs.ovs_why_info:
    known_vms: "{{ vm_path_fleet.known_vms }}"
    path: "{{ item.path }}"
    member: "{{ item.member }}"
  module_defaults:
    fleetops.neutron_ovs.ovs_why_info: "{{ __vm_path_options.ovs_why_info }}"
  loop: "{{ __neutron_ovs_reports }}"
  loop_control: {label: "{{ item.name }}"}
  register: vm_path_result
  failed_when: vm_path_result.stop_run | default(false)

- name: Answer
  fleetops.neutron_ovs.why_report:
    vm: "{{ vm_path_vm }}"
    peer: "{{ vm_path_peer }}"
    results: "{{ dict(__neutron_ovs_reports | map(attribute='name') | zip(vm_path_result.results)) }}"
    directory: "{{ vm_path_dir }}"
  register: vm_path_answer
