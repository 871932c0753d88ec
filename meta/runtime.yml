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
