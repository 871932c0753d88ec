---
- name: Audit
  hosts: "{{ '!all' if hostvars.localhost.__neutron_ovs_stopped | default('') else __neutron_ovs_part | default(neutron_ovs_hosts) | default('all') }}"
  gather_facts: false
  become: true
  ignore_unreachable: true
  # Neutron's answers expire after five minutes, so a large fleet goes in batches.
  serial: "{{ 100 if hostvars.localhost.__neutron_ovs_stopped | default('') else neutron_ovs_serial | default(100) }}"
  tasks:
    - name: Audit
      block:
        - name: Run the role, which checks its settings itself
          ansible.builtin.import_role: {name: fleetops.neutron_ovs.stale_audit, rolespec_validate: false}
      rescue:
        - name: Note the failure
          ansible.builtin.import_role: {name: fleetops.neutron_ovs.fleet_report, tasks_from: note_failure}
