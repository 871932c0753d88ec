---
- name: Write the metrics
  ansible.builtin.copy:
    content: "{{ hostvars.localhost.__fleet_report_metrics[inventory_hostname] }}"
    dest: "{{ fleet_report_textfile_dir }}/neutron_ovs.prom"
    mode: "0644"
  when: inventory_hostname in hostvars.localhost.__fleet_report_metrics
  changed_when: false
  diff: false
