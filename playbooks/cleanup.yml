---
# Removes stale entries. Restarts nothing.
- name: Clean up
  ansible.builtin.import_playbook: plays/cleanup.yml

- name: Report
  ansible.builtin.import_playbook: plays/report.yml
  vars:
    fleet_report_playbook: cleanup
