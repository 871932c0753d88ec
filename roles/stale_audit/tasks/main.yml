---
# A healthy host costs one module call. All else is behind one include.
- name: Audit
  module_defaults:
    group/fleetops.neutron_ovs.host:
      state_dir: "{{ stale_audit_state_dir }}"
      timeout: "{{ stale_audit_timeout }}"
    group/fleetops.neutron_ovs.switch:
      bridge: "{{ stale_audit_bridge }}"
      ovs_command_prefix: "{{ stale_audit_ovs_command_prefix }}"
      ovs_run_dir: "{{ stale_audit_ovs_run_dir }}"
    group/fleetops.neutron_ovs.survey:
      only: "{{ stale_audit_only }}"
      spare: "{{ stale_audit_spare }}"
      max_findings: "{{ stale_audit_max_findings }}"
      settle_seconds: "{{ stale_audit_settle_seconds }}"
      min_row_age: "{{ stale_audit_min_row_age }}"
      libvirt_uri: "{{ stale_audit_libvirt_uri }}"
      libvirt_command_prefix: "{{ stale_audit_libvirt_command_prefix }}"
    fleetops.neutron_ovs.ovs_stale_info:
      agent:
        site_packages: "{{ stale_audit_site_packages }}"
        service: "{{ stale_audit_service }}"
        container: "{{ stale_audit_container }}"
  block:
    # Where Neutron is asked, this look only finds what to ask about: a port's id may be known to Neutron alone.
    - name: Look for stale entries, and at the agent
      fleetops.neutron_ovs.ovs_stale_info:
        only: "{{ [] if __stale_audit_asks_neutron | bool else stale_audit_only }}"
        settle_seconds: "{{ 0 if __stale_audit_asks_neutron | bool else stale_audit_settle_seconds }}"
      register: stale_audit_result

    - name: Follow up the findings
      ansible.builtin.include_tasks: follow_up.yml
      when: >-
        stale_audit_result.sightings is defined
        or (stale_audit_result.status | default('') == 'findings' and __stale_audit_asks_neutron | bool)
