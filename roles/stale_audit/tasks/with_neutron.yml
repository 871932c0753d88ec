---
# Behind an include, because a skipped task would still overwrite what it registers.
- name: Ask Neutron
  ansible.builtin.import_tasks: ask_neutron.yml
  vars:
    __ask_look: "{{ stale_audit_result }}"
    __ask_cloud: "{{ stale_audit_cloud }}"
    __ask_settings: "{{ __stale_audit_settings }}"
    __ask_compare: twice
    __ask_suspects: "{{ stale_audit_result.to_compare.suspects | default([]) }}"
    # The agent gets six settle times to carry out what Neutron had when it was asked before.
    __ask_not_before: "{{ __neutron_ovs_reply.answered_at + 6 * __stale_audit_settings.settings.settle_seconds if __ask_suspects else 0 }}"

- name: Look again with Neutron's answers
  fleetops.neutron_ovs.ovs_stale_info:
    agent: "{{ __stale_audit_agent }}"
    neutron: "{{ __neutron_ovs_reply.answers }}"
  register: stale_audit_result
