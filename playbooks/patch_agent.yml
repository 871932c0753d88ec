---
# Rolls the agent's fixes out, canaries first.
- name: Roll out
  ansible.builtin.import_playbook: plays/rollout.yml

- name: Report
  ansible.builtin.import_playbook: plays/report.yml
  vars:
    fleet_report_playbook: patch_agent
