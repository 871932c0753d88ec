---
# Written by `make generate`. The settings are declared in plugins/.
argument_specs:
  main:
    short_description: Install the command neutron-ovs and its watcher, or take them off a host
    description:
      - Most options have a twin that starts with C(neutron_ovs_), which is the one to set in an inventory.
    examples: "- hosts: compute\n  become: true\n  roles:\n    - role: fleetops.neutron_ovs.host_command\n      host_command_watcher: clean\n"
    options:
      host_command_state:
        description:
          - absent takes them off the host.
        type: str
        default: present
        choices:
          - present
          - absent
      host_command_site_packages:
        description:
          - The folder with the agent's neutron package. By default found from its process.
          - The variable C(neutron_ovs_site_packages) sets it for every role.
        type: str
        default: ''
      host_command_service:
        description:
          - The agent's systemd unit. By default found from its process.
          - The variable C(neutron_ovs_service) sets it for every role.
        type: str
        default: ''
      host_command_container:
        description:
          - The agent's docker or podman container. By default found from its process or its name.
          - The variable C(neutron_ovs_container) sets it for every role.
        type: str
        default: ''
      host_command_bridge:
        description:
          - The integration bridge.
          - The variable C(neutron_ovs_bridge) sets it for every role.
        type: str
        default: br-int
      host_command_only:
        description:
          - Consider only these VMs or finding ids. A VM is an instance id or name, a port id, a tap, a MAC or an IP.
          - The variable C(neutron_ovs_only) sets it for every role.
        type: list
        elements: str
        default: []
      host_command_spare:
        description:
          - Hold what these VMs or finding ids match. It takes the same names as only.
          - The variable C(neutron_ovs_spare) sets it for every role.
        type: list
        elements: str
        default: []
      host_command_accepted:
        description:
          - Findings that need no action for now. Each has a name (a finding id, or a name of its port), why and until.
          - The variable C(neutron_ovs_accepted) sets it for every role.
        type: list
        elements: dict
        default: []
      host_command_max_findings:
        description:
          - How many findings of a host are described. Counts and ids are always whole.
          - The variable C(neutron_ovs_max_findings) sets it for every role.
        type: int
        default: 150
      host_command_timeout:
        description:
          - Seconds that one command, one API request or a wait for another run may take.
          - The variable C(neutron_ovs_timeout) sets it for every role.
        type: int
        default: 30
      host_command_state_dir:
        description:
          - Where a host keeps journals, its memory and the agent's originals.
          - The variable C(neutron_ovs_state_dir) sets it for every role.
        type: str
        default: /var/lib/neutron-ovs-remediation
      host_command_ovs_command_prefix:
        description:
          - Words put before each Open vSwitch command. Tools in the container of ovs-vswitchd are found without it.
          - The variable C(neutron_ovs_ovs_command_prefix) sets it for every role.
        type: list
        elements: str
        default: []
      host_command_ovs_run_dir:
        description:
          - The folder with Open vSwitch's sockets. By default OVS_RUNDIR, or else the usual places.
          - The variable C(neutron_ovs_ovs_run_dir) sets it for every role.
        type: str
        default: ''
      host_command_min_row_age:
        description:
          - Seconds for which a row must have been seen orphaned.
          - The variable C(neutron_ovs_min_row_age) sets it for every role.
        type: int
        default: 3600
      host_command_libvirt_uri:
        description:
          - The libvirt that runs the VMs. It is opened read-only.
          - The variable C(neutron_ovs_libvirt_uri) sets it for every role.
        type: str
        default: qemu:///system
      host_command_libvirt_command_prefix:
        description:
          - Words put before virsh. A libvirt in a container is found without it.
          - The variable C(neutron_ovs_libvirt_command_prefix) sets it for every role.
        type: list
        elements: str
        default: []
      host_command_settle_seconds:
        description:
          - Time between the two looks that must agree.
          - The variable C(neutron_ovs_settle_seconds) sets it for every role.
        type: float
        default: 5
      host_command_max_ports:
        description:
          - Remove nothing on a host that has more stale ports than this.
          - The variable C(neutron_ovs_max_ports) sets it for every role.
        type: int
        default: 100
      host_command_kinds:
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
      host_command_rewire:
        description:
          - Have the agent wire miswired VM ports again.
          - The variable C(neutron_ovs_rewire) sets it for every role.
        type: bool
        default: false
      host_command_rescue_seconds:
        description:
          - How long a clean-up that removed rows stays to put one back for a VM. A background process then does so for 30 minutes.
          - The variable C(neutron_ovs_rescue_seconds) sets it for every role.
        type: float
        default: 10
      host_command_keep_runs:
        description:
          - How many runs' journals a host keeps.
          - The variable C(neutron_ovs_keep_runs) sets it for every role.
        type: int
        default: 100
      host_command_fleet:
        description:
          - The region or cloud that the hosts belong to. Reports, journals and approvals carry it.
          - The variable C(neutron_ovs_fleet) sets it for every role.
        type: str
        default: ''
      host_command_textfile_dir:
        description:
          - node_exporter's textfile folder on each host. Empty writes no metrics.
          - The variable C(neutron_ovs_textfile_dir) sets it for every role.
        type: str
        default: ''
      host_command_looks_per_minute:
        description:
          - How often in a minute the watcher may judge the host. Ports that go meanwhile wait.
          - The variable C(neutron_ovs_looks_per_minute) sets it for every role.
        type: int
        default: 6
      host_command_watcher:
        description:
          - Whether a watcher runs, and whether it removes what it finds. none stops one that runs.
          - The variable C(neutron_ovs_watcher) sets it for every role.
        type: str
        default: none
        choices:
          - none
          - report
          - clean
      host_command_purge:
        description:
          - Have uninstall delete the journals too. Past clean-ups can then not be undone.
          - The variable C(neutron_ovs_purge) sets it for every role.
        type: bool
        default: false
