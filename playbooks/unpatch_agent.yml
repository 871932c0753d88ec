---
# Takes the agent's fixes out again, canaries first.
- name: Roll out
  ansible.builtin.import_playbook: plays/rollout.yml
  vars:
    agent_patch_state: absent

- name: Report
  ansible.builtin.import_playbook: plays/report.yml
  vars:
    fleet_report_playbook: unpatch_agent
