---
- name: Check the settings first, since a stray word may be what hides the VM
  fleetops.neutron_ovs.check_settings:
    roles: [vm_path]
  register: __vm_path_settings
  run_once: true  # noqa: run-once[task]

- name: Stop without a VM
  ansible.builtin.fail:
    msg: Set neutron_ovs_vm to an instance id or name, a port id, a tap, a MAC or an IP.
  when: vm_path_vm | string | trim | length == 0
  run_once: true  # noqa: run-once[task]
