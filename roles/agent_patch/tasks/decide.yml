---
- name: Rehearse
  ansible.builtin.import_tasks: rehearse.yml

- name: Note what is due
  when: not __agent_patch_plan.deployed | default(false) or __agent_patch_restart_due | bool
  block:
    - name: Count the host as skipped until it has passed
      ansible.builtin.set_fact:
        agent_patch_outcome: skipped

    - name: Refuse a host that stopped answering
      ansible.builtin.fail:
        msg: The host became unreachable during the preflight, and is untouched. Run again.
      when: __agent_patch_plan is unreachable

    - name: Refuse a dangerous restart
      ansible.builtin.fail:
        msg: >-
          Skipped, untouched. {{ __agent_patch_risks | map(attribute='reason') | join(' ') }} To restart it anyway, set
          neutron_ovs_accept_risks={{ __agent_patch_risks | map(attribute='code') | join(',') }}.
      when: __agent_patch_restart_due | bool and __agent_patch_risks | length > 0

    - name: Refuse an agent that nothing restarts
      ansible.builtin.fail:
        msg: Skipped, untouched. No systemd unit or container is known to run the agent. Set neutron_ovs_service.
      when: __agent_patch_restart_due | bool and not (agent_patch_agent.service or agent_patch_agent.container)

    - name: Put the host on the list
      ansible.builtin.set_fact:
        agent_patch_outcome: waiting
        agent_patch_due:
          name: "{{ inventory_hostname }}"
          layout: "{{ agent_patch_agent.layout }}"
          release: "{{ agent_patch_agent.release }}"
          has_ports: "{{ agent_patch_agent.wiring | default({}) | length > 0 }}"
          has_routers: "{{ agent_patch_agent.has_routers | default(false) }}"
          restart: "{{ __agent_patch_restart_due | bool }}"
          fixes: "{{ __agent_patch_plan.pending_fixes | default([]) }}"
