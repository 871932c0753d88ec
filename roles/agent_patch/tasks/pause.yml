---
- name: Let the control plane settle between batches
  ansible.builtin.pause:
    seconds: "{{ agent_patch_batch_pause }}"
  when:
    - inventory_hostname != __agent_patch_rollout.hosts[0]
    - agent_patch_due.restart | bool and agent_patch_batch_pause | int > 0 and not ansible_check_mode
