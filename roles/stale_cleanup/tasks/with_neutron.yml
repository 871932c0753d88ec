---
- name: Look for what to ask Neutron about
  fleetops.neutron_ovs.ovs_stale_info:
    for_neutron: true
    only: []
    settle_seconds: 0
  register: stale_cleanup_look

- name: Ask Neutron
  ansible.builtin.import_tasks: ../../stale_audit/tasks/ask_neutron.yml
  vars:
    __ask_look: "{{ stale_cleanup_look | combine({'agent': stale_cleanup_agent}) }}"
    __ask_cloud: "{{ stale_cleanup_cloud }}"
    __ask_settings: "{{ __stale_cleanup_settings }}"
    # A resync hands on what its audit has found, for those ports to be rewired.
    __ask_compare: "{{ 'twice' if __ask_suspects else 'never' }}"
    __ask_suspects: "{{ stale_audit_result.to_compare.suspects | default([]) }}"
