---
# For the hosts of the calling play at once. The playbook patch_agent adds canaries and batches.
- name: Check the host
  ansible.builtin.import_tasks: preflight.yml

- name: Deploy
  ansible.builtin.include_tasks: deploy.yml
  when: agent_patch_outcome == 'waiting'
