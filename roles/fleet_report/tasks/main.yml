---
- name: Report once for all hosts
  ansible.builtin.import_tasks: build.yml

- name: Write the metrics
  ansible.builtin.import_tasks: metrics.yml

- name: End
  ansible.builtin.import_tasks: end.yml
