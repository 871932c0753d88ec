---
# Audits each sosreport, archived or unpacked, in the controller's folder neutron_ovs_sosreports.
- name: Audit sosreports
  hosts: localhost
  gather_facts: false
  vars:
    # Relative to where ansible-playbook was started, not to this file.
    __folder: "{{ neutron_ovs_sosreports | mandatory('Set neutron_ovs_sosreports to a folder.') | expanduser | realpath }}"
  tasks:
    - name: Check the names of the settings
      fleetops.neutron_ovs.check_settings:

    - name: List the reports
      ansible.builtin.find:
        paths: "{{ __folder }}"
        file_type: any
        excludes: ["*.md5", "*.sha256"]
      register: __listing
      failed_when: __listing.matched == 0

    - name: Read the reports
      block:
        - name: Read each report
          fleetops.neutron_ovs.ovs_sosreport_info:
            path: "{{ item }}"
            bridge: "{{ neutron_ovs_bridge | default(omit) }}"
            only: "{{ neutron_ovs_only | default(omit) }}"
            spare: "{{ neutron_ovs_spare | default(omit) }}"
            max_findings: "{{ neutron_ovs_max_findings | default(omit) }}"
            max_bytes: "{{ neutron_ovs_max_bytes | default(omit) }}"
          loop: "{{ __listing.files | map(attribute='path') | sort }}"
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
