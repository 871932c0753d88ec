---
# Creates this collection's objects in AWX. Needs awx.awx, and CONTROLLER_HOST and CONTROLLER_OAUTH_TOKEN.
- name: Set AWX up
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the settings
      fleetops.neutron_ovs.check_settings:

    - name: Check the set-up's own settings, and see what AWX has
      ansible.builtin.set_fact:
        __awx: "{{ lookup('fleetops.neutron_ovs.awx_objects') }}"

    # Included at run time, so that only those who run this playbook need awx.awx.
    # Its modules cannot rehearse an object that needs one which is missing.
    - name: Create the objects
      ansible.builtin.include_tasks: tasks/awx_objects.yml
      when: not (ansible_check_mode and __awx.missing)

    - name: Say what was done
      fleetops.neutron_ovs.show_lines:
        lines: "{{ [__created or 'Nothing was missing. The tasks above show what differs.', __next] | flatten }}"
      vars:
        __created: "{{ __awx.missing | map('regex_replace', '^', 'Would create the ' if ansible_check_mode else 'Created the ') | list }}"
        __next: "Next: {{ 'Run this again without --check.' if ansible_check_mode else 'In AWX, launch the workflow ' ~ __awx.workflow.name }}"
