---
# Lists the runs in the report folder, or with neutron_ovs_vm those that concern one VM. Changes nothing.
- name: Read the history
  hosts: "{{ neutron_ovs_report_host if awx_job_id is defined and neutron_ovs_report_host is defined else 'localhost' }}"
  gather_facts: false
  become: "{{ inventory_hostname != 'localhost' }}"
  tasks:
    - name: Check the settings
      fleetops.neutron_ovs.check_settings:

    - name: Read the history
      fleetops.neutron_ovs.report_history:
        directory: "{{ __here | realpath if inventory_hostname == 'localhost' else __there }}"
        vm: "{{ neutron_ovs_vm | default(omit) }}"
        fleet: "{{ neutron_ovs_fleet | default(omit) }}"
      vars:
        __here: "{{ neutron_ovs_report_dir | default('neutron-ovs-report') | expanduser }}"
        __there: "{{ neutron_ovs_report_host_dir | default('/var/lib/neutron-ovs-report') }}"
      register: neutron_ovs_result_history

    - name: Show it
      fleetops.neutron_ovs.show_lines:
        lines: "{{ neutron_ovs_result_history.lines }}"
        next_playbook: audit
