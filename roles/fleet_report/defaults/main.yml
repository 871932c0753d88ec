---
# Written by `make generate`. The settings are declared in plugins/.
fleet_report_playbook: "audit"
fleet_report_sosreports: []
fleet_report_accept_risks: "{{ neutron_ovs_accept_risks | default([]) }}"
fleet_report_dir: "{{ neutron_ovs_report_dir | default('neutron-ovs-report') }}"
fleet_report_host: "{{ neutron_ovs_report_host | default('') }}"
fleet_report_host_dir: "{{ neutron_ovs_report_host_dir | default('/var/lib/neutron-ovs-report') }}"
fleet_report_select: "{{ neutron_ovs_select | default('') }}"
fleet_report_fail_when: "{{ neutron_ovs_fail_when | default('') }}"
fleet_report_textfile_dir: "{{ neutron_ovs_textfile_dir | default('') }}"
