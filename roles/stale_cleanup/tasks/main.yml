---
- name: Check the settings
  fleetops.neutron_ovs.check_settings:
    roles: [stale_cleanup]
  register: __stale_cleanup_settings

# Kept on localhost, so that every batch of a serial play has the same one.
- name: Name the run
  ansible.builtin.set_fact:
    __stale_cleanup_id: "{{ hostvars.localhost.__stale_cleanup_id | default(__stale_cleanup_new_id) }}"
  delegate_to: localhost
  delegate_facts: true
  run_once: true  # noqa: run-once[task]

- name: Clean up
  module_defaults:
    fleetops.neutron_ovs.neutron_agent_info: "{{ __stale_cleanup_settings.options.neutron_agent_info }}"
    fleetops.neutron_ovs.ovs_stale: "{{ __stale_cleanup_settings.options.ovs_stale }}"
    fleetops.neutron_ovs.ovs_stale_info: "{{ __stale_cleanup_settings.options.ovs_stale_info }}"
  block:
    - name: Look at the agent
      fleetops.neutron_ovs.neutron_agent_info:
      register: stale_cleanup_agent

    - name: Look, and ask Neutron
      ansible.builtin.include_tasks: with_neutron.yml
      when: stale_cleanup_agent is reachable and __stale_cleanup_asks_neutron | bool

    - name: Remove stale entries
      fleetops.neutron_ovs.ovs_stale:
        run_id: "{{ stale_cleanup_run_id or hostvars.localhost.__stale_cleanup_id }}"
        approved: "{{ __stale_cleanup_approval.ids | default(omit) }}"
        approval: "{{ __stale_cleanup_approval.description | default(omit) }}"
        neutron: "{{ __stale_cleanup_answers if __stale_cleanup_asks_neutron | bool else omit }}"
      register: stale_cleanup_result
      when: stale_cleanup_agent is reachable

    - name: See whether Neutron now expects a removed row's port
      ansible.builtin.include_tasks: rescue_rows.yml
      when: stale_cleanup_result.removed.rows | default(0) > 0 and __stale_cleanup_asks_neutron | bool and not ansible_check_mode
