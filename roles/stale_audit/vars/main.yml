---
__stale_audit_asks_neutron: "{{ __stale_audit_settings.asks_neutron }}"
__stale_audit_agent:
  site_packages: "{{ stale_audit_site_packages }}"
  service: "{{ stale_audit_service }}"
  container: "{{ stale_audit_container }}"
