---
# Puts the command neutron-ovs on the hosts, and the watcher if neutron_ovs_watcher asks for it.
# A setting that is not given keeps the value that the host has.
- name: Install the command
  hosts: "{{ query('fleetops.neutron_ovs.fleet_hosts', neutron_ovs_hosts | default('all')) or '!all' }}"
  gather_facts: false
  become: true
  tasks:
    - name: Run the role, which checks its settings itself
      ansible.builtin.import_role: {name: fleetops.neutron_ovs.host_command, rolespec_validate: false}
      vars:
        host_command_state: present
