---
# Cures the findings that take a restart of the agent. Where wiring a port again is enough, it does that instead.
- name: Check the settings
  ansible.builtin.import_playbook: plays/settings.yml
  vars:
    __neutron_ovs_roles: [stale_audit, stale_cleanup, agent_patch, fleet_report]

- name: Look up names
  ansible.builtin.import_playbook: plays/names.yml

- name: Audit
  ansible.builtin.import_playbook: plays/audit.yml

- name: Choose the hosts on which rewiring may be enough
  ansible.builtin.import_playbook: plays/sort_out.yml
  vars:
    __neutron_ovs_group: neutron_ovs_to_rewire
    __neutron_ovs_is_due: >-
      {{ __restart_ids | length > 0 and __restart_ids is subset(stale_audit_result.subjects.rewirable_ids)
         and neutron_ovs_restart | default('') != 'always' }}

- name: Rewire
  ansible.builtin.import_playbook: plays/in_batches.yml
  vars: &rewiring
    __neutron_ovs_part: "{{ 'neutron_ovs_to_rewire' if 'neutron_ovs_to_rewire' in groups else '!all' }}"
    __neutron_ovs_role: stale_cleanup
    stale_cleanup_kinds: []
    stale_cleanup_rewire: true
    stale_cleanup_only: "{{ stale_audit_result.subjects.restart_ids }}"
    __stale_cleanup_for_resync: true

- name: Leave to the restart what rewiring has failed at
  hosts: "{{ '!all' if hostvars.localhost.__neutron_ovs_stopped | default('') else __neutron_ovs_part }}"
  gather_facts: false
  vars: *rewiring
  tasks:
    - name: Forget that failure
      ansible.builtin.set_fact:
        fleet_report_errors: []
        stale_cleanup_result: {}
      when: stale_cleanup_result.failed | default(false)

- name: Audit the hosts that were rewired
  ansible.builtin.import_playbook: plays/audit.yml
  vars: *rewiring

- name: Choose the agents to restart
  ansible.builtin.import_playbook: plays/sort_out.yml
  vars:
    __neutron_ovs_group: neutron_ovs_to_restart
    __neutron_ovs_is_due: "{{ __restart_ids | length > 0 or neutron_ovs_restart | default('') == 'always' }}"

- name: Restart them, canaries first
  ansible.builtin.import_playbook: plays/rollout.yml
  vars: &restarting
    __neutron_ovs_part: "{{ 'neutron_ovs_to_restart' if 'neutron_ovs_to_restart' in groups else '!all' }}"
    agent_patch_restart: always
    agent_patch_fixes: []
    agent_patch_package_version: ""
    agent_patch_keep_fixed: false
    # An agent that is unhealthy is what a resync is for.
    __agent_patch_accepts: [unhealthy]
    __agent_patch_disowned: "{{ stale_audit_result.subjects.disowned_rows }}"

- name: Audit the hosts that were restarted
  ansible.builtin.import_playbook: plays/audit.yml
  vars: *restarting

- name: Report
  ansible.builtin.import_playbook: plays/report.yml
  vars:
    fleet_report_playbook: resync
