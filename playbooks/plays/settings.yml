---
# A mistake in one host's variables stops the run before any host is changed.
- name: Check every host's settings
  hosts: "{{ neutron_ovs_hosts | default('all') }}"
  gather_facts: false
  tasks:
    - name: Check the settings
      block:
        - name: Check the names and the values
          fleetops.neutron_ovs.check_settings:
            roles: "{{ __neutron_ovs_roles }}"
      rescue:
        - name: Note the failure
          ansible.builtin.import_role: {name: fleetops.neutron_ovs.fleet_report, tasks_from: note_failure}

        - name: Stop the run
          ansible.builtin.set_fact:
            __neutron_ovs_stopped: The run stopped before it changed any host, because a setting is wrong.
          delegate_to: localhost
          delegate_facts: true
