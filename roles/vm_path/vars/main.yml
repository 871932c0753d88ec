---
__vm_path_asks_neutron: "{{ __vm_path_settings.asks_neutron }}"
__vm_path_options: "{{ __vm_path_settings.options }}"
__vm_path_names: "{{ __neutron_ovs_names | default([vm_path_vm, vm_path_peer] | select) }}"
__vm_path_wants_answers: >-
  {{ __vm_path_asks_neutron | bool and vm_path_found.observed_at is defined
     and (vm_path_found.subjects.macs | length > 0 or vm_path_fleet.route | length > 0) }}
