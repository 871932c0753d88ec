---
- name: Count the failures
  ansible.builtin.import_tasks: progress.yml
  vars:
    __agent_patch_step: after_batch
