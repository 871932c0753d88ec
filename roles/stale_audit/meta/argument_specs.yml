---
# Written by `make generate`. The settings are declared in plugins/.
argument_specs:
  main:
    short_description: Report stale Open vSwitch entries and the state of the agent
    description:
      - Most options have a twin that starts with C(neutron_ovs_), which is the one to set in an inventory.
    examples: "- hosts: compute\n  become: true\n  roles: [fleetops.neutron_ovs.stale_audit, fleetops.neutron_ovs.fleet_report]\n"
    options:
      stale_audit_bridge:
        description:
          - The integration bridge.
          - The variable C(neutron_ovs_bridge) sets it for every role.
        type: str
        default: br-int
      stale_audit_only:
        description:
          - Consider only these VMs or finding ids. A VM is an instance id or name, a port id, a tap, a MAC or an IP.
          - The variable C(neutron_ovs_only) sets it for every role.
        type: list
        elements: str
        default: []
      stale_audit_spare:
        description:
          - Hold what these VMs or finding ids match. It takes the same names as only.
          - The variable C(neutron_ovs_spare) sets it for every role.
        type: list
        elements: str
        default: []
      stale_audit_accepted:
        description:
          - Findings that need no action for now. Each has a name (a finding id, or a name of its port), why and until.
          - The variable C(neutron_ovs_accepted) sets it for every role.
        type: list
        elements: dict
        default: []
      stale_audit_max_findings:
        description:
          - How many findings of a host are described. Counts and ids are always whole.
          - The variable C(neutron_ovs_max_findings) sets it for every role.
        type: int
        default: 150
      stale_audit_timeout:
        description:
          - Seconds that one command, one API request or a wait for another run may take.
          - The variable C(neutron_ovs_timeout) sets it for every role.
        type: int
        default: 30
      stale_audit_state_dir:
        description:
          - Where a host keeps journals, its memory and the agent's originals.
          - The variable C(neutron_ovs_state_dir) sets it for every role.
        type: str
        default: /var/lib/neutron-ovs-remediation
      stale_audit_ovs_command_prefix:
        description:
          - Words put before each Open vSwitch command. Tools in the container of ovs-vswitchd are found without it.
          - The variable C(neutron_ovs_ovs_command_prefix) sets it for every role.
        type: list
        elements: str
        default: []
      stale_audit_ovs_run_dir:
        description:
          - The folder with Open vSwitch's sockets. By default OVS_RUNDIR, or else the usual places.
          - The variable C(neutron_ovs_ovs_run_dir) sets it for every role.
        type: str
        default: ''
      stale_audit_min_row_age:
        description:
          - Seconds for which a row must have been seen orphaned.
          - The variable C(neutron_ovs_min_row_age) sets it for every role.
        type: int
        default: 3600
      stale_audit_libvirt_uri:
        description:
          - The libvirt that runs the VMs. It is opened read-only.
          - The variable C(neutron_ovs_libvirt_uri) sets it for every role.
        type: str
        default: qemu:///system
      stale_audit_libvirt_command_prefix:
        description:
          - Words put before virsh. A libvirt in a container is found without it.
          - The variable C(neutron_ovs_libvirt_command_prefix) sets it for every role.
        type: list
        elements: str
        default: []
      stale_audit_settle_seconds:
        description:
          - Time between the two looks that must agree.
          - The variable C(neutron_ovs_settle_seconds) sets it for every role.
        type: float
        default: 5
      stale_audit_cloud:
        description:
          - A cloud's name in clouds.yaml on the controller, or a mapping like one cloud there. By default from OS_*.
          - The variable C(neutron_ovs_cloud) sets it for every role.
        type: raw
        default: ''
      stale_audit_admin_role:
        description:
          - The role that sees every project's ports. Without it, Neutron is not relied on.
          - The variable C(neutron_ovs_admin_role) sets it for every role.
        type: str
        default: admin
      stale_audit_site_packages:
        description:
          - The folder with the agent's neutron package. By default found from its process.
          - The variable C(neutron_ovs_site_packages) sets it for every role.
        type: str
        default: ''
      stale_audit_service:
        description:
          - The agent's systemd unit. By default found from its process.
          - The variable C(neutron_ovs_service) sets it for every role.
        type: str
        default: ''
      stale_audit_container:
        description:
          - The agent's docker or podman container. By default found from its process or its name.
          - The variable C(neutron_ovs_container) sets it for every role.
        type: str
        default: ''
      stale_audit_api:
        description:
          - Whether Neutron is asked. auto asks if a cloud or OS_* credentials are set.
          - The variable C(neutron_ovs_api) sets it for every role.
        type: str
        default: auto
        choices:
          - auto
          - always
          - never
      stale_audit_neutron_host:
        description:
          - Neutron's name for this host, if neither its agent nor Open vSwitch knows it.
          - The variable C(neutron_ovs_neutron_host) sets it for every role.
        type: str
        default: ''
