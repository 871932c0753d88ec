---
# Written by `make generate`. The settings are declared in plugins/.
agent_export_timeout: "{{ neutron_ovs_timeout | default(30) }}"
agent_export_state_dir: "{{ neutron_ovs_state_dir | default('/var/lib/neutron-ovs-remediation') }}"
agent_export_site_packages: "{{ neutron_ovs_site_packages | default('') }}"
agent_export_service: "{{ neutron_ovs_service | default('') }}"
agent_export_container: "{{ neutron_ovs_container | default('') }}"
agent_export_fixes: "{{ neutron_ovs_fixes | default(['auto']) }}"
agent_export_export_dir: "{{ neutron_ovs_export_dir | default('neutron-ovs-export') }}"
