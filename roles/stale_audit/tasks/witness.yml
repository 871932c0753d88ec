---
- name: Ask Neutron about the findings
  fleetops.neutron_ovs.neutron_port_info:
    look: "{{ stale_audit_result }}"
    host_names:
      - "{{ stale_audit_neutron_host }}"
      - "{{ stale_audit_result.agent.neutron_host | default('') }}"
      - "{{ stale_audit_result.hostname }}"
      - "{{ inventory_hostname }}"
    cloud: "{{ stale_audit_cloud }}"
    admin_role: "{{ stale_audit_admin_role }}"
    timeout: "{{ stale_audit_timeout }}"
  register: __stale_audit_witness
  throttle: 10

- name: Look again with Neutron's answers
  fleetops.neutron_ovs.ovs_stale_info:
    neutron: "{{ __stale_audit_witness.answers }}"
  register: stale_audit_result
