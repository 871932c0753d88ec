---
- name: Open the run
  ansible.builtin.import_playbook: open.yml

# A mistake in one host's variables stops the run before any host is changed.
- name: Check every host's settings
  hosts: "{{ '!all' if hostvars.localhost.__neutron_ovs_stopped | default('') else neutron_ovs_hosts | default('all') }}"
  gather_facts: false
  tasks:
    - name: Check the settings
      block:
        - name: Check the names and the values
          fleetops.neutron_ovs.check_settings:
            roles: "{{ __neutron_ovs_roles }}"
      rescue:
        - name: Stop at a wrong setting
          ansible.builtin.import_tasks: ../tasks/stop_at_setting.yml
