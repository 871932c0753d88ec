---
- name: Report
  hosts: "{{ neutron_ovs_hosts | default('all') }}"
  gather_facts: false
  become: true
  ignore_unreachable: true
  tasks:
    - name: Run the role
      # Its module checks the same settings, once for the whole fleet.
      ansible.builtin.import_role: {name: fleetops.neutron_ovs.fleet_report, rolespec_validate: false}
