---
# Undoes the clean-up neutron_ovs_run_id. Without it, lists the runs and changes nothing.
- name: Undo a clean-up
  hosts: "{{ neutron_ovs_hosts | default('all') }}"
  gather_facts: false
  become: true
  ignore_unreachable: true
  tasks:
    - name: Undo a clean-up
      block:
        - name: Run the role
          ansible.builtin.import_role: {name: fleetops.neutron_ovs.stale_restore}
      rescue:
        - name: Note the failure
          ansible.builtin.import_role: {name: fleetops.neutron_ovs.fleet_report, tasks_from: note_failure}

- name: Report
  ansible.builtin.import_playbook: plays/report.yml
  vars:
    fleet_report_playbook: restore
