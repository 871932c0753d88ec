---
# Saves Neutron's ports, rules and agents into the folder neutron_ovs_sosreports. Changes nothing in Neutron.
- name: Save Neutron's answers
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the settings
      fleetops.neutron_ovs.check_settings:
        modules: [neutron_export]
        hosts: []
      register: __settings

    - name: Ask Neutron, and write the files
      fleetops.neutron_ovs.neutron_export:
        cloud: "{{ neutron_ovs_cloud | default('') }}"
        directory: "{{ neutron_ovs_sosreports | default(undef(hint='Set neutron_ovs_sosreports to the folder of the reports.')) }}"
      module_defaults:
        fleetops.neutron_ovs.neutron_export: "{{ __settings.options.neutron_export }}"
