---
- name: Let the control plane settle, and mind the change window
  ansible.builtin.import_tasks: progress.yml
  vars:
    __agent_patch_step: before_batch
