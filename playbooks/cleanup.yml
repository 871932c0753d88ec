---
# Removes stale entries. Restarts nothing.
- name: Check the settings
  ansible.builtin.import_playbook: plays/settings.yml
  vars:
    __neutron_ovs_roles: [stale_cleanup, fleet_report]

- name: Look up names
  ansible.builtin.import_playbook: plays/names.yml

- name: Clean up
  ansible.builtin.import_playbook: plays/in_batches.yml
  vars:
    __neutron_ovs_role: stale_cleanup

- name: Report
  ansible.builtin.import_playbook: plays/report.yml
  vars:
    fleet_report_playbook: cleanup
