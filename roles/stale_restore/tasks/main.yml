---
- name: Check the settings
  fleetops.neutron_ovs.check_settings:
    roles: [stale_restore]
  register: __stale_restore_settings

- name: Undo the run, or list the runs
  fleetops.neutron_ovs.ovs_stale_restore:
  module_defaults:
    fleetops.neutron_ovs.ovs_stale_restore: "{{ __stale_restore_settings.options.ovs_stale_restore }}"
  register: stale_restore_result
