---
# The one step by which the audit, the clean-up and why ask Neutron. The host's look says what to ask about.
# The caller sets __ask_look, __ask_cloud, and __ask_settings to what check_settings returned.
- name: Ask Neutron
  when: __ask_look.observed_at is defined
  module_defaults:
    fleetops.neutron_ovs.neutron_port_info: "{{ __ask_settings.options.neutron_port_info }}"
  block:
    - name: Put this host's question
      fleetops.neutron_ovs.neutron_port_info:
        look: "{{ __ask_look }}"
        cloud: "{{ __ask_cloud }}"
        host_names: ["{{ __ask_settings.settings.neutron_host }}", "{{ inventory_hostname }}"]
        compare: "{{ __ask_compare | default('never') }}"
        suspects: "{{ __ask_suspects | default([]) }}"
        route: "{{ __ask_route | default(omit, true) }}"
        not_before: "{{ __ask_not_before | default(0) }}"
      register: __neutron_ovs_question

    - name: Ask Neutron for all hosts of the batch
      fleetops.neutron_ovs.neutron_port_info:
        ticket: "{{ __neutron_ovs_question.ticket }}"
        cloud: "{{ __ask_cloud }}"
      register: __neutron_ovs_reply
