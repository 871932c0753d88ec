---
- name: Undo the run, or list the runs
  fleetops.neutron_ovs.ovs_stale_restore:
    run_id: "{{ stale_restore_run_id }}"
    state_dir: "{{ stale_restore_state_dir }}"
    timeout: "{{ stale_restore_timeout }}"
    ovs_command_prefix: "{{ stale_restore_ovs_command_prefix }}"
    ovs_run_dir: "{{ stale_restore_ovs_run_dir }}"
  register: stale_restore_result
