---
# For cron or a systemd timer. It removes what is stale, and fails if anything still needs action.
- name: Remove what is stale
  ansible.builtin.import_playbook: fleetops.neutron_ovs.cleanup
  vars:
    neutron_ovs_note: nightly job

- name: Report what is left
  ansible.builtin.import_playbook: fleetops.neutron_ovs.audit
  vars:
    neutron_ovs_fail_when: totals.needs_action
