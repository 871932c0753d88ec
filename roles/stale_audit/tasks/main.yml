---
- name: Check the settings
  fleetops.neutron_ovs.check_settings:
    roles: [stale_audit]
  register: __stale_audit_settings

# Unless Neutron is asked, a healthy host costs one module call.
- name: Audit
  module_defaults:
    fleetops.neutron_ovs.ovs_stale_info: "{{ __stale_audit_settings.options.ovs_stale_info }}"
    fleetops.neutron_ovs.ovs_row_sightings: "{{ __stale_audit_settings.options.ovs_row_sightings }}"
  block:
    # Where Neutron is asked, this look only finds what to ask about: a port's id may be known to Neutron alone.
    - name: Look for stale entries, and at the agent
      fleetops.neutron_ovs.ovs_stale_info:
        agent: "{{ __stale_audit_agent }}"
        for_neutron: "{{ __stale_audit_asks_neutron | bool }}"
        only: "{{ [] if __stale_audit_asks_neutron | bool else __stale_audit_settings.options.ovs_stale_info.only }}"
        settle_seconds: "{{ 0 if __stale_audit_asks_neutron | bool else stale_audit_settle_seconds }}"
      register: stale_audit_result

    - name: Ask Neutron and look again
      ansible.builtin.include_tasks: with_neutron.yml
      when: stale_audit_result.observed_at is defined and __stale_audit_asks_neutron | bool

    - name: Do that once more where the host and Neutron differ, since a change may have been on its way
      ansible.builtin.include_tasks: with_neutron.yml
      when: stale_audit_result.to_compare.suspects | default([]) | length > 0

    - name: Note when orphaned rows were first seen
      fleetops.neutron_ovs.ovs_row_sightings:
        sightings: "{{ stale_audit_result.sightings }}"
      register: stale_audit_sightings
      when: stale_audit_result.sightings is defined
