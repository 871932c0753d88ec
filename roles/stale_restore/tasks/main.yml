---
- name: Check the settings
  fleetops.neutron_ovs.check_settings:
    roles: [stale_restore]
  register: __stale_restore_settings

- name: Find the last run
  ansible.builtin.include_tasks: weigh.yml
  when: stale_restore_run_id == 'last' and __stale_restore_glance is not defined

- name: Undo the run, or list the runs
  fleetops.neutron_ovs.ovs_stale_restore:
    run_id: "{{ __stale_restore_wanted }}"
  module_defaults:
    fleetops.neutron_ovs.ovs_stale_restore: "{{ __stale_restore_settings.options.ovs_stale_restore }}"
  register: stale_restore_result
