---
- name: Report once for all hosts
  ansible.builtin.import_tasks: build.yml

# Ansible would otherwise visit each host to end the role, and again for handlers.
- name: Leave the play
  ansible.builtin.meta: end_play
