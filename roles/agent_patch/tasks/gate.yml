---
# A canary that turned out to need nothing has proved nothing.
- name: Judge the host
  ansible.builtin.set_fact:
    __agent_patch_passed: >-
      {{ agent_patch_outcome in ['changed', 'restarted']
         or (agent_patch_outcome == 'unchanged' and agent_patch_agent is reachable and fleet_report_errors is not defined
             and inventory_hostname not in __agent_patch_rollout.canaries) }}

- name: Count the failures
  ansible.builtin.set_fact:
    __agent_patch_failed: >-
      {{ hostvars.localhost.__agent_patch_failed + ansible_play_batch | zip(__agent_patch_passes)
         | rejectattr('1') | map('first') | list }}
  vars:
    __agent_patch_passes: "{{ ansible_play_batch | map('extract', hostvars, '__agent_patch_passed') | map('bool') | list }}"
  delegate_to: localhost
  delegate_facts: true
  run_once: true  # noqa: run-once[task]

# A play that stops by failing would skip the report, so this one ends itself.
- name: Stop the rollout
  ansible.builtin.meta: end_play
  when: >-
    hostvars.localhost.__agent_patch_failed | length > agent_patch_max_failures | int
    or hostvars.localhost.__agent_patch_failed | intersect(__agent_patch_rollout.canaries) | length > 0
