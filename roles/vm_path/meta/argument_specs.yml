---
# Written by `make generate`. The settings are declared in plugins/.
argument_specs:
  main:
    short_description: Say why a VM cannot be reached
    description:
      - Most options have a twin that starts with C(neutron_ovs_), which is the one to set in an inventory.
    examples: "- hosts: compute\n  become: true\n  roles:\n    - role: fleetops.neutron_ovs.vm_path\n      vm_path_vm: 192.0.2.35\n"
    options:
      vm_path_bridge:
        description:
          - The integration bridge.
          - The variable C(neutron_ovs_bridge) sets it for every role.
        type: str
        default: br-int
      vm_path_max_bytes:
        description:
          - Refuse an archive that unpacks to more bytes than this.
          - The variable C(neutron_ovs_max_bytes) sets it for every role.
        type: int
        default: 8589934592
      vm_path_timeout:
        description:
          - Seconds that one command, one API request or a wait for another run may take.
          - The variable C(neutron_ovs_timeout) sets it for every role.
        type: int
        default: 30
      vm_path_state_dir:
        description:
          - Where a host keeps journals, its memory and the agent's originals.
          - The variable C(neutron_ovs_state_dir) sets it for every role.
        type: str
        default: /var/lib/neutron-ovs-remediation
      vm_path_ovs_command_prefix:
        description:
          - Words put before each Open vSwitch command. Tools in the container of ovs-vswitchd are found without it.
          - The variable C(neutron_ovs_ovs_command_prefix) sets it for every role.
        type: list
        elements: str
        default: []
      vm_path_ovs_run_dir:
        description:
          - The folder with Open vSwitch's sockets. By default OVS_RUNDIR, or else the usual places.
          - The variable C(neutron_ovs_ovs_run_dir) sets it for every role.
        type: str
        default: ''
      vm_path_min_row_age:
        description:
          - Seconds for which a row must have been seen orphaned.
          - The variable C(neutron_ovs_min_row_age) sets it for every role.
        type: int
        default: 3600
      vm_path_libvirt_uri:
        description:
          - The libvirt that runs the VMs. It is opened read-only.
          - The variable C(neutron_ovs_libvirt_uri) sets it for every role.
        type: str
        default: qemu:///system
      vm_path_libvirt_command_prefix:
        description:
          - Words put before virsh. A libvirt in a container is found without it.
          - The variable C(neutron_ovs_libvirt_command_prefix) sets it for every role.
        type: list
        elements: str
        default: []
      vm_path_settle_seconds:
        description:
          - Time between the two looks that must agree.
          - The variable C(neutron_ovs_settle_seconds) sets it for every role.
        type: float
        default: 5
      vm_path_vm:
        description:
          - 'The VM that cannot be reached: an instance id or name, a port id, a tap, a MAC or an IP.'
          - The variable C(neutron_ovs_vm) sets it for every role.
        type: str
        default: ''
      vm_path_peer:
        description:
          - A second VM or an outside address, from which a packet is followed to the first.
          - The variable C(neutron_ovs_peer) sets it for every role.
        type: str
        default: ''
      vm_path_protocol:
        description:
          - The protocol of that packet.
          - The variable C(neutron_ovs_protocol) sets it for every role.
        type: str
        default: icmp
        choices:
          - icmp
          - tcp
          - udp
          - sctp
      vm_path_port:
        description:
          - Its destination port, for tcp, udp and sctp.
          - The variable C(neutron_ovs_port) sets it for every role.
        type: int
        default: 0
      vm_path_cloud:
        description:
          - A cloud's name in clouds.yaml on the controller, or a mapping like one cloud there. By default from OS_*.
          - The variable C(neutron_ovs_cloud) sets it for every role.
        type: raw
        default: ''
      vm_path_admin_role:
        description:
          - The role that sees every project's ports. Without it, Neutron is not relied on.
          - The variable C(neutron_ovs_admin_role) sets it for every role.
        type: str
        default: admin
      vm_path_site_packages:
        description:
          - The folder with the agent's neutron package. By default found from its process.
          - The variable C(neutron_ovs_site_packages) sets it for every role.
        type: str
        default: ''
      vm_path_service:
        description:
          - The agent's systemd unit. By default found from its process.
          - The variable C(neutron_ovs_service) sets it for every role.
        type: str
        default: ''
      vm_path_container:
        description:
          - The agent's docker or podman container. By default found from its process or its name.
          - The variable C(neutron_ovs_container) sets it for every role.
        type: str
        default: ''
      vm_path_api:
        description:
          - Whether Neutron is asked. auto asks if a cloud or OS_* credentials are set.
          - The variable C(neutron_ovs_api) sets it for every role.
        type: str
        default: auto
        choices:
          - auto
          - always
          - never
      vm_path_neutron_host:
        description:
          - Neutron's name for this host, if neither its agent nor Open vSwitch knows it.
          - The variable C(neutron_ovs_neutron_host) sets it for every role.
        type: str
        default: ''
      vm_path_dir:
        description:
          - The folder on the controller for the reports and their history. Empty writes none.
          - The variable C(neutron_ovs_report_dir) sets it for every role.
        type: str
        default: neutron-ovs-report
