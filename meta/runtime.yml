---
requires_ansible: ">=2.15.0"
plugin_routing:
  modules:
    neutron_agent_info: {action_plugin: fleetops.neutron_ovs.ovs_stale}
    neutron_agent_package: {action_plugin: fleetops.neutron_ovs.ovs_stale}
    neutron_agent_patch: {action_plugin: fleetops.neutron_ovs.ovs_stale}
    neutron_agent_restart: {action_plugin: fleetops.neutron_ovs.ovs_stale}
    neutron_agent_rollout: {action_plugin: fleetops.neutron_ovs.ovs_stale}
    neutron_ovs_command: {action_plugin: fleetops.neutron_ovs.ovs_stale}
    ovs_row_sightings: {action_plugin: fleetops.neutron_ovs.ovs_stale}
    ovs_stale_info: {action_plugin: fleetops.neutron_ovs.ovs_stale}
    ovs_stale_restore: {action_plugin: fleetops.neutron_ovs.ovs_stale}
    ovs_vm_info: {action_plugin: fleetops.neutron_ovs.ovs_stale}
    ovs_why_info: {action_plugin: fleetops.neutron_ovs.ovs_stale}
    report_history: {action_plugin: fleetops.neutron_ovs.ovs_stale}
# For module_defaults. Each group's modules share the options that the comment names.
action_groups:
  host:  # state_dir, timeout
    - neutron_agent_info
    - neutron_agent_package
    - neutron_agent_patch
    - neutron_agent_restart
    - neutron_agent_rollout
    - neutron_agent_export
    - neutron_ovs_command
    - ovs_row_sightings
    - ovs_stale
    - ovs_stale_info
    - ovs_stale_restore
    - ovs_vm_info
    - ovs_why_info
  switch:  # bridge, ovs_command_prefix, ovs_run_dir
    - neutron_agent_info
    - neutron_agent_restart
    - neutron_agent_rollout
    - ovs_stale
    - ovs_stale_info
    - ovs_vm_info
    - ovs_why_info
  survey:  # only, spare, max_findings, settle_seconds, min_row_age, libvirt_uri, libvirt_command_prefix
    - ovs_stale
    - ovs_stale_info
  agent:  # site_packages, service, container
    - neutron_agent_info
    - neutron_agent_package
    - neutron_agent_patch
    - neutron_agent_restart
    - neutron_agent_rollout
    - neutron_agent_export
