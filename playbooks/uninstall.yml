---
# Takes the command, the watcher, the metrics and all state off the hosts. Their clean-ups can then not be undone.
- name: Take everything off the hosts
  hosts: "{{ query('fleetops.neutron_ovs.fleet_hosts', neutron_ovs_hosts | default('all')) or '!all' }}"
  gather_facts: false
  become: true
  tasks:
    - name: Run the role, which checks its settings itself
      ansible.builtin.import_role: {name: fleetops.neutron_ovs.host_command, rolespec_validate: false}
      vars:
        host_command_state: absent
