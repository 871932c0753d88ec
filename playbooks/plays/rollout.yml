---
- name: Check every host before any is touched
  hosts: "{{ '!all' if hostvars.localhost.__neutron_ovs_stopped | default('') else __neutron_ovs_part | default(neutron_ovs_hosts) | default('all') }}"
  gather_facts: false
  become: true
  ignore_unreachable: true
  tasks:
    - name: Preflight
      when: not fleet_report_errors | default([]) and stale_cleanup_result | default({}) is reachable
      block:
        - name: Check the host
          ansible.builtin.import_role: {name: fleetops.neutron_ovs.agent_patch, tasks_from: preflight}
      rescue:
        - name: Note the failure
          ansible.builtin.import_role: {name: fleetops.neutron_ovs.fleet_report, tasks_from: note_failure}

    - name: Plan
      ansible.builtin.import_role: {name: fleetops.neutron_ovs.agent_patch, tasks_from: plan}

- name: Roll out, canaries first
  hosts: "{{ hostvars.localhost.agent_patch_group if hostvars.localhost.agent_patch_rollout.hosts | default([]) else '!all' }}"
  serial: "{{ hostvars.localhost.agent_patch_rollout.sizes | default([1], true) }}"
  gather_facts: false
  become: true
  ignore_unreachable: true
  tasks:
    - name: Pause
      ansible.builtin.import_role: {name: fleetops.neutron_ovs.agent_patch, tasks_from: pause}

    - name: Deploy
      block:
        - name: Check the host again, then deploy
          ansible.builtin.import_role: {name: fleetops.neutron_ovs.agent_patch}
      rescue:
        - name: Note the failure
          ansible.builtin.import_role: {name: fleetops.neutron_ovs.fleet_report, tasks_from: note_failure}

    - name: Go on or stop
      ansible.builtin.import_role: {name: fleetops.neutron_ovs.agent_patch, tasks_from: gate}
