---
# A step of AWX's nightly workflow. It makes one report of what the slices of the job before it have seen.
- name: Require hosts
  hosts: "{{ query('fleetops.neutron_ovs.fleet_hosts', neutron_ovs_hosts | default('all'), never_sliced=true)[:1] or '!all' }}"
  gather_facts: false
  tasks:
    - name: Check the settings
      fleetops.neutron_ovs.check_settings:
        roles: [fleet_report]
        modules: [ovs_stale]

- name: Report
  ansible.builtin.import_playbook: plays/report.yml
  vars:
    fleet_report_playbook: "{{ neutron_ovs_result_pending | default('audit') }}"
    fleet_report_from_slices:
      kinds: "{{ neutron_ovs_kinds | default(['flows', 'row', 'misdirected']) }}"
      rewire: "{{ neutron_ovs_rewire | default(false) }}"
      max_ports: "{{ neutron_ovs_max_ports | default(100) }}"
    # The audit that follows a clean-up tells of what is left, and of hosts that are down.
    fleet_report_fail_when: "{{ neutron_ovs_fail_when | default('') if fleet_report_playbook == 'audit' else '' }}"
    fleet_report_accept_risks: "{{ neutron_ovs_accept_risks | default([]) if fleet_report_playbook == 'audit' else ['unreachable'] }}"
