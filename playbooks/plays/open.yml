---
# To Ansible, a run that matches no host has passed. The lookup fails it.
- name: Check what all hosts share
  hosts: "{{ query('fleetops.neutron_ovs.fleet_hosts', neutron_ovs_hosts | default('all'))[:1] or '!all' }}"
  gather_facts: false
  tasks:
    - name: Check the extra variables
      fleetops.neutron_ovs.check_settings:
        roles: "{{ __neutron_ovs_roles }}"
        hosts: "{{ query('fleetops.neutron_ovs.fleet_hosts', neutron_ovs_hosts | default('all')) }}"
      register: __neutron_ovs_opening
      failed_when: false  # The report says it.

    - name: Note how the run goes on
      ansible.builtin.set_fact:
        __neutron_ovs_vm_names: "{{ __neutron_ovs_opening.vm_names | default([]) }}"
        __neutron_ovs_stopped: "{{ __refusal ~ __neutron_ovs_opening.msg if __neutron_ovs_opening.msg is defined else '' }}"
      vars:
        __refusal: "The run stopped before it changed any host, because a setting is wrong: "
      delegate_to: localhost
      delegate_facts: true
