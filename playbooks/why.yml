---
# Says why the VM neutron_ovs_vm cannot be reached. Changes nothing.
- name: Ask every host
  hosts: "{{ '!all' if neutron_ovs_sosreports is defined else query('fleetops.neutron_ovs.fleet_hosts', neutron_ovs_hosts | default('all')) or '!all' }}"
  gather_facts: false
  become: true
  ignore_unreachable: true
  tasks:
    - name: Run the role, which checks its settings itself
      ansible.builtin.import_role: {name: fleetops.neutron_ovs.vm_path, rolespec_validate: false}

- name: Read sosreports or pasted text
  hosts: "{{ 'localhost' if neutron_ovs_sosreports is defined else '!all' }}"
  gather_facts: false
  tasks:
    - name: List the reports
      ansible.builtin.import_tasks: tasks/list_reports.yml

    - name: Run the role
      ansible.builtin.import_role: {name: fleetops.neutron_ovs.vm_path, tasks_from: in_reports, rolespec_validate: false}
