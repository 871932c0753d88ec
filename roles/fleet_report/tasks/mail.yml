---
- name: Mail the summary
  community.general.mail:
    body: "{{ fleet_report_result.markdown }}"
    subject: "{{ fleet_report_mail.subject | default(fleet_report_result.markdown.splitlines()[0][2:]) }}"
    charset: utf-8
  module_defaults:
    community.general.mail: "{{ fleet_report_mail }}"
  delegate_to: localhost
  become: false
  register: __fleet_report_mailed
