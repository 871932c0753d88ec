---
- name: Have Neutron as a witness
  ansible.builtin.include_tasks: witness.yml
  when: stale_audit_result.status == 'findings' and __stale_audit_asks_neutron | bool

- name: Note when orphaned rows were first seen
  fleetops.neutron_ovs.ovs_row_sightings:
    bridge: "{{ stale_audit_bridge }}"
    sightings: "{{ stale_audit_result.sightings }}"
  when: stale_audit_result.sightings is defined
