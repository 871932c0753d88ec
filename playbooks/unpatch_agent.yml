---
# Takes the agent's fixes out again, canaries first.
- name: Check the settings
  ansible.builtin.import_playbook: plays/settings.yml
  vars:
    __neutron_ovs_roles: [agent_patch, fleet_report]

- name: Roll out
  ansible.builtin.import_playbook: plays/rollout.yml
  vars:
    agent_patch_state: absent

- name: Report
  ansible.builtin.import_playbook: plays/report.yml
  vars:
    fleet_report_playbook: unpatch_agent
