---
- name: Look for what to ask Neutron about
  fleetops.neutron_ovs.ovs_stale_info:
    only: []
    settle_seconds: 0
  register: stale_cleanup_look

- name: Ask Neutron about the findings
  fleetops.neutron_ovs.neutron_port_info:
    look: "{{ stale_cleanup_look }}"
    host_names:
      - "{{ stale_cleanup_neutron_host }}"
      - "{{ stale_cleanup_agent.neutron_host | default('') }}"
      - "{{ stale_cleanup_look.hostname }}"
      - "{{ inventory_hostname }}"
    cloud: "{{ stale_cleanup_cloud }}"
    admin_role: "{{ stale_cleanup_admin_role }}"
    timeout: "{{ stale_cleanup_timeout }}"
  register: __stale_cleanup_witness
  throttle: 10
  when: stale_cleanup_look.status | default('') == 'findings'
