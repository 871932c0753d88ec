---
# Undoes the clean-up neutron_ovs_run_id. Without it, lists the runs and changes nothing.
- name: Check the settings
  ansible.builtin.import_playbook: plays/settings.yml
  vars:
    __neutron_ovs_roles: [stale_restore, fleet_report]

- name: Look up names
  ansible.builtin.import_playbook: plays/names.yml

- name: Undo a clean-up
  ansible.builtin.import_playbook: plays/in_batches.yml
  vars:
    __neutron_ovs_role: stale_restore

- name: Report
  ansible.builtin.import_playbook: plays/report.yml
  vars:
    fleet_report_playbook: restore
