---
- name: Start afresh
  ansible.builtin.set_fact:
    agent_patch_outcome: unchanged
    agent_patch_due: {}

- name: Check the settings
  fleetops.neutron_ovs.check_settings:
    roles: [agent_patch]

- name: Preflight
  module_defaults:
    group/fleetops.neutron_ovs.host:
      state_dir: "{{ agent_patch_state_dir }}"
      timeout: "{{ agent_patch_timeout }}"
    group/fleetops.neutron_ovs.switch:
      bridge: "{{ agent_patch_bridge }}"
      ovs_command_prefix: "{{ agent_patch_ovs_command_prefix }}"
      ovs_run_dir: "{{ agent_patch_ovs_run_dir }}"
    group/fleetops.neutron_ovs.agent:
      site_packages: "{{ agent_patch_site_packages }}"
      service: "{{ agent_patch_service }}"
      container: "{{ agent_patch_container }}"
  block:
    - name: Look at the agent
      fleetops.neutron_ovs.neutron_agent_info:
        preflight: true
      register: agent_patch_agent

    - name: Decide what is due
      ansible.builtin.include_tasks: decide.yml
      when: agent_patch_agent.found | default(false)
