---
# For a `rescue`. The host then fails after the report, which Ansible would skip once a whole batch had failed.
- name: Note the failure for the report
  ansible.builtin.set_fact:
    fleet_report_errors: "{{ fleet_report_errors | default([]) + [ansible_failed_result.msg | default('A task failed.')] }}"
