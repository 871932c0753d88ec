---
# Written by `make generate`. The settings are declared in plugins/.
argument_specs:
  main:
    short_description: Remove stale Open vSwitch entries, with a journal for undo
    description:
      - Most options have a twin that starts with C(neutron_ovs_), which is the one to set in an inventory.
    examples: "- hosts: compute\n  become: true\n  serial: [1, 2, 4, 8]\n  any_errors_fatal: true\n  roles:\n    - role: fleetops.neutron_ovs.stale_cleanup\n\
      \      stale_cleanup_kinds: [flows]\n"
    options:
      stale_cleanup_bridge:
        description:
          - The integration bridge.
          - The variable C(neutron_ovs_bridge) sets it for every role.
        type: str
        default: br-int
      stale_cleanup_only:
        description:
          - Consider only these VMs or finding ids. A VM is an instance id or name, a port id, a tap, a MAC or an IP.
          - The variable C(neutron_ovs_only) sets it for every role.
        type: list
        elements: str
        default: []
      stale_cleanup_spare:
        description:
          - Hold what these VMs or finding ids match. It takes the same names as only.
          - The variable C(neutron_ovs_spare) sets it for every role.
        type: list
        elements: str
        default: []
      stale_cleanup_accepted:
        description:
          - Findings that need no action for now. Each has a name (a finding id, or a name of its port), why and until.
          - The variable C(neutron_ovs_accepted) sets it for every role.
        type: list
        elements: dict
        default: []
      stale_cleanup_max_findings:
        description:
          - How many findings of a host are described. Counts and ids are always whole.
          - The variable C(neutron_ovs_max_findings) sets it for every role.
        type: int
        default: 150
      stale_cleanup_timeout:
        description:
          - Seconds that one command, one API request or a wait for another run may take.
          - The variable C(neutron_ovs_timeout) sets it for every role.
        type: int
        default: 30
      stale_cleanup_state_dir:
        description:
          - Where a host keeps journals, its memory and the agent's originals.
          - The variable C(neutron_ovs_state_dir) sets it for every role.
        type: str
        default: /var/lib/neutron-ovs-remediation
      stale_cleanup_ovs_command_prefix:
        description:
          - Words put before each Open vSwitch command. Tools in the container of ovs-vswitchd are found without it.
          - The variable C(neutron_ovs_ovs_command_prefix) sets it for every role.
        type: list
        elements: str
        default: []
      stale_cleanup_ovs_run_dir:
        description:
          - The folder with Open vSwitch's sockets. By default OVS_RUNDIR, or else the usual places.
          - The variable C(neutron_ovs_ovs_run_dir) sets it for every role.
        type: str
        default: ''
      stale_cleanup_min_row_age:
        description:
          - Seconds for which a row must have been seen orphaned.
          - The variable C(neutron_ovs_min_row_age) sets it for every role.
        type: int
        default: 3600
      stale_cleanup_libvirt_uri:
        description:
          - The libvirt that runs the VMs. It is opened read-only.
          - The variable C(neutron_ovs_libvirt_uri) sets it for every role.
        type: str
        default: qemu:///system
      stale_cleanup_libvirt_command_prefix:
        description:
          - Words put before virsh. A libvirt in a container is found without it.
          - The variable C(neutron_ovs_libvirt_command_prefix) sets it for every role.
        type: list
        elements: str
        default: []
      stale_cleanup_settle_seconds:
        description:
          - Time between the two looks that must agree.
          - The variable C(neutron_ovs_settle_seconds) sets it for every role.
        type: float
        default: 5
      stale_cleanup_max_ports:
        description:
          - Remove nothing on a host that has more stale ports than this.
          - The variable C(neutron_ovs_max_ports) sets it for every role.
        type: int
        default: 100
      stale_cleanup_kinds:
        description:
          - The kinds of finding to remove.
          - The variable C(neutron_ovs_kinds) sets it for every role.
        type: list
        elements: str
        default:
          - flows
          - row
          - misdirected
        choices:
          - flows
          - misdirected
          - row
          - idle_port
          - trunk_port
          - trunk_bridge
          - qos
      stale_cleanup_rewire:
        description:
          - Have the agent wire miswired VM ports again.
          - The variable C(neutron_ovs_rewire) sets it for every role.
        type: bool
        default: false
      stale_cleanup_rescue_seconds:
        description:
          - How long a clean-up that removed rows stays to put one back for a VM. A background process then does so for 30 minutes.
          - The variable C(neutron_ovs_rescue_seconds) sets it for every role.
        type: float
        default: 10
      stale_cleanup_keep_runs:
        description:
          - How many runs' journals a host keeps.
          - The variable C(neutron_ovs_keep_runs) sets it for every role.
        type: int
        default: 100
      stale_cleanup_fleet:
        description:
          - The region or cloud that the hosts belong to. Reports, journals and approvals carry it.
          - The variable C(neutron_ovs_fleet) sets it for every role.
        type: str
        default: ''
      stale_cleanup_note:
        description:
          - Free text, such as a ticket's number. Reports and journals keep it.
          - The variable C(neutron_ovs_note) sets it for every role.
        type: str
        default: ''
      stale_cleanup_max_approval_hours:
        description:
          - An approval that is older draws a warning.
          - The variable C(neutron_ovs_max_approval_hours) sets it for every role.
        type: float
        default: 24
      stale_cleanup_strict_approval:
        description:
          - Refuse an approval that is old, or that was used before.
          - The variable C(neutron_ovs_strict_approval) sets it for every role.
        type: bool
        default: false
      stale_cleanup_run_id:
        description:
          - The run's name. A clean-up makes one if none is given; restore takes last, or lists the runs.
          - The variable C(neutron_ovs_run_id) sets it for every role.
        type: str
        default: ''
      stale_cleanup_site_packages:
        description:
          - The folder with the agent's neutron package. By default found from its process.
          - The variable C(neutron_ovs_site_packages) sets it for every role.
        type: str
        default: ''
      stale_cleanup_service:
        description:
          - The agent's systemd unit. By default found from its process.
          - The variable C(neutron_ovs_service) sets it for every role.
        type: str
        default: ''
      stale_cleanup_container:
        description:
          - The agent's docker or podman container. By default found from its process or its name.
          - The variable C(neutron_ovs_container) sets it for every role.
        type: str
        default: ''
      stale_cleanup_cloud:
        description:
          - A cloud's name in clouds.yaml on the controller, or a mapping like one cloud there. By default from OS_*.
          - The variable C(neutron_ovs_cloud) sets it for every role.
        type: raw
        default: ''
      stale_cleanup_admin_role:
        description:
          - The role that sees every project's ports. Without it, Neutron is not relied on.
          - The variable C(neutron_ovs_admin_role) sets it for every role.
        type: str
        default: admin
      stale_cleanup_api:
        description:
          - Whether Neutron is asked. auto asks if a cloud or OS_* credentials are set.
          - The variable C(neutron_ovs_api) sets it for every role.
        type: str
        default: auto
        choices:
          - auto
          - always
          - never
      stale_cleanup_neutron_host:
        description:
          - Neutron's name for this host, if neither its agent nor Open vSwitch knows it.
          - The variable C(neutron_ovs_neutron_host) sets it for every role.
        type: str
        default: ''
      stale_cleanup_approved_from:
        description:
          - Remove only what this audit found. A JSON report's path, or artifacts under AWX.
          - The variable C(neutron_ovs_approved_from) sets it for every role.
        type: str
        default: ''
