---
- name: Mail the summary
  community.general.mail:
    body: "{{ fleet_report_result.messages.mail.body }}"
    subject: "{{ fleet_report_mail.subject | default(fleet_report_result.messages.mail.subject) }}"
    charset: utf-8
  module_defaults:
    community.general.mail: "{{ fleet_report_mail }}"
  delegate_to: localhost
  become: false
  no_log: true  # The module hides its password only where that is spelt right.
  register: __fleet_report_mailed
