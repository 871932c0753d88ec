---
# For a playbook that cleans up in batches: how much a clean-up of this host would prove.
- name: Check the settings
  fleetops.neutron_ovs.check_settings:
    roles: [stale_cleanup]
  register: __stale_cleanup_settings

# Fails only on a setting that cannot be met. The clean-up itself says what else is wrong.
- name: Rehearse the clean-up
  fleetops.neutron_ovs.ovs_stale:
    settle_seconds: 0
    max_findings: 0
    approved: "{{ __stale_cleanup_approval.ids | default(omit) }}"
    approval: "{{ __stale_cleanup_approval.description | default(omit) }}"
  module_defaults:
    fleetops.neutron_ovs.ovs_stale: "{{ __stale_cleanup_settings.options.ovs_stale }}"
  register: __stale_cleanup_glance
  check_mode: true
  diff: false
  changed_when: false
  # With Neutron's answers, more names can be resolved.
  failed_when: __stale_cleanup_glance.stop_run | default(false) and not __stale_cleanup_asks_neutron | bool

- name: Note how pressing it is
  ansible.builtin.set_fact:
    __neutron_ovs_urgency: "{{ 2 if __stale_cleanup_glance.removed.ids | default([]) else 1 if __stale_cleanup_status == 'findings' else 0 }}"
  vars:
    __stale_cleanup_status: "{{ __stale_cleanup_glance.status | default('') }}"
