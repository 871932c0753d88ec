---
# Says why the VM neutron_ovs_vm cannot be reached. Changes nothing.
- name: Find the hosts on the path
  hosts: "{{ __vm_path_among[:1] or '!all' }}"
  gather_facts: false
  vars: &every_host
    __vm_path_among: "{{ [] if neutron_ovs_sosreports is defined else query('fleetops.neutron_ovs.fleet_hosts', neutron_ovs_hosts | default('all')) }}"
  tasks:
    - name: Ask Neutron
      ansible.builtin.import_role: {name: fleetops.neutron_ovs.vm_path, tasks_from: choose_hosts, rolespec_validate: false}

- name: Ask those hosts
  hosts: "{{ hostvars.localhost.__vm_path_hosts | default('!all') }}"
  gather_facts: false
  become: true
  ignore_unreachable: true
  vars:
    __vm_path_may_widen: "{{ hostvars.localhost.__vm_path_is_narrowed | bool }}"
  tasks: &asking
    - name: Run the role, which checks its settings itself
      ansible.builtin.import_role: {name: fleetops.neutron_ovs.vm_path, rolespec_validate: false}

- name: Ask every host, since the VM is not where Neutron has it
  hosts: "{{ __vm_path_among if hostvars.localhost.__vm_path_is_astray | default(false) else '!all' }}"
  gather_facts: false
  become: true
  ignore_unreachable: true
  vars: *every_host
  tasks: *asking

- name: Read sosreports or pasted text
  hosts: "{{ 'localhost' if neutron_ovs_sosreports is defined else '!all' }}"
  gather_facts: false
  tasks:
    - name: List the reports
      ansible.builtin.import_tasks: tasks/list_reports.yml

    - name: Run the role
      ansible.builtin.import_role: {name: fleetops.neutron_ovs.vm_path, tasks_from: in_reports, rolespec_validate: false}
