---
# Kept on localhost, where the next play's `hosts` and `serial` can read it.
- name: Plan the rollout
  ansible.builtin.set_fact:
    agent_patch_rollout: >-
      {{ ansible_play_hosts | map('extract', hostvars, 'agent_patch_due') | select('defined') | select | list
         | fleetops.neutron_ovs.rollout_plan(agent_patch_max_batch | int) }}
    agent_patch_group: "neutron_ovs_rollout_{{ 1000000000 | random }}"
    __agent_patch_failed: []
  delegate_to: localhost
  delegate_facts: true
  run_once: true  # noqa: run-once[task]

- name: Line the hosts up
  ansible.builtin.add_host:
    name: "{{ item }}"
    groups: "{{ hostvars.localhost.agent_patch_group }}"
  loop: "{{ __agent_patch_rollout.hosts }}"
  changed_when: false
