---
# Kept on localhost, so that every batch of a serial play has the same one.
- name: Name the run
  ansible.builtin.set_fact:
    __stale_cleanup_id: "{{ hostvars.localhost.__stale_cleanup_id | default(__stale_cleanup_new_id) }}"
  delegate_to: localhost
  delegate_facts: true
  run_once: true  # noqa: run-once[task]

- name: Clean up
  module_defaults:
    group/fleetops.neutron_ovs.host:
      state_dir: "{{ stale_cleanup_state_dir }}"
      timeout: "{{ stale_cleanup_timeout }}"
    group/fleetops.neutron_ovs.switch:
      bridge: "{{ stale_cleanup_bridge }}"
      ovs_command_prefix: "{{ stale_cleanup_ovs_command_prefix }}"
      ovs_run_dir: "{{ stale_cleanup_ovs_run_dir }}"
    group/fleetops.neutron_ovs.survey:
      only: "{{ stale_cleanup_only }}"
      spare: "{{ stale_cleanup_spare }}"
      max_findings: "{{ stale_cleanup_max_findings }}"
      settle_seconds: "{{ stale_cleanup_settle_seconds }}"
      min_row_age: "{{ stale_cleanup_min_row_age }}"
      libvirt_uri: "{{ stale_cleanup_libvirt_uri }}"
      libvirt_command_prefix: "{{ stale_cleanup_libvirt_command_prefix }}"
    group/fleetops.neutron_ovs.agent:
      site_packages: "{{ stale_cleanup_site_packages }}"
      service: "{{ stale_cleanup_service }}"
      container: "{{ stale_cleanup_container }}"
  block:
    - name: Look at the agent
      fleetops.neutron_ovs.neutron_agent_info:
      register: stale_cleanup_agent

    - name: Have Neutron as a witness
      ansible.builtin.include_tasks: witness.yml
      when: stale_cleanup_agent is reachable and __stale_cleanup_asks_neutron | bool

    - name: Remove stale entries
      fleetops.neutron_ovs.ovs_stale:
        run_id: "{{ stale_cleanup_run_id or hostvars.localhost.__stale_cleanup_id }}"
        max_ports: "{{ stale_cleanup_max_ports }}"
        keep_runs: "{{ stale_cleanup_keep_runs }}"
        kinds: "{{ stale_cleanup_kinds }}"
        rewire: "{{ stale_cleanup_rewire }}"
        approved: >-
          {{ query('fleetops.neutron_ovs.approved_findings', stale_cleanup_approved_from)
             if stale_cleanup_approved_from else omit }}
        neutron: "{{ __stale_cleanup_answers if __stale_cleanup_asks_neutron | bool else omit }}"
      register: stale_cleanup_result
      when: stale_cleanup_agent is reachable
