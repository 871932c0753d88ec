---
argument_specs:
  main:
    short_description: Remove stale Open vSwitch entries, with a journal for undo
    options:
      stale_cleanup_bridge:
        description: The integration bridge.
        type: str
      stale_cleanup_state_dir:
        description: Where a host keeps journals, first sightings and the agent's originals.
        type: str
      stale_cleanup_timeout:
        description: Seconds that one command, one API request or a wait for another run may take.
        type: int
      stale_cleanup_ovs_command_prefix:
        description: Words put before each Open vSwitch command. Kolla's container is found without it.
        type: list
        elements: str
      stale_cleanup_ovs_run_dir:
        description: The folder with Open vSwitch's sockets, if it is not a usual one.
        type: str
      stale_cleanup_site_packages:
        description: The folder with the agent's neutron package. By default found from its process.
        type: str
      stale_cleanup_service:
        description: The agent's systemd unit. By default found from its process.
        type: str
      stale_cleanup_container:
        description: The agent's docker or podman container. By default found from its process or its name.
        type: str
      stale_cleanup_only:
        description: Consider only these MACs, port names, port ids, instance ids or finding ids.
        type: list
        elements: str
      stale_cleanup_spare:
        description: Hold what these names match.
        type: list
        elements: str
      stale_cleanup_settle_seconds:
        description: Time between the two looks that must agree.
        type: float
      stale_cleanup_min_row_age:
        description: Seconds for which a row must have been seen orphaned.
        type: int
      stale_cleanup_max_findings:
        description: How many findings of a host are described. Counts and ids are always whole.
        type: int
      stale_cleanup_libvirt_uri:
        description: The libvirt that runs the VMs.
        type: str
      stale_cleanup_libvirt_command_prefix:
        description: Words put before virsh. Kolla's and TripleO's containers are found without it.
        type: list
        elements: str
      stale_cleanup_api:
        description: Whether Neutron is asked. auto asks if a cloud or OS_* credentials are set.
        type: str
        choices: [auto, always, never]
      stale_cleanup_cloud:
        description: The cloud in clouds.yaml on the controller.
        type: str
      stale_cleanup_admin_role:
        description: The role that sees every project's ports.
        type: str
      stale_cleanup_neutron_host:
        description: Neutron's name for this host, if neither its agent nor Open vSwitch knows it.
        type: str
      stale_cleanup_max_ports:
        description: Remove nothing on a host that has more stale ports than this.
        type: int
      stale_cleanup_kinds:
        description: The kinds of finding to remove.
        type: list
        elements: str
      stale_cleanup_approved_from:
        description: Remove only what this audit found. A JSON report's path, or artifacts under AWX.
        type: str
      stale_cleanup_rewire:
        description: Have the agent wire miswired VM ports again.
        type: bool
      stale_cleanup_keep_runs:
        description: How many runs' journals a host keeps.
        type: int
      stale_cleanup_run_id:
        description: The run's name. A clean-up makes one if none is given; restore then lists the runs.
        type: str
