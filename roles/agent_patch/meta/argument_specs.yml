---
# Written by `make generate`. The settings are declared in plugins/.
argument_specs:
  main:
    short_description: Put the fixes into Neutron's Open vSwitch agent, or take them out
    description:
      - Most options have a twin that starts with C(neutron_ovs_), which is the one to set in an inventory.
    examples: "- hosts: compute\n  become: true\n  serial: 1\n  max_fail_percentage: 0\n  roles: [fleetops.neutron_ovs.agent_patch]\n"
    options:
      agent_patch_state:
        description:
          - absent takes the fixes out again.
        type: str
        default: present
        choices:
          - present
          - absent
      agent_patch_accept_risks:
        description:
          - Preflight refusals to override.
          - The variable C(neutron_ovs_accept_risks) sets it for every role.
        type: list
        elements: str
        default: []
        choices:
          - unreachable
          - unhealthy
          - rabbitmq
          - drop_flows_on_start
          - ovs_cleanup
          - staged_config
          - shared_vlan
          - no_tunnels
      agent_patch_bridge:
        description:
          - The integration bridge.
          - The variable C(neutron_ovs_bridge) sets it for every role.
        type: str
        default: br-int
      agent_patch_timeout:
        description:
          - Seconds that one command, one API request or a wait for another run may take.
          - The variable C(neutron_ovs_timeout) sets it for every role.
        type: int
        default: 30
      agent_patch_ovs_command_prefix:
        description:
          - Words put before each Open vSwitch command. Tools in the container of ovs-vswitchd are found without it.
          - The variable C(neutron_ovs_ovs_command_prefix) sets it for every role.
        type: list
        elements: str
        default: []
      agent_patch_ovs_run_dir:
        description:
          - The folder with Open vSwitch's sockets. By default OVS_RUNDIR, or else the usual places.
          - The variable C(neutron_ovs_ovs_run_dir) sets it for every role.
        type: str
        default: ''
      agent_patch_state_dir:
        description:
          - Where a host keeps journals, its memory and the agent's originals.
          - The variable C(neutron_ovs_state_dir) sets it for every role.
        type: str
        default: /var/lib/neutron-ovs-remediation
      agent_patch_site_packages:
        description:
          - The folder with the agent's neutron package. By default found from its process.
          - The variable C(neutron_ovs_site_packages) sets it for every role.
        type: str
        default: ''
      agent_patch_service:
        description:
          - The agent's systemd unit. By default found from its process.
          - The variable C(neutron_ovs_service) sets it for every role.
        type: str
        default: ''
      agent_patch_container:
        description:
          - The agent's docker or podman container. By default found from its process or its name.
          - The variable C(neutron_ovs_container) sets it for every role.
        type: str
        default: ''
      agent_patch_sync_timeout:
        description:
          - Seconds that the agent's first sync may take.
          - The variable C(neutron_ovs_sync_timeout) sets it for every role.
        type: int
        default: 900
      agent_patch_package_version:
        description:
          - Install this version of your own deb, rpm or wheel, and edit no source.
          - The variable C(neutron_ovs_package_version) sets it for every role.
        type: str
        default: ''
      agent_patch_package_files:
        description:
          - That version's packages on the host, if its repositories lack them.
          - The variable C(neutron_ovs_package_files) sets it for every role.
        type: list
        elements: str
        default: []
      agent_patch_package_previous_files:
        description:
          - The present version's debs or rpms on the host, if its repositories lack them.
          - The variable C(neutron_ovs_package_previous_files) sets it for every role.
        type: list
        elements: str
        default: []
      agent_patch_fixes:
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
      agent_patch_restart:
        description:
          - 'Which agents restart: needed for a fix alone, remembering also those that remember leaked ports, or always.'
          - The variable C(neutron_ovs_restart) sets it for every role.
        type: str
        default: needed
        choices:
          - needed
          - remembering
          - always
      agent_patch_keep_fixed:
        description:
          - Have systemd put the fixes back before the agent starts, after an upgrade of its package or its venv.
          - The variable C(neutron_ovs_keep_fixed) sets it for every role.
        type: bool
        default: false
      agent_patch_max_batch:
        description:
          - The most hosts that restart at one time.
          - The variable C(neutron_ovs_max_batch) sets it for every role.
        type: int
        default: 10
      agent_patch_batch_pause:
        description:
          - Seconds between batches.
          - The variable C(neutron_ovs_batch_pause) sets it for every role.
        type: int
        default: 30
      agent_patch_max_failures:
        description:
          - How many hosts may fail before the rollout stops. A canary never may.
          - The variable C(neutron_ovs_max_failures) sets it for every role.
        type: int
        default: 0
      agent_patch_failure_domain:
        description:
          - A host's rack or availability zone. A batch never has hosts of two. Set it for each group.
          - The variable C(neutron_ovs_failure_domain) sets it for every role.
        type: str
        default: ''
      agent_patch_not_after:
        description:
          - 'No host starts after this time on the controller: 04:30, 2027-01-31T04:30, or 90m from now.'
          - The variable C(neutron_ovs_not_after) sets it for every role.
        type: str
        default: ''
