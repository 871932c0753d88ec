"""Documentation that several modules share."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  state_dir:
    description: Where the host keeps journals, first sightings and the agent's original files.
    type: path
    default: /var/lib/neutron-ovs-remediation
  timeout:
    description: Seconds that one command may take, and that a run waits for another run on the same host.
    type: int
    default: 30
"""

    SWITCH = r"""
options:
  ovs_command_prefix:
    description:
      - Words put before each Open vSwitch command, such as V([docker, exec, -i, openvswitch_vswitchd]).
      - By default the host's own tools are used, or else those in Kolla's container.
    type: list
    elements: str
    default: []
  ovs_run_dir:
    description: The folder with Open vSwitch's sockets. By default E(OVS_RUNDIR), or else the usual places.
    type: path
"""

    BRIDGE = r"""
options:
  bridge:
    description: The integration bridge.
    type: str
    default: br-int
"""

    REPORT = r"""
options:
  only:
    description:
      - Leave out every finding that none of these names. Takes MACs, port names, Neutron port ids, instance ids and
        finding ids.
      - Once a port's row is gone, the host knows only its MAC. Its other names then work only with Neutron's answers.
    type: list
    elements: str
    default: []
  spare:
    description: Hold the findings that these name. Takes the same names as O(only).
    type: list
    elements: str
    default: []
  max_findings:
    description: How many findings are described, worst first. Counts and the lists of ids and MACs are always whole.
    type: int
    default: 150
"""

    SURVEY = r"""
options:
  settle_seconds:
    description:
      - Time between the two looks that must agree. A host with nothing to act on never waits.
      - Near 0, a port whose flows the agent is rewriting can be reported as C(miswired).
    type: float
    default: 5
  min_row_age:
    description: Seconds for which a row must have been seen orphaned before it is stale.
    type: int
    default: 3600
  libvirt_uri:
    description: The libvirt that runs this host's VMs. It is opened read-only.
    type: str
    default: qemu:///system
  libvirt_command_prefix:
    description: Words put before C(virsh). By default Kolla's or TripleO's container is used if there is one.
    type: list
    elements: str
    default: []
  neutron:
    description:
      - This host's entry in the answers of M(fleetops.neutron_ovs.neutron_port_info).
      - Answers expire 300 seconds after the look that they are about. Expired or failed answers hold every row.
    type: dict
"""

    AGENT = r"""
options:
  site_packages:
    description:
      - The folder that holds the agent's C(neutron) package, as the agent sees it.
      - By default the running agent's own interpreter is asked.
    type: path
  service:
    description: The agent's systemd unit. By default found from the running agent.
    type: str
  container:
    description: The agent's docker or podman container. By default found from the running agent.
    type: str
"""

    READS = r"""
options: {}
attributes:
  check_mode:
    description: Can run in check mode.
    support: full
    details: It never changes anything.
  diff_mode:
    description: Shows what changes in diff mode.
    support: N/A
    details: It never changes anything.
"""

    CHANGES = r"""
options: {}
attributes:
  check_mode:
    description: Can run in check mode, and then reports what it would change.
    support: full
  diff_mode:
    description: Shows what changes in diff mode.
    support: full
"""
