---
# A play that stops by failing would skip the report, so this one ends itself.
- name: Count the failures
  ansible.builtin.set_fact:
    __agent_patch_failed: >-
      {{ hostvars.localhost.__agent_patch_failed + ansible_play_batch | zip(__agent_patch_outcomes)
         | rejectattr('1', 'in', ['changed', 'restarted']) | map('first') | list }}
  vars:
    __agent_patch_outcomes: "{{ ansible_play_batch | map('extract', hostvars, 'agent_patch_outcome') | list }}"
  delegate_to: localhost
  delegate_facts: true
  run_once: true  # noqa: run-once[task]

- name: Stop the rollout
  ansible.builtin.meta: end_play
  when: >-
    hostvars.localhost.__agent_patch_failed | length > agent_patch_max_failures | int
    or hostvars.localhost.__agent_patch_failed | intersect(__agent_patch_rollout.canaries) | length > 0
