---
# Runs the role __neutron_ovs_role on one host, and then in batches that double, until a host asks for a stop.
- name: Find the hosts that have work
  hosts: "{{ '!all' if hostvars.localhost.__neutron_ovs_stopped | default('') else __neutron_ovs_part | default(neutron_ovs_hosts) | default('all') }}"
  gather_facts: false
  become: true
  ignore_unreachable: true
  tasks:
    - name: Weigh the host's work
      when: ansible_play_hosts | length > 1
      block:
        - name: Look at the host
          ansible.builtin.include_role: {name: "fleetops.neutron_ovs.{{ __neutron_ovs_role }}", tasks_from: weigh}
      rescue:
        - name: Stop at a setting that cannot be met
          ansible.builtin.import_tasks: ../tasks/stop_at_setting.yml

    # Kept on localhost, where the next play's `hosts` and `serial` can read it.
    - name: Plan the batches
      ansible.builtin.set_fact:
        __neutron_ovs_batches: "{{ ansible_play_hosts | zip(__urgencies) | fleetops.neutron_ovs.growing_batches(__largest) }}"
      vars:
        __urgencies: "{{ ansible_play_hosts | map('extract', hostvars, '__neutron_ovs_urgency') | map('default', 0) | list }}"
        __largest: "{{ neutron_ovs_serial | default(100) }}"
      delegate_to: localhost
      delegate_facts: true
      run_once: true  # noqa: run-once[task]

- name: Change one host, then more and more
  hosts: "{{ '!all' if hostvars.localhost.__neutron_ovs_stopped | default('') else hostvars.localhost.__neutron_ovs_batches.hosts | default('!all') }}"
  serial: "{{ hostvars.localhost.__neutron_ovs_batches.sizes | default([1]) }}"
  gather_facts: false
  become: true
  ignore_unreachable: true
  tasks:
    - name: Change the host
      block:
        - name: Run the role, which checks its settings itself
          ansible.builtin.include_role: {name: "fleetops.neutron_ovs.{{ __neutron_ovs_role }}", rolespec_validate: false}
      rescue:
        - name: Note the failure
          ansible.builtin.import_role: {name: fleetops.neutron_ovs.fleet_report, tasks_from: note_failure}

    # A module that crashed or was cut off in the middle has proved nothing either.
    - name: Stop the run
      ansible.builtin.set_fact:
        __neutron_ovs_stopped: The run stopped at {{ inventory_hostname }}, and left the later hosts as they were.
      vars:
        __result: "{{ lookup('ansible.builtin.vars', __neutron_ovs_role ~ '_result', default={}) }}"
        __lost: "{{ __result is unreachable and (stale_cleanup_agent is defined or __stale_restore_glance.runs is defined) }}"
      when: >-
        __result.stop_run | default(false) or stale_cleanup_rescue.stop_run | default(false)
        or __result.module_stderr is defined or __lost | bool
      delegate_to: localhost
      delegate_facts: true

    # A play that stops by failing would skip the report, so this one ends itself.
    - name: Leave the later hosts
      ansible.builtin.meta: end_play
      when: hostvars.localhost.__neutron_ovs_stopped | length > 0
