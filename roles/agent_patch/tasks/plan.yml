---
- name: Plan the rollout
  ansible.builtin.import_tasks: progress.yml
  vars:
    __agent_patch_step: plan

- name: Line the hosts up
  ansible.builtin.add_host:
    name: "{{ item }}"
    groups: "{{ hostvars.localhost.agent_patch_group }}"
  loop: "{{ hostvars.localhost.agent_patch_rollout.hosts }}"
  changed_when: false
