---
- name: Report
  hosts: "{{ neutron_ovs_hosts | default('all') }}"
  gather_facts: false
  become: true
  ignore_unreachable: true
  roles:
    - fleetops.neutron_ovs.fleet_report
