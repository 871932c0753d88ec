---
# A step of AWX's nightly workflow. It passes, and so leads to the approval, only if a clean-up would cure something.
- name: Propose a clean-up
  hosts: localhost
  gather_facts: false
  vars:
    __proposal: "{{ neutron_ovs_result_proposal | default({'curable': false, 'lines': ['The review left no result.']}) }}"
  tasks:
    - name: Check the settings
      fleetops.neutron_ovs.check_settings:

    - name: Hand the proposal to the notification
      ansible.builtin.set_stats:
        data: {neutron_ovs_result_proposal: "{{ __proposal }}"}
        aggregate: false

    - name: Show it, and end the night if there is nothing to approve
      fleetops.neutron_ovs.show_lines:
        lines: "{{ __proposal.lines }}"
      failed_when: not __proposal.curable
