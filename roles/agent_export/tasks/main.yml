---
- name: Check the settings
  fleetops.neutron_ovs.check_settings:
    roles: [agent_export]
  register: __agent_export_settings

- name: Export the fixes for this host's source
  fleetops.neutron_ovs.neutron_agent_export:
  module_defaults:
    fleetops.neutron_ovs.neutron_agent_export: "{{ __agent_export_settings.options.neutron_agent_export }}"
  register: agent_export_result

- name: Show the files
  ansible.builtin.debug:
    msg: "{{ __agent_export_files or 'No agent of these hosts needs a fix.' }}"
  vars:
    __agent_export_files: "{{ ansible_play_hosts | map('extract', hostvars, ['agent_export_result', 'files']) | flatten | unique }}"
  run_once: true  # noqa: run-once[task]
