---
# Neutron's credentials. If you have a clouds.yaml, the cloud's name is enough: `neutron_ovs_cloud: west`.
# Keep vault_openstack_password in a file that `ansible-vault` has encrypted.
neutron_ovs_cloud:
  auth_type: v3password
  auth:
    auth_url: https://keystone.example.org/v3
    username: admin
    password: "{{ vault_openstack_password }}"
    project_name: admin
    user_domain_name: Default
    project_domain_name: Default
