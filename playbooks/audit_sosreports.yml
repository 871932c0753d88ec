---
# Audits each sosreport, bundle or pasted output in the controller's folder neutron_ovs_sosreports.
- name: Audit sosreports
  hosts: localhost
  gather_facts: false
  vars:
    __neutron_ovs_names: "{{ __settings.vm_names }}"
  tasks:
    - name: Check the settings
      fleetops.neutron_ovs.check_settings:
        roles: [fleet_report]
        modules: [ovs_sosreport_info]
        hosts: []
      register: __settings

    - name: List the reports
      ansible.builtin.import_tasks: tasks/list_reports.yml

    - name: Look up the VMs that only, spare and accepted name
      ansible.builtin.include_role: {name: fleetops.neutron_ovs.vm_path, tasks_from: find_in_reports, rolespec_validate: false}
      when: __neutron_ovs_names | length > 0

    - name: Read the reports
      block:
        - name: Read each report
          fleetops.neutron_ovs.ovs_sosreport_info:
            path: "{{ item.path }}"
            member: "{{ item.member }}"
            known_vms: "{{ vm_path_fleet.known_vms | default(omit) }}"
          module_defaults:
            fleetops.neutron_ovs.ovs_sosreport_info: "{{ __settings.options.ovs_sosreport_info }}"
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
