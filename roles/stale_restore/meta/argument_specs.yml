---
# Written by `make generate`. The settings are declared in plugins/.
argument_specs:
  main:
    short_description: Undo a clean-up, or list the runs that can be undone
    description:
      - Most options have a twin that starts with C(neutron_ovs_), which is the one to set in an inventory.
    examples: "- hosts: compute\n  become: true\n  roles:\n    - role: fleetops.neutron_ovs.stale_restore\n      stale_restore_run_id: ticket-4711\n"
    options:
      stale_restore_timeout:
        description:
          - Seconds that one command, one API request or a wait for another run may take.
          - The variable C(neutron_ovs_timeout) sets it for every role.
        type: int
        default: 30
      stale_restore_state_dir:
        description:
          - Where a host keeps journals, its memory and the agent's originals.
          - The variable C(neutron_ovs_state_dir) sets it for every role.
        type: str
        default: /var/lib/neutron-ovs-remediation
      stale_restore_ovs_command_prefix:
        description:
          - Words put before each Open vSwitch command. Tools in the container of ovs-vswitchd are found without it.
          - The variable C(neutron_ovs_ovs_command_prefix) sets it for every role.
        type: list
        elements: str
        default: []
      stale_restore_ovs_run_dir:
        description:
          - The folder with Open vSwitch's sockets. By default OVS_RUNDIR, or else the usual places.
          - The variable C(neutron_ovs_ovs_run_dir) sets it for every role.
        type: str
        default: ''
      stale_restore_only:
        description:
          - Consider only these VMs or finding ids. A VM is an instance id or name, a port id, a tap, a MAC or an IP.
          - The variable C(neutron_ovs_only) sets it for every role.
        type: list
        elements: str
        default: []
      stale_restore_fleet:
        description:
          - The region or cloud that the hosts belong to. Reports, journals and approvals carry it.
          - The variable C(neutron_ovs_fleet) sets it for every role.
        type: str
        default: ''
      stale_restore_note:
        description:
          - Free text, such as a ticket's number. Reports and journals keep it.
          - The variable C(neutron_ovs_note) sets it for every role.
        type: str
        default: ''
      stale_restore_run_id:
        description:
          - The run to undo, or last for the newest. Without it, the runs are only listed.
          - The variable C(neutron_ovs_run_id) sets it for every role.
        type: str
        default: ''
