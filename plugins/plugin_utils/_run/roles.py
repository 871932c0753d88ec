"""Which settings each module and each role takes."""

from typing import Any, Dict, Mapping, NamedTuple, Sequence, Type

# Importing it completes the choices.
from ...module_utils._module import options  # noqa: F401  # pylint: disable=unused-import
from ...module_utils._settings.groups import (
    AgentExportSettings,
    AgentInfoSettings,
    AgentPackageSettings,
    AgentPatchSettings,
    AgentPlaceSettings,
    AgentRestartSettings,
    AgentRolloutSettings,
    AuditSettings,
    CleanupSettings,
    HistorySettings,
    InstallSettings,
    LookupSettings,
    SightingSettings,
    SosreportSettings,
    UndoSettings,
    WhySettings,
)
from ...module_utils._settings.setting import Document, Documents, Setting, Settings, Text
from .groups import (
    ApiSettings,
    ApprovedFromSettings,
    PlaySettings,
    PortQuerySettings,
    ReportFolderSettings,
    ReportSettings,
    RolloutSettings,
    SearchSettings,
)

PREFIX = "neutron_ovs_"
HOLDING = ("spare", "accepted")  # An entry that gets lost lets more be removed.
NAMING = ("only", *HOLDING)  # They name VMs.

MODULES: Dict[str, Type[Settings]] = {
    "find_vms": SearchSettings,
    "neutron_agent_export": AgentExportSettings,
    "neutron_agent_info": AgentInfoSettings,
    "neutron_agent_package": AgentPackageSettings,
    "neutron_agent_patch": AgentPatchSettings,
    "neutron_agent_restart": AgentRestartSettings,
    "neutron_agent_rollout": AgentRolloutSettings,
    "neutron_ovs_command": InstallSettings,
    "neutron_port_info": PortQuerySettings,
    "ovs_row_sightings": SightingSettings,
    "ovs_sosreport_info": SosreportSettings,
    "ovs_stale": CleanupSettings,
    "ovs_stale_info": AuditSettings,
    "ovs_stale_restore": UndoSettings,
    "ovs_vm_info": LookupSettings,
    "ovs_why_info": WhySettings,
    "report_history": HistorySettings,
}


class Variable(NamedTuple):
    name: str  # The role's own.
    shared: str  # The one for all roles, which is its default. Empty if there is none.
    setting: Setting[Any]

    @property
    def default(self) -> Any:
        """As defaults/main.yml has it."""
        default = self.setting.default
        literal = str(default).lower() if isinstance(default, bool) else repr(default)
        return f"{{{{ {self.shared} | default({literal}) }}}}" if self.shared else default


def shared_variables(group: Type[Settings]) -> Dict[str, Variable]:
    """For settings that are read outside a role. By the setting's name."""
    declared = group.declared().items()
    return {name: Variable("", PREFIX + setting.variable, setting) for name, setting in declared if setting.variable}


class Role(NamedTuple):
    name: str
    summary: str
    modules: Sequence[str]
    groups: Sequence[Type[Settings]] = ()
    own: Mapping[str, Setting[Any]] = {}  # Set by playbooks, so they have no shared variable.

    @property
    def variables(self) -> Dict[str, Variable]:
        """By the setting's name."""
        found = {name: Variable(f"{self.name}_{name}", "", setting) for name, setting in self.own.items()}
        for group in [*map(MODULES.__getitem__, self.modules), *self.groups]:
            for name, setting in group.declared().items():
                if setting.variable:
                    own = name if setting.variable.startswith("report_") else setting.variable
                    found[name] = Variable(f"{self.name}_{own}", PREFIX + setting.variable, setting)
        return found


_ALL = [
    Role(
        "stale_audit",
        "Report stale Open vSwitch entries and the state of the agent",
        ["ovs_stale_info", "ovs_row_sightings", "neutron_port_info"],
        [AgentPlaceSettings, ApiSettings],
    ),
    Role(
        "stale_cleanup",
        "Remove stale Open vSwitch entries, with a journal for undo",
        ["ovs_stale", "ovs_stale_info", "neutron_agent_info", "neutron_port_info"],
        [ApiSettings, ApprovedFromSettings],
    ),
    Role("stale_restore", "Undo a clean-up, or list the runs that can be undone", ["ovs_stale_restore"]),
    Role(
        "vm_path",
        "Say why a VM cannot be reached",
        ["ovs_vm_info", "ovs_why_info", "find_vms", "neutron_agent_info", "neutron_port_info"],
        [ApiSettings, ReportFolderSettings],
    ),
    Role(
        "agent_patch",
        "Put the fixes into Neutron's Open vSwitch agent, or take them out",
        ["neutron_agent_rollout"],
        [RolloutSettings],
        {"state": Text("present", "absent takes the fixes out again.", choices=["present", "absent"])},
    ),
    Role("agent_export", "Export the agent's fixes as diffs and image contexts", ["neutron_agent_export"]),
    Role(
        "host_command",
        "Install the command neutron-ovs and its watcher, or take them off a host",
        ["neutron_ovs_command"],
        own={"state": Text("present", "absent takes them off the host.", choices=["present", "absent"])},
    ),
    Role(
        "fleet_report",
        "Report on the fleet as a table, JSON, CSV, HTML, metrics and AWX artifacts",
        [],
        [ReportSettings],
        {
            "playbook": Text("audit", "What the report and its artifacts are named after."),
            "from_slices": Document({}, "For the playbook awx_review: see the module's option of this name."),
            "sosreports": Documents([], "Results of ovs_sosreport_info to report on in place of the play's hosts."),
        },
    ),
]
ROLES = {role.name: role for role in _ALL}
# The role whose own variables a playbook's work follows.
ROLE_OF = {
    "audit": "stale_audit",
    "cleanup": "stale_cleanup",
    "remediate": "stale_cleanup",
    "restore": "stale_restore",
    "patch_agent": "agent_patch",
    "unpatch_agent": "agent_patch",
}
OF_PLAYS = {each.shared: each for each in shared_variables(PlaySettings).values()}


def _by_name() -> Dict[str, Variable]:
    found = dict(OF_PLAYS)
    for each in (each for role in _ALL for each in role.variables.values() if each.shared):
        found.setdefault(each.shared, each._replace(name=""))
        found[each.name] = each
    return found


VARIABLES = _by_name()  # Every variable that an operator sets, the shared ones and the roles' own.
