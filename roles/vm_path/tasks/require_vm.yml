---
- name: Stop without a VM
  ansible.builtin.fail:
    msg: Set neutron_ovs_vm to an instance id or name, a port id, a tap, a MAC or an IP.
  when: vm_path_vm | string | trim | length == 0
  run_once: true  # noqa: run-once[task]
