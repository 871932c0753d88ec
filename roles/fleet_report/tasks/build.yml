---
- name: Report once for all hosts
  run_once: true  # noqa: run-once[task]
  block:
    # A report is also made when a setting is wrong, and must not show that setting's value.
    - name: Read the settings
      fleetops.neutron_ovs.check_settings:
        roles: [fleet_report]
      register: __fleet_report_checked
      failed_when: false  # The report says it.

    - name: Build the report
      fleetops.neutron_ovs.fleet_report:
        hosts: "{{ [] if fleet_report_sosreports else ansible_play_hosts_all }}"
        sosreports: "{{ fleet_report_sosreports }}"
        from_slices: "{{ fleet_report_from_slices or omit }}"
        playbook: "{{ fleet_report_playbook }}"
        directory: "{{ __fleet_report_settings.dir }}"
        history_dir: "{{ __fleet_report_settings.host_dir if __fleet_report_history_host else '' }}"
        keep_days: "{{ __fleet_report_settings.keep_days }}"
        file_name: "{{ __fleet_report_file_name }}"
        select: "{{ __fleet_report_settings.select }}"
        fail_when: "{{ __fleet_report_settings.fail_when }}"
        excuse_unreachable: "{{ 'unreachable' in __fleet_report_settings.accept_risks }}"
        stopped: "{{ hostvars.localhost.__neutron_ovs_stopped | default('') }}"
        with_metrics: "{{ __fleet_report_settings.textfile_dir | length > 0 and not fleet_report_from_slices }}"
      delegate_to: "{{ __fleet_report_history_host or inventory_hostname }}"
      register: fleet_report_result

    # On localhost, where a later play's `hosts` can read it.
    - name: Set aside what each host needs
      ansible.builtin.set_fact:
        __fleet_report_metrics: "{{ fleet_report_result.metrics }}"
        __fleet_report_ending: "{{ fleet_report_result.ending }}"
        __fleet_report_lines: "{{ fleet_report_result.lines }}"
        __fleet_report_undelivered: []
      delegate_to: localhost
      delegate_facts: true

    - name: Deliver the report
      ansible.builtin.include_tasks: deliver.yml
      when: __fleet_report_copies | length > 0 or fleet_report_result.messages | length > 0
