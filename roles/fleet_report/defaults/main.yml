---
# Written by `make generate`. The settings are declared in plugins/.
fleet_report_playbook: "audit"
fleet_report_from_slices: {}
fleet_report_sosreports: []
fleet_report_textfile_dir: "{{ neutron_ovs_textfile_dir | default('') }}"
fleet_report_keep_days: "{{ neutron_ovs_keep_days | default(90) }}"
fleet_report_fleet: "{{ neutron_ovs_fleet | default('') }}"
fleet_report_note: "{{ neutron_ovs_note | default('') }}"
fleet_report_accept_risks: "{{ neutron_ovs_accept_risks | default([]) }}"
fleet_report_dir: "{{ neutron_ovs_report_dir | default('neutron-ovs-report') }}"
fleet_report_host: "{{ neutron_ovs_report_host | default('') }}"
fleet_report_host_dir: "{{ neutron_ovs_report_host_dir | default('/var/lib/neutron-ovs-report') }}"
fleet_report_webhook: "{{ neutron_ovs_webhook | default('') }}"
fleet_report_mail: "{{ neutron_ovs_mail | default({}) }}"
fleet_report_select: "{{ neutron_ovs_select | default('') }}"
fleet_report_fail_when: "{{ neutron_ovs_fail_when | default('') }}"
