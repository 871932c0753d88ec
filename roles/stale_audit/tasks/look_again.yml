---
# Behind an include, because a skipped task would still overwrite what it registers.
- name: Look again with Neutron's answers
  fleetops.neutron_ovs.ovs_stale_info:
    agent: "{{ __stale_audit_agent }}"
    neutron: "{{ __stale_audit_witness.answers }}"
  register: stale_audit_result
