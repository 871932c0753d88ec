---
argument_specs:
  main:
    short_description: Put the fixes into Neutron's Open vSwitch agent, or take them out
    options:
      agent_patch_state:
        description: absent takes the fixes out again.
        type: str
        choices: [present, absent]
      agent_patch_bridge:
        description: The integration bridge.
        type: str
      agent_patch_state_dir:
        description: Where a host keeps journals, first sightings and the agent's originals.
        type: str
      agent_patch_timeout:
        description: Seconds that one command, one API request or a wait for another run may take.
        type: int
      agent_patch_ovs_command_prefix:
        description: Words put before each Open vSwitch command. Kolla's container is found without it.
        type: list
        elements: str
      agent_patch_ovs_run_dir:
        description: The folder with Open vSwitch's sockets, if it is not a usual one.
        type: str
      agent_patch_site_packages:
        description: The folder with the agent's neutron package. By default found from its process.
        type: str
      agent_patch_service:
        description: The agent's systemd unit. By default found from its process.
        type: str
      agent_patch_container:
        description: The agent's docker or podman container. By default found from its process or its name.
        type: str
      agent_patch_fixes:
        description: auto, or the names lp1992109 and lost_removal.
        type: list
        elements: str
      agent_patch_restart:
        description: needed restarts for a fix alone, remembering also where the agent has leaked ports.
        type: str
        choices: [needed, remembering, always]
      agent_patch_accept_risks:
        description: Preflight refusals to override.
        type: list
        elements: str
        choices: [unreachable, unhealthy, rabbitmq, drop_flows_on_start, ovs_cleanup]
      agent_patch_sync_timeout:
        description: Seconds that the agent's first sync may take.
        type: int
      agent_patch_max_batch:
        description: The most hosts that restart at one time.
        type: int
      agent_patch_batch_pause:
        description: Seconds between batches.
        type: int
      agent_patch_max_failures:
        description: How many hosts may fail before the rollout stops. A canary never may.
        type: int
      agent_patch_package_version:
        description: Install this version of your own deb, rpm or wheel, and edit no source.
        type: str
      agent_patch_package_files:
        description: That version's packages on the host, if its repositories lack them.
        type: list
        elements: str
      agent_patch_package_previous_files:
        description: The present version's debs or rpms on the host, if its repositories lack them.
        type: list
        elements: str
