---
- name: Rehearse the edit
  fleetops.neutron_ovs.neutron_agent_patch:
    state: "{{ agent_patch_state }}"
    fixes: "{{ agent_patch_fixes }}"
  register: __agent_patch_edit
  when: not __agent_patch_by_package | bool
  check_mode: true
  diff: false
  changed_when: false

- name: Rehearse the installation
  fleetops.neutron_ovs.neutron_agent_package:
    state: "{{ agent_patch_state }}"
    version: "{{ agent_patch_package_version }}"
    files: "{{ agent_patch_package_files }}"
    previous_files: "{{ agent_patch_package_previous_files }}"
  register: __agent_patch_installation
  when: __agent_patch_by_package | bool
  check_mode: true
  diff: false
  changed_when: false
