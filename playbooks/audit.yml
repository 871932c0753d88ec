---
# Reports stale entries and the agent's state. Changes nothing.
- name: Look up names
  ansible.builtin.import_playbook: plays/names.yml

- name: Audit
  ansible.builtin.import_playbook: plays/audit.yml

- name: Report
  ansible.builtin.import_playbook: plays/report.yml
  vars:
    fleet_report_playbook: audit
