---
- name: End
  vars:
    __fleet_report_failures: "{{ hostvars.localhost.__fleet_report_ending.failures }}"
    __fleet_report_problems: "{{ hostvars.localhost.__fleet_report_ending.problems + hostvars.localhost.__fleet_report_undelivered }}"
  block:
    - name: Fail each host that needs attention
      ansible.builtin.fail:
        msg: "{{ __fleet_report_failures[inventory_hostname] }}"
      when: inventory_hostname in __fleet_report_failures

    - name: Fail the job
      ansible.builtin.fail:
        msg: "{{ __fleet_report_problems | join(' ') }}"
      when: __fleet_report_problems | length > 0
      run_once: true  # noqa: run-once[task]
  always:
    - name: Show the report
      fleetops.neutron_ovs.show_lines:
        lines: "{{ hostvars.localhost.__fleet_report_lines + hostvars.localhost.__fleet_report_undelivered }}"
      run_once: true  # noqa: run-once[task]
