---
- name: Decide how the rollout goes on
  fleetops.neutron_ovs.rollout_progress:
    step: "{{ __agent_patch_step }}"
    progress: "{{ hostvars.localhost.agent_patch_rollout | default({}) }}"
    max_batch: "{{ agent_patch_max_batch }}"
    max_failures: "{{ agent_patch_max_failures }}"
    batch_pause: "{{ agent_patch_batch_pause }}"
    not_after: "{{ agent_patch_not_after }}"
  register: __agent_patch_decided
  run_once: true  # noqa: run-once[task]

# On localhost, where a later play's `hosts` and `serial` can read it.
- name: Keep the progress
  ansible.builtin.set_fact:
    agent_patch_rollout: "{{ __agent_patch_decided.progress }}"
    agent_patch_group: "{{ hostvars.localhost.agent_patch_group if __agent_patch_step != 'plan' else 'neutron_ovs_rollout_%d' % (1000000000 | random) }}"
  delegate_to: localhost
  delegate_facts: true
  run_once: true  # noqa: run-once[task]

# A play that stops by failing would skip the report, so this one ends itself.
- name: Stop the rollout
  ansible.builtin.meta: end_play
  when: hostvars.localhost.agent_patch_rollout.stopped
