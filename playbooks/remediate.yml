---
# The main job. The clean-up's first look is the first audit.
- name: Check the settings
  ansible.builtin.import_playbook: plays/settings.yml
  vars:
    __neutron_ovs_roles: [stale_cleanup, agent_patch, stale_audit, fleet_report]

- name: Look up names
  ansible.builtin.import_playbook: plays/names.yml

- name: Audit and clean up
  ansible.builtin.import_playbook: plays/in_batches.yml
  vars:
    __neutron_ovs_role: stale_cleanup

- name: Roll the fixed agent out
  ansible.builtin.import_playbook: plays/rollout.yml

- name: Audit again
  ansible.builtin.import_playbook: plays/audit.yml

- name: Report
  ansible.builtin.import_playbook: plays/report.yml
  vars:
    fleet_report_playbook: remediate
