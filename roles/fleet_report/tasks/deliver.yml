---
- name: Copy the report to its host
  ansible.builtin.copy:
    src: "{{ item }}"
    dest: "{{ fleet_report_host_dir }}/"
    mode: "0644"
  loop: "{{ fleet_report_result.files }}"
  delegate_to: "{{ fleet_report_host }}"
  run_once: true  # noqa: run-once[task]
  ignore_unreachable: false
  check_mode: false
  changed_when: false
  diff: false
