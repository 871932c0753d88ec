---
- name: Require a VM
  ansible.builtin.import_tasks: require_vm.yml

- name: Find the VM
  ansible.builtin.import_tasks: find.yml

- name: Leave it to the play over all hosts if the VM is not where Neutron has it
  when: __vm_path_may_widen | default(false) and vm_path_fleet.is_astray
  block:
    - name: Note that
      ansible.builtin.set_fact:
        __vm_path_is_astray: true
      delegate_to: localhost
      delegate_facts: true
      run_once: true  # noqa: run-once[task]

    - name: End this play
      ansible.builtin.meta: end_play

- name: Ask Neutron where the VM has a port
  ansible.builtin.include_tasks: with_neutron.yml
  when: __vm_path_wants_answers | bool

- name: Walk its path, and look for what captures its MAC
  fleetops.neutron_ovs.ovs_why_info:
    known_vms: "{{ vm_path_fleet.known_vms }}"
    route: "{{ vm_path_fleet.route | default(omit, true) }}"
    neutron: "{{ __neutron_ovs_reply.answers if __vm_path_wants_answers | bool else omit }}"
  module_defaults:
    fleetops.neutron_ovs.ovs_why_info: "{{ __vm_path_options.ovs_why_info }}"
  register: vm_path_result
  failed_when: vm_path_result.stop_run | default(false)  # The answer names the hosts that could not be read.

- name: Answer
  fleetops.neutron_ovs.why_report:
    vm: "{{ vm_path_vm }}"
    peer: "{{ vm_path_peer }}"
    results: "{{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, 'vm_path_result'))) }}"
    route: "{{ vm_path_fleet.route | default(omit, true) }}"
    directory: "{{ vm_path_dir }}"
  register: vm_path_answer
  run_once: true  # noqa: run-once[task]
