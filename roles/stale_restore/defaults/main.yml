---
# Written by `make generate`. The settings are declared in plugins/.
stale_restore_timeout: "{{ neutron_ovs_timeout | default(30) }}"
stale_restore_state_dir: "{{ neutron_ovs_state_dir | default('/var/lib/neutron-ovs-remediation') }}"
stale_restore_ovs_command_prefix: "{{ neutron_ovs_ovs_command_prefix | default([]) }}"
stale_restore_ovs_run_dir: "{{ neutron_ovs_ovs_run_dir | default('') }}"
stale_restore_only: "{{ neutron_ovs_only | default([]) }}"
stale_restore_fleet: "{{ neutron_ovs_fleet | default('') }}"
stale_restore_note: "{{ neutron_ovs_note | default('') }}"
stale_restore_run_id: "{{ neutron_ovs_run_id | default('') }}"
