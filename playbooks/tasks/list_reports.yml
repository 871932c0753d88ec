---
- name: List the reports
  ansible.builtin.set_fact:
    __neutron_ovs_reports: "{{ query('fleetops.neutron_ovs.sosreports', __folder) }}"
  vars:
    __folder: "{{ neutron_ovs_sosreports | mandatory('Set neutron_ovs_sosreports to a folder.') }}"
