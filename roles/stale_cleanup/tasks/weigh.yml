---
# For a playbook that cleans up in batches: how much a clean-up of this host would prove.
- name: Check the settings
  fleetops.neutron_ovs.check_settings:
    roles: [stale_cleanup]
  register: __stale_cleanup_settings

- name: See whether there is something to remove
  fleetops.neutron_ovs.ovs_stale_info:
    settle_seconds: 0
  module_defaults:
    fleetops.neutron_ovs.ovs_stale_info: "{{ __stale_cleanup_settings.options.ovs_stale_info }}"
  register: __stale_cleanup_glance
  failed_when: false  # The clean-up itself says what is wrong.

- name: Note how pressing it is
  ansible.builtin.set_fact:
    __neutron_ovs_urgency: "{{ 2 if __stale_cleanup_seen.stale_ids else 1 if __stale_cleanup_seen.held_ids else 0 }}"
  vars:
    __stale_cleanup_seen: "{{ __stale_cleanup_glance.subjects | default({'stale_ids': [], 'held_ids': []}) }}"
