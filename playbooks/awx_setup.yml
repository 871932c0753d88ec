---
# Creates this collection's objects in AWX. Needs awx.awx, and CONTROLLER_HOST and CONTROLLER_OAUTH_TOKEN.
- name: Set AWX up
  hosts: localhost
  gather_facts: false
  vars_files:
    - vars/awx_templates.yml
  vars:
    __name: "{{ neutron_ovs_awx_name | default('Neutron OVS') }}"
    __organization: "{{ neutron_ovs_awx_organization | default('Default') }}"
  tasks:
    - name: Check the settings
      ansible.builtin.assert:
        that: item in hostvars.localhost
        fail_msg: Set {{ item }}; see docs/awx.md.
        quiet: true
      loop: [neutron_ovs_awx_image, neutron_ovs_awx_scm_url, neutron_ovs_awx_inventory, neutron_ovs_awx_credentials]

    # Included at run time, so that only those who run this playbook need awx.awx.
    - name: Create the objects
      ansible.builtin.include_tasks: tasks/awx_objects.yml
