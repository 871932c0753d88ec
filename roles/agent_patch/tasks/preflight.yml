---
- name: Check the host
  ansible.builtin.import_tasks: main.yml
  vars:
    __agent_patch_preflight: true
