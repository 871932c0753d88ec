---
- name: Note the failure
  ansible.builtin.import_role: {name: fleetops.neutron_ovs.fleet_report, tasks_from: note_failure}

- name: Stop the run
  ansible.builtin.set_fact:
    __neutron_ovs_stopped: The run stopped before it changed any host, because a setting is wrong.
  delegate_to: localhost
  delegate_facts: true
