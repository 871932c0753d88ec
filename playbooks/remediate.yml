---
# The main job. The clean-up's first look is the first audit.
- name: Audit and clean up
  ansible.builtin.import_playbook: plays/cleanup.yml

- name: Roll the fixed agent out
  ansible.builtin.import_playbook: plays/rollout.yml

- name: Audit again
  ansible.builtin.import_playbook: plays/audit.yml

- name: Report
  ansible.builtin.import_playbook: plays/report.yml
  vars:
    fleet_report_playbook: remediate
