---
- name: Deploy, or go back
  module_defaults:
    group/fleetops.neutron_ovs.host:
      state_dir: "{{ agent_patch_state_dir }}"
      timeout: "{{ agent_patch_timeout }}"
    group/fleetops.neutron_ovs.switch:
      bridge: "{{ agent_patch_bridge }}"
      ovs_command_prefix: "{{ agent_patch_ovs_command_prefix }}"
      ovs_run_dir: "{{ agent_patch_ovs_run_dir }}"
    # As the preflight found them: an agent that has crashed has no process to find them from.
    group/fleetops.neutron_ovs.agent:
      site_packages: "{{ agent_patch_agent.site_packages }}"
      service: "{{ agent_patch_agent.service or '' }}"
      container: "{{ agent_patch_agent.container or '' }}"
    fleetops.neutron_ovs.neutron_agent_package:
      version: "{{ agent_patch_package_version }}"
      files: "{{ agent_patch_package_files }}"
      previous_files: "{{ agent_patch_package_previous_files }}"
    fleetops.neutron_ovs.neutron_agent_restart:
      sync_timeout: "{{ agent_patch_sync_timeout }}"
  block:
    - name: Forget an earlier attempt
      ansible.builtin.set_fact:
        __agent_patch_restart: {}

    - name: Edit the agent's source
      fleetops.neutron_ovs.neutron_agent_patch:
        state: "{{ agent_patch_state }}"
        fixes: "{{ agent_patch_fixes }}"
      register: __agent_patch_edited
      when: not __agent_patch_by_package | bool

    - name: Install the package
      fleetops.neutron_ovs.neutron_agent_package:
        state: "{{ agent_patch_state }}"
      register: __agent_patch_installed
      when: __agent_patch_by_package | bool

    - name: Restart the agent and wait for its first sync
      fleetops.neutron_ovs.neutron_agent_restart:
      register: __agent_patch_restart
      when: agent_patch_due.restart | bool and __agent_patch_edited is reachable and __agent_patch_installed is reachable

    - name: Look at the agent again
      fleetops.neutron_ovs.neutron_agent_info:
        site_packages: "{{ agent_patch_site_packages }}"
      register: agent_patch_agent_after

    - name: Fail if the host stopped answering
      ansible.builtin.fail:
        msg: The host became unreachable, so its agent could not be checked.
      when: >-
        [__agent_patch_edited, __agent_patch_installed, __agent_patch_restart, agent_patch_agent_after]
        | select('unreachable') | list | length > 0

    - name: Fail if the restart brought up other code
      ansible.builtin.fail:
        msg: >-
          The agent now runs from {{ agent_patch_agent_after.site_packages }}, not {{ agent_patch_agent.site_packages }}.
          Its unit had been changed; run again.
      when: agent_patch_agent_after.site_packages != agent_patch_agent.site_packages

    - name: Fail if the restart undid the edit
      ansible.builtin.fail:
        msg: The restart undid the edit. Find what recreates the container or the file.
      when:
        - not ansible_check_mode
        - >-
          agent_patch_due.fixes | map('extract', agent_patch_agent_after.fixes, 'running')
          | reject('eq', agent_patch_state == 'present') | list | length > 0

    - name: Note the success
      ansible.builtin.set_fact:
        agent_patch_outcome: "{{ 'restarted' if agent_patch_due.restart | bool else 'changed' }}"
  rescue:
    - name: Note the failure
      ansible.builtin.set_fact:
        agent_patch_outcome: rollback_failed
        __agent_patch_error: "{{ ansible_failed_result.msg | default('A task failed.') }}"

    - name: Roll back
      ansible.builtin.import_tasks: roll_back.yml

# Outside the block: a failure inside one can slip past max_fail_percentage in the calling play.
- name: Fail the host
  ansible.builtin.fail:
    msg: >-
      {{ __agent_patch_error }}
      {{ 'It was rolled back and is healthy.' if agent_patch_outcome == 'rolled_back'
         else 'THE ROLLBACK FAILED, so look at this host now. ' ~ __agent_patch_rollback_error }}
  when: agent_patch_outcome in ['rolled_back', 'rollback_failed']
