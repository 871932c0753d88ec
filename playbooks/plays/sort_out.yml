---
# Puts the audited hosts for which __neutron_ovs_is_due holds into the group __neutron_ovs_group.
- name: Choose hosts by their findings
  hosts: "{{ '!all' if hostvars.localhost.__neutron_ovs_stopped | default('') else neutron_ovs_hosts | default('all') }}"
  gather_facts: false
  vars:
    __restart_ids: "{{ stale_audit_result.subjects.restart_ids }}"
    __is_approved: >-
      {{ neutron_ovs_approved_from | default('') != 'artifacts' or inventory_hostname in neutron_ovs_result_resync.hosts | default([]) }}
  tasks:
    - name: Choose the host
      ansible.builtin.group_by:
        key: "{{ __neutron_ovs_group }}"
      changed_when: false
      when: stale_audit_result.subjects is defined and __is_approved | bool and __neutron_ovs_is_due | bool
