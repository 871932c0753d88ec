---
# Only the first play has every host, and it visits none of them. The others have those that need something.
- name: Report
  hosts: "{{ neutron_ovs_hosts | default('all') }}"
  gather_facts: false
  become: true
  ignore_unreachable: true
  pre_tasks:
    - name: Run the role
      ansible.builtin.import_role: {name: fleetops.neutron_ovs.fleet_report, tasks_from: build_and_leave}

- name: Write the metrics
  hosts: "{{ hostvars.localhost.__fleet_report_metrics | default({}) | list or '!all' }}"
  gather_facts: false
  become: true
  ignore_unreachable: true
  tasks:
    - name: Write the metrics
      block:
        - name: Run the role
          ansible.builtin.import_role: {name: fleetops.neutron_ovs.fleet_report, tasks_from: metrics}
      rescue:
        - name: Note that they were not written
          ansible.builtin.set_fact:
            __fleet_report_undelivered: ["The metrics were not written on {{ inventory_hostname }}: {{ ansible_failed_result.msg | default('') }}"]
          delegate_to: localhost
          delegate_facts: true

- name: End
  hosts: "{{ __ending.at_fault if hostvars.localhost.__fleet_report_undelivered | default([]) else __ending.hosts }}"
  gather_facts: false
  vars:
    __ending: "{{ hostvars.localhost.__fleet_report_ending | default({'hosts': '!all'}) }}"
  tasks:
    - name: Run the role
      ansible.builtin.import_role: {name: fleetops.neutron_ovs.fleet_report, tasks_from: end}
