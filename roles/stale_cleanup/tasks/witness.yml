---
- name: Look for what to ask Neutron about
  fleetops.neutron_ovs.ovs_stale_info:
    only: []
    settle_seconds: 0
  register: stale_cleanup_look

- name: Ask Neutron about the findings
  ansible.builtin.import_tasks: ask_neutron.yml
  vars:
    __stale_cleanup_seen: "{{ stale_cleanup_look }}"
  when: stale_cleanup_look.status | default('') == 'findings'
