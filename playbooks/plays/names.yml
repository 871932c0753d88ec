---
# A host knows the leftovers of a VM that has moved only by its MAC. Its other names are on its present host.
- name: Look up the VMs that only and spare name
  hosts: "{{ neutron_ovs_hosts | default('all') if __wanted else '!all' }}"
  gather_facts: false
  become: true
  ignore_unreachable: true
  vars:
    __wanted: "{{ hostvars.localhost.__neutron_ovs_names_vms | default(false) and not hostvars.localhost.__neutron_ovs_stopped }}"
    __neutron_ovs_names: >-
      {{ query('ansible.builtin.vars', *__settings, default=[]) | fleetops.neutron_ovs.names_to_look_up }}
    __settings: [neutron_ovs_only, neutron_ovs_spare, stale_audit_only, stale_audit_spare, stale_cleanup_only, stale_cleanup_spare, stale_restore_only]
  tasks:
    - name: Look them up
      block:
        - name: Look them up if there are any
          ansible.builtin.include_role: {name: fleetops.neutron_ovs.vm_path, tasks_from: find, rolespec_validate: false}
          when: __neutron_ovs_names | length > 0
      rescue:
        - name: Go on, since the check of the settings says what is wrong
          ansible.builtin.debug:
            msg: "{{ ansible_failed_result.msg | default('') }}"
