---
# A host knows the leftovers of a VM that has moved only by its MAC. Its other names are on its present host.
- name: Look up the VMs that only, spare and accepted name
  hosts: "{{ neutron_ovs_hosts | default('all') if __wanted else '!all' }}"
  gather_facts: false
  become: true
  ignore_unreachable: true
  vars:
    __neutron_ovs_names: "{{ hostvars.localhost.__neutron_ovs_vm_names | default([]) }}"
    __wanted: "{{ __neutron_ovs_names | length > 0 and not hostvars.localhost.__neutron_ovs_stopped }}"
  tasks:
    - name: Look them up
      block:
        - name: Ask every host, and Neutron
          ansible.builtin.include_role: {name: fleetops.neutron_ovs.vm_path, tasks_from: find, rolespec_validate: false}
      rescue:
        - name: Go on, since the check of the settings says what is wrong
          ansible.builtin.debug:
            msg: "{{ ansible_failed_result.msg | default('') }}"
