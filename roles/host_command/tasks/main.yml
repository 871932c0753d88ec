---
- name: Check the settings
  fleetops.neutron_ovs.check_settings:
    roles: [host_command]
  register: __host_command_settings

- name: Install or remove
  fleetops.neutron_ovs.neutron_ovs_command:
    state: "{{ host_command_state }}"
  module_defaults:
    fleetops.neutron_ovs.neutron_ovs_command: "{{ __host_command_settings.named }}"
  register: host_command_result

- name: Say what the hosts have
  fleetops.neutron_ovs.show_lines:
    lines: "{{ __host_command_lines[host_command_state] + __host_command_notes + __host_command_failed }}"
    next_playbook: "{{ 'audit' if host_command_state == 'present' else omit }}"
  run_once: true  # noqa: run-once[task]
