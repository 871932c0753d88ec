---
- name: Ask Neutron
  fleetops.neutron_ovs.neutron_port_info:
    look: "{{ __stale_cleanup_seen | combine({'agent': stale_cleanup_agent}) }}"
    cloud: "{{ stale_cleanup_cloud }}"
    host_names: ["{{ stale_cleanup_neutron_host }}", "{{ inventory_hostname }}"]
  register: __stale_cleanup_witness
  throttle: 10
