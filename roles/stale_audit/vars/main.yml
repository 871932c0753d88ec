---
__stale_audit_asks_neutron: "{{ stale_audit_api | fleetops.neutron_ovs.asks_neutron(stale_audit_cloud) }}"
