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
  fleetops.neutron_ovs.show_lines:
    lines: "{{ [__agent_export_files, __agent_export_advice] | flatten if __agent_export_files else ['No agent of these hosts needs a fix.'] }}"
    next_playbook: audit
  vars:
    __agent_export_files: "{{ ansible_play_hosts | map('extract', hostvars, ['agent_export_result', 'files']) | flatten | unique }}"
    __agent_export_advice: Put these into your own build and deploy it. An audit then shows the fix as running.
  run_once: true  # noqa: run-once[task]
