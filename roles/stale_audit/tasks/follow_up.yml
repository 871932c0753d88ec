---
- name: Have Neutron as a witness
  when: stale_audit_result.status == 'findings' and __stale_audit_asks_neutron | bool
  block:
    - name: Ask Neutron about the findings
      fleetops.neutron_ovs.neutron_port_info:
        look: "{{ stale_audit_result }}"
        cloud: "{{ stale_audit_cloud }}"
        host_names: ["{{ stale_audit_neutron_host }}", "{{ inventory_hostname }}"]
      register: __stale_audit_witness
      throttle: 10

    - name: Look again with Neutron's answers
      ansible.builtin.include_tasks: look_again.yml

- name: Note when orphaned rows were first seen
  fleetops.neutron_ovs.ovs_row_sightings:
    sightings: "{{ stale_audit_result.sightings }}"
  register: stale_audit_sightings
  when: stale_audit_result.sightings is defined
