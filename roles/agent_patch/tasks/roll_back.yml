---
- name: Put back what was running
  ignore_unreachable: true
  vars:
    __agent_patch_opposite: "{{ 'absent' if agent_patch_state == 'present' else 'present' }}"
  block:
    - name: Undo the edit
      fleetops.neutron_ovs.neutron_agent_patch:
        state: "{{ __agent_patch_opposite }}"
        fixes: "{{ agent_patch_due.fixes }}"
      register: __agent_patch_edited
      when: not __agent_patch_by_package | bool

    - name: Undo the installation
      fleetops.neutron_ovs.neutron_agent_package:
        state: "{{ __agent_patch_opposite }}"
      register: __agent_patch_installed
      when: __agent_patch_installation.restart_needed | default(false)

    - name: Restart the agent on its earlier code
      fleetops.neutron_ovs.neutron_agent_restart:
        wiring: "{{ agent_patch_agent.wiring | default({}) }}"
      register: __agent_patch_restart
      when: __agent_patch_restart | length > 0 and __agent_patch_restart is not skipped

    - name: Look at the agent after the rollback
      fleetops.neutron_ovs.neutron_agent_info:
      register: agent_patch_agent_after

    - name: Fail unless the agent is back
      ansible.builtin.fail:
        msg: The host is unreachable, or its agent has not synced.
      when: >-
        not agent_patch_agent_after.synced | default(false)
        or [__agent_patch_edited, __agent_patch_installed, __agent_patch_restart] | select('unreachable') | list | length > 0

    - name: Note the rollback
      ansible.builtin.set_fact:
        agent_patch_outcome: rolled_back
  rescue:
    - name: Note why the rollback failed
      ansible.builtin.set_fact:
        __agent_patch_rollback_error: "{{ ansible_failed_result.msg | default('A task failed.') }}"
