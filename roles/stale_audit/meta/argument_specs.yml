---
argument_specs:
  main:
    short_description: Report stale Open vSwitch entries and the state of the agent
    options:
      stale_audit_bridge:
        description: The integration bridge.
        type: str
      stale_audit_state_dir:
        description: Where a host keeps journals, first sightings and the agent's originals.
        type: str
      stale_audit_timeout:
        description: Seconds that one command, one API request or a wait for another run may take.
        type: int
      stale_audit_ovs_command_prefix:
        description: Words put before each Open vSwitch command. Kolla's container is found without it.
        type: list
        elements: str
      stale_audit_ovs_run_dir:
        description: The folder with Open vSwitch's sockets, if it is not a usual one.
        type: str
      stale_audit_site_packages:
        description: The folder with the agent's neutron package. By default found from its process.
        type: str
      stale_audit_service:
        description: The agent's systemd unit. By default found from its process.
        type: str
      stale_audit_container:
        description: The agent's docker or podman container. By default found from its process or its name.
        type: str
      stale_audit_only:
        description: Consider only these MACs, port names, port ids, instance ids or finding ids.
        type: list
        elements: str
      stale_audit_spare:
        description: Hold what these names match.
        type: list
        elements: str
      stale_audit_settle_seconds:
        description: Time between the two looks that must agree.
        type: float
      stale_audit_min_row_age:
        description: Seconds for which a row must have been seen orphaned.
        type: int
      stale_audit_max_findings:
        description: How many findings of a host are described. Counts and ids are always whole.
        type: int
      stale_audit_libvirt_uri:
        description: The libvirt that runs the VMs.
        type: str
      stale_audit_libvirt_command_prefix:
        description: Words put before virsh. Kolla's and TripleO's containers are found without it.
        type: list
        elements: str
      stale_audit_api:
        description: Whether Neutron is asked. auto asks if a cloud or OS_* credentials are set.
        type: str
        choices: [auto, always, never]
      stale_audit_cloud:
        description: The cloud in clouds.yaml on the controller.
        type: str
      stale_audit_admin_role:
        description: The role that sees every project's ports.
        type: str
      stale_audit_neutron_host:
        description: Neutron's name for this host, if neither its agent nor Open vSwitch knows it.
        type: str
