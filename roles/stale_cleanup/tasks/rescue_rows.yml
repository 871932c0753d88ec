---
# Nova binds a port before os-vif plugs it, so a VM that reused its row before the delete shows here.
- name: Ask Neutron again
  ansible.builtin.import_tasks: ../../stale_audit/tasks/ask_neutron.yml
  vars:
    __ask_look: "{{ stale_cleanup_result | combine({'agent': stale_cleanup_agent}) }}"
    __ask_cloud: "{{ stale_cleanup_cloud }}"
    __ask_settings: "{{ __stale_cleanup_settings }}"

- name: Put back the rows whose ports are coming here
  fleetops.neutron_ovs.ovs_stale:
    kinds: []
    rewire: false
    settle_seconds: 0
    neutron: "{{ __neutron_ovs_reply.answers }}"
  register: stale_cleanup_rescue
  when: __stale_cleanup_expected | intersect(stale_cleanup_result.removed.port_ids) | length > 0
  vars:
    __stale_cleanup_expected: "{{ __neutron_ovs_reply.answers.ports | selectattr('expected_here') | map(attribute='id') }}"
