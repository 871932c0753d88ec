"""Every setting of the code that runs on hosts. After a change here, run `make generate`."""

from typing import Sequence

from .._base.errors import BadSetting
from .acceptance import Acceptances
from .setting import (
    Documents,
    Flag,
    Handover,
    Integer,
    Names,
    Number,
    OptionalTexts,
    Path,
    Paths,
    Settings,
    Text,
    Texts,
    Unlogged,
    Words,
)


class TimeoutSettings(Settings):
    timeout = Integer(30, "Seconds that one command, one API request or a wait for another run may take.", minimum=1)


class StateSettings(TimeoutSettings):
    state_dir = Path(
        "/var/lib/neutron-ovs-remediation",
        "Where a host keeps journals, its memory and the agent's originals.",
        protects=True,
    )


class BridgeSettings(Settings):
    bridge = Text("br-int", "The integration bridge.", protects=True)


class ToolSettings(TimeoutSettings):
    ovs_command_prefix = Words(
        [],
        "Words put before each Open vSwitch command. Tools in the container of ovs-vswitchd are found without it.",
        "An example is C([docker, exec, -i, openvswitch_vswitchd]).",
    )
    ovs_run_dir = Path("", "The folder with Open vSwitch's sockets. By default OVS_RUNDIR, or else the usual places.")


class KnownVmsSettings(Settings):
    known_vms = Documents(
        [],
        "What other hosts and Neutron know of the VMs that are named, from M(fleetops.neutron_ovs.find_vms).",
        repeats=False,
        variable=False,
    )


class OnlySettings(KnownVmsSettings):
    only = Names(
        [],
        "Consider only these VMs or finding ids. A VM is an instance id or name, a port id, a tap, a MAC or an IP.",
        "Once a port's row is gone, the host knows only its MAC. Its other names then need C(known_vms).",
        protects=True,
    )


class SelectionSettings(OnlySettings):
    spare = Names(
        [],
        "Hold what these VMs or finding ids match. It takes the same names as only.",
        "A clean-up is refused if one of them could be the name of something that it would remove.",
        protects=True,
    )
    accepted = Acceptances(
        [],
        "Findings that need no action for now. Each has a name (a finding id, or a name of its port), why and until.",
        "They are reported, and never removed. C(until) is the last day, in UTC, as in V(2027-01-31).",
        protects=True,
    )
    max_findings = Integer(150, "How many findings of a host are described. Counts and ids are always whole.")


class RowAgeSettings(Settings):
    min_row_age = Integer(3600, "Seconds for which a row must have been seen orphaned.", protects=True)


class WitnessSettings(TimeoutSettings, KnownVmsSettings):
    libvirt_uri = Text("qemu:///system", "The libvirt that runs the VMs. It is opened read-only.", protects=True)
    libvirt_command_prefix = Words([], "Words put before virsh. A libvirt in a container is found without it.")
    neutron = Handover(
        "The answers of M(fleetops.neutron_ovs.neutron_port_info) for this host.",
        "They expire after 300 seconds. Expired or failed answers hold every row.",
    )
    intent = Unlogged("What Neutron means for this host's ports. It is filled in from O(neutron).")


class LookSettings(WitnessSettings, RowAgeSettings, ToolSettings, StateSettings, BridgeSettings):
    settle_seconds = Number(
        5,
        "Time between the two looks that must agree.",
        "A host with nothing to act on never waits.",
        "Near 0, a port whose flows the agent is rewriting can be reported as C(miswired).",
        protects=True,
    )


class SurveySettings(LookSettings, SelectionSettings):
    """What an audit and a clean-up share."""


class LabelSettings(Settings):
    fleet = Text("", "The region or cloud that the hosts belong to. Reports, journals and approvals carry it.")
    note = Text("", "Free text, such as a ticket's number. Reports and journals keep it.")


class OriginSettings(LabelSettings):
    origin = Handover("For the journal: the run's C(user), C(controller) and C(tool).")


class RemovalSettings(SurveySettings):
    max_ports = Integer(
        100,
        "Remove nothing on a host that has more stale ports than this.",
        "What O(only), O(spare) and an approval leave out does not count.",
        protects=True,
    )
    # The choices are the kinds that have a remedy. Their registry adds them.
    kinds = Texts(["flows", "row", "misdirected"], "The kinds of finding to remove.", protects=True)
    rewire = Flag(
        False,
        "Have the agent wire miswired VM ports again.",
        "Each one's Interface row is swapped for a copy. The port keeps its number and stays up.",
    )
    rescue_seconds = Number(
        10,
        "How long a clean-up that removed rows stays to put one back for a VM. A background process then does so for "
        "30 minutes.",
        protects=True,
    )
    keep_runs = Integer(
        100,
        "How many runs' journals a host keeps.",
        "Only a run that removes something has one.",
        minimum=1,
        protects=True,
    )


class CleanupSettings(OriginSettings, RemovalSettings):
    approval = Handover("The audit that O(approved) is from, as the lookup C(approval) describes it.")
    max_approval_hours = Number(24, "An approval that is older draws a warning.", protects=True)
    strict_approval = Flag(False, "Refuse an approval that is old, or that was used before.", protects=True)
    approved = OptionalTexts(
        None,
        "Finding ids from an earlier audit. If given, all others are held.",
        "An empty list approves nothing. Null and an empty string are errors.",
        protects=True,
        repeats=False,
        variable=False,
    )
    run_id = Text(
        "",
        "The run's name. A clean-up makes one if none is given; restore takes last, or lists the runs.",
        repeats=False,
    )


class UndoSettings(OriginSettings, OnlySettings, ToolSettings, StateSettings):
    run_id = Text("", "The run to undo, or last for the newest. Without it, the runs are only listed.", repeats=False)


class RecordingSettings(KnownVmsSettings, BridgeSettings):
    path = Path("", "Read this sosreport or pasted text, and not the host's own switch.", repeats=False, variable=False)
    member = Text("", "One report in a bundle of several, by its name there.", repeats=False, variable=False)
    max_bytes = Integer(8 << 30, "Refuse an archive that unpacks to more bytes than this.", minimum=1)


class SosreportSettings(SelectionSettings, RecordingSettings):
    path = Path(
        "",
        "A sosreport's folder, its tar or zip archive, or pasted output in one file or in a folder of several.",
        "Archives are not unpacked.",
        required=True,
        repeats=False,
        variable=False,
    )


class SourceSettings(LookSettings, RecordingSettings):
    """For a job that takes a live host or a recording."""


class LookupSettings(SourceSettings):
    names = Texts([], "Instance ids or names, port ids, taps, MACs or IPs.", required=True, variable=False)


class WhySettings(SourceSettings):
    vm = Text(
        "",
        "The VM that cannot be reached: an instance id or name, a port id, a tap, a MAC or an IP.",
        required=True,
        repeats=False,
    )
    peer = Text("", "A second VM or an outside address, from which a packet is followed to the first.", repeats=False)
    protocol = Text("icmp", "The protocol of that packet.", choices=["icmp", "tcp", "udp", "sctp"], repeats=False)
    port = Integer(0, "Its destination port, for tcp, udp and sctp.", repeats=False)

    route = Handover("The path that Neutron has for that packet, from M(fleetops.neutron_ovs.find_vms).")

    def require_sense(self) -> None:
        if not self.peer and (self.port or self.protocol != "icmp"):
            raise BadSetting("protocol and port are those of a packet from peer. Give peer too.")
        if (self.protocol == "icmp") != (self.port == 0) or self.port > 65535:
            raise BadSetting(
                "tcp, udp and sctp need a port from 1 to 65535, and icmp takes none. Give both protocol and port."
            )


class SightingSettings(StateSettings, BridgeSettings):
    sightings = Handover(
        "The return value of the same name.",
        required=True,
        fields={
            "seen": Texts([], "UUIDs of rows that are orphaned now."),
            "forget": Texts([], "UUIDs of rows that are alive or owned or gone."),
            "memory": Handover("What else the host is to remember."),
        },
    )


class AgentPlaceSettings(Settings):
    site_packages = Path("", "The folder with the agent's neutron package. By default found from its process.")
    service = Text("", "The agent's systemd unit. By default found from its process.")
    container = Text("", "The agent's docker or podman container. By default found from its process or its name.")


class AuditSettings(SurveySettings):
    agent = Handover(
        "Also describe the agent, which saves a second module call on each host of a large fleet.",
        "Give an empty dictionary, or these options of M(fleetops.neutron_ovs.neutron_agent_info).",
        fields=AgentPlaceSettings.declared(),
    )
    for_neutron = Flag(False, "Also return what the roles need in order to ask Neutron.", variable=False)


class AgentSettings(AgentPlaceSettings, StateSettings):
    """What it takes to find the agent and its records."""


class AgentInfoSettings(AgentSettings, ToolSettings, BridgeSettings):
    preflight = Flag(
        False,
        "Also look for what would make a restart dangerous.",
        "This reads every flow and contacts RabbitMQ.",
        variable=False,
    )


class PatienceSettings(Settings):
    sync_timeout = Integer(900, "Seconds that the agent's first sync may take.", minimum=1)


class SyncSettings(PatienceSettings, AgentSettings, ToolSettings, BridgeSettings):
    """What it takes to restart the agent and to check it."""


class AgentRestartSettings(SyncSettings):
    wiring = Handover(
        "What the ports must have afterwards, from M(fleetops.neutron_ovs.neutron_agent_info).",
        "By default, what they had just before the restart.",
    )


class FixSettings(AgentSettings):
    # _agent/fixes.py adds the choices.
    fixes = Texts(
        ["auto"],
        "The fixes by name. auto puts in what the code needs, or takes out all that was put in.",
        "Naming V(lp1992109) applies it also to Neutron 17 to 21, where it closes no known leak.",
    )


class AgentPatchSettings(FixSettings):
    state = Text(
        "present",
        "Whether the fixes should be in the source. A fix that came with the package is never taken out.",
        choices=["present", "absent"],
        variable=False,
    )


class AgentExportSettings(FixSettings):
    export_dir = Text("neutron-ovs-export", "The folder on the controller for the diffs and the image contexts.")


class PackageSettings(AgentSettings):
    version = Text(
        "",
        "Install this version of your own deb, rpm or wheel, and edit no source.",
        "Write it as C(dpkg-query) or C(pip) shows it, or as C(VERSION-RELEASE) for an rpm.",
        variable="package_version",
    )
    files = Paths([], "That version's packages on the host, if its repositories lack them.", variable="package_files")
    previous_files = Paths(
        [],
        "The present version's debs or rpms on the host, if its repositories lack them.",
        variable="package_previous_files",
    )
    install_timeout = Integer(900, "Seconds that one download or installation may take.", minimum=1, variable=False)


class AgentPackageSettings(PackageSettings):
    state = Text(
        "present",
        "V(absent) goes back to what O(version) replaced, if this module installed it and it is still there.",
        choices=["present", "absent"],
        variable=False,
    )
    version = Text("", *PackageSettings.declared()["version"].description, required=True, variable="package_version")


class RiskSettings(Settings):
    accept_risks = Texts(
        [],
        "Preflight refusals to override.",
        choices=[
            "unreachable",
            "unhealthy",
            "rabbitmq",
            "drop_flows_on_start",
            "ovs_cleanup",
            "staged_config",
            "shared_vlan",
            "no_tunnels",
        ],
    )


class AgentRolloutSettings(AgentPatchSettings, PackageSettings, SyncSettings, RiskSettings):
    restart = Text(
        "needed",
        "Which agents restart: needed for a fix alone, remembering also those that remember leaked ports, or always.",
        choices=["needed", "remembering", "always"],
    )
    keep_fixed = Flag(
        False,
        "Have systemd put the fixes back before the agent starts, after an upgrade of its package or its venv.",
        "Once set up, that stays until the fixes are taken out.",
    )
    preflight = Flag(False, "Only say whether the host is due, or why it is refused.", variable=False)
    disowned = Texts([], "The rows whose ports Neutron has disabled or deleted. They may be cut off.", variable=False)


class ResyncSettings(SurveySettings, AgentPlaceSettings, PatienceSettings, RiskSettings):
    restart = Text(
        "needed", "always restarts the agent even if no finding needs it.", choices=["needed", "always"], repeats=False
    )


class MetricsSettings(Settings):
    textfile_dir = Text("", "node_exporter's textfile folder on each host. Empty writes no metrics.")


class WatcherSettings(MetricsSettings, LabelSettings, RemovalSettings):
    left_out: Sequence[str] = ("neutron", "intent", "known_vms")
    looks_per_minute = Integer(
        6, "How often in a minute the watcher may judge the host. Ports that go meanwhile wait.", minimum=1
    )


class WatchCommandSettings(WatcherSettings):
    clean = Flag(False, "Remove what leaks after the first start. Without this, it is only reported.", variable=False)
    resume = Flag(False, "Let a watcher that has stopped cleaning clean again, and end.", repeats=False, variable=False)


class InstallSettings(WatcherSettings, AgentPlaceSettings):
    left_out = (*WatcherSettings.left_out, "note")
    state = Text(
        "present",
        "V(absent) takes the command, its settings, the watcher and the metrics off the host. The journals stay.",
        choices=["present", "absent"],
        variable=False,
    )
    watcher = Text(
        "none",
        "Whether a watcher runs, and whether it removes what it finds. none stops one that runs.",
        choices=["none", "report", "clean"],
        repeats=False,
    )
    purge = Flag(False, "Have uninstall delete the journals too. Past clean-ups can then not be undone.", repeats=False)


class RetentionSettings(Settings):
    keep_days = Integer(
        90, "Days for which the history keeps a run. The record of a change is kept for good.", minimum=1, protects=True
    )


class HistorySettings(RetentionSettings):
    directory = Path("", "The report folder.", required=True, variable=False)
    vm = Text("", "List only what concerns this instance id, port id, tap, MAC or finding id.", variable=False)
    fleet = Text("", "List only this fleet's runs.", variable=False)
    add = Handover("A run's record to add. M(fleetops.neutron_ovs.fleet_report) gives this.")
