---
# Nova binds a port before os-vif plugs it, so a VM that reused its row before the delete shows here.
- name: Ask Neutron again
  ansible.builtin.import_tasks: ask_neutron.yml
  vars:
    __stale_cleanup_seen: "{{ stale_cleanup_result }}"

- name: Put back the rows whose ports are coming here
  fleetops.neutron_ovs.ovs_stale:
    kinds: []
    rewire: false
    settle_seconds: 0
    neutron: "{{ __stale_cleanup_witness.answers }}"
  register: stale_cleanup_rescue
  when: __stale_cleanup_expected | intersect(stale_cleanup_result.removed.port_ids) | length > 0
  vars:
    __stale_cleanup_expected: "{{ __stale_cleanup_witness.answers.ports | selectattr('expected_here') | map(attribute='id') }}"
