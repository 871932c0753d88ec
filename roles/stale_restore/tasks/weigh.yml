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

- name: Note how pressing it is
  ansible.builtin.set_fact:
    __neutron_ovs_urgency: "{{ __stale_restore_glance.runs | default([]) | selectattr('run_id', 'eq', stale_restore_run_id | string) | list | length }}"
