---
# For a playbook that undoes in batches: only a host that has the run proves anything.
- name: Check the settings
  fleetops.neutron_ovs.check_settings:
    roles: [stale_restore]
  register: __stale_restore_settings

- name: See whether this host has the run
  fleetops.neutron_ovs.ovs_stale_restore:
    run_id: ""
  module_defaults:
    fleetops.neutron_ovs.ovs_stale_restore: "{{ __stale_restore_settings.options.ovs_stale_restore }}"
  register: __stale_restore_glance
  failed_when: false  # The undo itself says what is wrong.

- name: Find the fleet's last run
  ansible.builtin.set_fact:
    __stale_restore_last: "{{ ansible_play_batch | zip(__stale_restore_glances) | fleetops.neutron_ovs.last_run }}"
  vars:
    __stale_restore_glances: "{{ ansible_play_batch | map('extract', hostvars, '__stale_restore_glance') | map('default', {}) | list }}"
  when: stale_restore_run_id == 'last'
  run_once: true  # noqa: run-once[task]

- name: Note how pressing it is
  ansible.builtin.set_fact:
    __neutron_ovs_urgency: "{{ __stale_restore_glance.runs | default([]) | selectattr('run_id', 'eq', __stale_restore_wanted | string) | list | length }}"
