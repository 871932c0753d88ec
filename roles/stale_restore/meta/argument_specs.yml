---
argument_specs:
  main:
    short_description: Undo a clean-up, or list the runs that can be undone
    options:
      stale_restore_state_dir:
        description: Where a host keeps journals, first sightings and the agent's originals.
        type: str
      stale_restore_timeout:
        description: Seconds that one command, one API request or a wait for another run may take.
        type: int
      stale_restore_ovs_command_prefix:
        description: Words put before each Open vSwitch command. Kolla's container is found without it.
        type: list
        elements: str
      stale_restore_ovs_run_dir:
        description: The folder with Open vSwitch's sockets, if it is not a usual one.
        type: str
      stale_restore_run_id:
        description: The run's name. A clean-up makes one if none is given; restore then lists the runs.
        type: str
