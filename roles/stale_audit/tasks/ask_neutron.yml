---
# The one step by which the audit, the clean-up and why ask Neutron. The host's look says what to ask about.
# The caller sets __ask_look, __ask_cloud, and __ask_settings to what check_settings returned.
- name: Ask Neutron
  fleetops.neutron_ovs.neutron_port_info:
    look: "{{ __ask_look }}"
    cloud: "{{ __ask_cloud }}"
    host_names: ["{{ __ask_settings.settings.neutron_host }}", "{{ inventory_hostname }}"]
  module_defaults:
    fleetops.neutron_ovs.neutron_port_info: "{{ __ask_settings.options.neutron_port_info }}"
  register: __neutron_ovs_reply
  when: __ask_look.observed_at is defined
  throttle: 10
