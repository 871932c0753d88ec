---
# Takes the command, the watcher and the metrics off the hosts. The journals stay, unless neutron_ovs_purge is true.
- name: Take the command off the hosts
  hosts: "{{ query('fleetops.neutron_ovs.fleet_hosts', neutron_ovs_hosts | default('all')) or '!all' }}"
  gather_facts: false
  become: true
  tasks:
    - name: Run the role, which checks its settings itself
      ansible.builtin.import_role: {name: fleetops.neutron_ovs.host_command, rolespec_validate: false}
      vars:
        host_command_state: absent
