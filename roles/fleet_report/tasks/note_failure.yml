---
# For a `rescue`. The host then fails after the report, which Ansible would skip once a whole batch had failed.
- name: Note the failure for the report
  ansible.builtin.set_fact:
    fleet_report_errors: >-
      {{ fleet_report_errors | default([]) + [(__fleet_report_message ~ ' ' ~ __fleet_report_stderr) | trim] }}
  vars:
    __fleet_report_message: "{{ ansible_failed_result.msg | default('A task failed.') }}"
    # Where Python or sudo fails on the host, the cause is only here.
    __fleet_report_stderr: "{{ (ansible_failed_result.module_stderr | default('') | trim).splitlines()[-1:] | join }}"
