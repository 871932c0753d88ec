---
# A step of AWX's nightly workflow. It passes, and so leads to the approval, only if some agent needs a restart.
- name: Propose a resync
  hosts: localhost
  gather_facts: false
  vars:
    __proposal: "{{ neutron_ovs_result_resync | default({'hosts': [], 'lines': ['The review left no result.']}) }}"
  tasks:
    - name: Check the settings
      fleetops.neutron_ovs.check_settings:

    - name: Hand the proposal to the notification
      ansible.builtin.set_stats:
        data: {neutron_ovs_result_proposal: {lines: "{{ __proposal.lines }}"}}
        aggregate: false

    - name: Show it, and end the night if there is nothing to approve
      fleetops.neutron_ovs.show_lines:
        lines: "{{ __proposal.lines }}"
      failed_when: __proposal.hosts | length == 0
