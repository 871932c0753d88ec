---
# A play of your own, such as the last step of draining a host.
- name: Remove leaked flows, one host at a time
  hosts: compute
  gather_facts: false
  become: true
  # A host that finds harm fails. These two lines keep the other hosts from going on.
  serial: 1
  any_errors_fatal: true
  roles:
    - role: fleetops.neutron_ovs.stale_cleanup
      stale_cleanup_kinds: [flows, misdirected]
  tasks:
    - name: Look at the host again
      fleetops.neutron_ovs.ovs_stale_info:
      register: audit

    - name: Require that no stale flow is left
      ansible.builtin.assert:
        that: audit.summary.stale_flows == 0
        success_msg: "Removed {{ stale_cleanup_result.removed.flows }} flows."
