---
# Written by `make generate`. The settings are declared in plugins/.
argument_specs:
  main:
    short_description: Export the agent's fixes as diffs and image contexts
    description:
      - Most options have a twin that starts with C(neutron_ovs_), which is the one to set in an inventory.
    examples: "- hosts: compute\n  become: true\n  roles:\n    - role: fleetops.neutron_ovs.agent_export\n      agent_export_export_dir: /srv/neutron-fixes\n"
    options:
      agent_export_timeout:
        description:
          - Seconds that one command, one API request or a wait for another run may take.
          - The variable C(neutron_ovs_timeout) sets it for every role.
        type: int
        default: 30
      agent_export_state_dir:
        description:
          - Where a host keeps journals, its memory and the agent's originals.
          - The variable C(neutron_ovs_state_dir) sets it for every role.
        type: str
        default: /var/lib/neutron-ovs-remediation
      agent_export_site_packages:
        description:
          - The folder with the agent's neutron package. By default found from its process.
          - The variable C(neutron_ovs_site_packages) sets it for every role.
        type: str
        default: ''
      agent_export_service:
        description:
          - The agent's systemd unit. By default found from its process.
          - The variable C(neutron_ovs_service) sets it for every role.
        type: str
        default: ''
      agent_export_container:
        description:
          - The agent's docker or podman container. By default found from its process or its name.
          - The variable C(neutron_ovs_container) sets it for every role.
        type: str
        default: ''
      agent_export_fixes:
        description:
          - The fixes by name. auto puts in what the code needs, or takes out all that was put in.
          - The variable C(neutron_ovs_fixes) sets it for every role.
        type: list
        elements: str
        default:
          - auto
        choices:
          - auto
          - lp1992109
          - lost_removal
          - skipped_port
          - vacated_number
          - second_row
          - unplugged_member
          - removed_prefix
          - lp1907491
      agent_export_export_dir:
        description:
          - The folder on the controller for the diffs and the image contexts.
          - The variable C(neutron_ovs_export_dir) sets it for every role.
        type: str
        default: neutron-ovs-export
