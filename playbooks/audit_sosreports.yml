---
# Audits each sosreport, bundle or pasted output in the controller's folder neutron_ovs_sosreports.
- name: Audit sosreports
  hosts: localhost
  gather_facts: false
  vars:
    __neutron_ovs_names: >-
      {{ [neutron_ovs_only | default([]), neutron_ovs_spare | default([])] | fleetops.neutron_ovs.names_to_look_up }}
  tasks:
    - name: Check the names of the settings
      fleetops.neutron_ovs.check_settings:

    - name: List the reports
      ansible.builtin.import_tasks: tasks/list_reports.yml

    - name: Look up the VMs that only and spare name
      ansible.builtin.include_role: {name: fleetops.neutron_ovs.vm_path, tasks_from: find_in_reports, rolespec_validate: false}
      when: __neutron_ovs_names | length > 0

    - name: Read the reports
      block:
        - name: Read each report
          fleetops.neutron_ovs.ovs_sosreport_info:
            path: "{{ item.path }}"
            member: "{{ item.member }}"
            bridge: "{{ neutron_ovs_bridge | default(omit) }}"
            only: "{{ neutron_ovs_only | default(omit) }}"
            spare: "{{ neutron_ovs_spare | default(omit) }}"
            known_vms: "{{ vm_path_fleet.known_vms | default(omit) }}"
            max_findings: "{{ neutron_ovs_max_findings | default(omit) }}"
            max_bytes: "{{ neutron_ovs_max_bytes | default(omit) }}"
          loop: "{{ __neutron_ovs_reports }}"
          loop_control: {label: "{{ item.name }}"}
          register: __reports
      rescue:
        - name: Go on with those that could be read
          ansible.builtin.debug:
            msg: The report lists the others as failed.

    - name: Report
      ansible.builtin.import_role: {name: fleetops.neutron_ovs.fleet_report}
      vars:
        fleet_report_playbook: audit_sosreports
        fleet_report_sosreports: "{{ __reports.results }}"
