---
# For the hosts of the calling play at once. The playbook patch_agent adds canaries and batches.
- name: Forget an earlier turn
  ansible.builtin.set_fact:
    agent_patch_turn: {}

- name: Check the settings
  fleetops.neutron_ovs.check_settings:
    roles: [agent_patch]
  register: __agent_patch_settings

- name: Check the agent, then change and restart it, or roll back
  fleetops.neutron_ovs.neutron_agent_rollout:
    state: "{{ agent_patch_state }}"
    accept_risks: "{{ __agent_patch_settings.settings.accept_risks + __agent_patch_accepts | default([]) }}"
    disowned: "{{ __agent_patch_disowned | default([]) }}"
    preflight: "{{ __agent_patch_preflight | default(false) }}"
  module_defaults:
    fleetops.neutron_ovs.neutron_agent_rollout: "{{ __agent_patch_settings.options.neutron_agent_rollout }}"
  register: agent_patch_turn
  failed_when: false

- name: Note what was found and done
  ansible.builtin.set_fact:
    agent_patch_outcome: "{{ agent_patch_turn.outcome | default('unchanged') }}"
    agent_patch_agent: "{{ agent_patch_turn.agent | default(agent_patch_turn) }}"
    agent_patch_agent_after: "{{ agent_patch_turn.agent_after | default({}) }}"
    agent_patch_due: "{{ agent_patch_turn.due | combine(__agent_patch_host) if agent_patch_turn.due is defined else {} }}"
  vars:
    __agent_patch_host: {name: "{{ inventory_hostname }}", failure_domain: "{{ agent_patch_failure_domain }}"}

- name: Fail the host
  ansible.builtin.fail:
    msg: "{{ [agent_patch_turn.msg, (agent_patch_turn.module_stderr | default('') | trim).splitlines()[-1:] | join] | join(' ') | trim }}"
  when: agent_patch_turn.msg is defined and agent_patch_turn is reachable
