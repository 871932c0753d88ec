---
# Writes the fixes for the source that the hosts run into neutron_ovs_export_dir. Changes no host.
- name: Export the fixes
  hosts: "{{ query('fleetops.neutron_ovs.fleet_hosts', neutron_ovs_hosts | default('all')) or '!all' }}"
  gather_facts: false
  become: true
  tasks:
    - name: Run the role, which checks its settings itself
      ansible.builtin.import_role: {name: fleetops.neutron_ovs.agent_export, rolespec_validate: false}
