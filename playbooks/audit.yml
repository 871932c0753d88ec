---
# Reports stale entries and the agent's state. Changes nothing.
- name: Open the run
  ansible.builtin.import_playbook: plays/open.yml
  vars:
    __neutron_ovs_roles: [stale_audit, fleet_report]

- name: Look up names
  ansible.builtin.import_playbook: plays/names.yml

- name: Audit
  ansible.builtin.import_playbook: plays/audit.yml

- name: Report
  ansible.builtin.import_playbook: plays/report.yml
  vars:
    fleet_report_playbook: audit
