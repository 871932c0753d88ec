---
# Behind an include, because a skipped task would still overwrite what it registers.
- name: Ask Neutron
  ansible.builtin.import_tasks: ask_neutron.yml
  vars:
    __ask_look: "{{ stale_audit_result }}"
    __ask_cloud: "{{ stale_audit_cloud }}"
    __ask_settings: "{{ __stale_audit_settings }}"

- name: Look again with Neutron's answers
  fleetops.neutron_ovs.ovs_stale_info:
    agent: "{{ __stale_audit_agent }}"
    neutron: "{{ __neutron_ovs_reply.answers }}"
  register: stale_audit_result
