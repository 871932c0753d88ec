"""Which settings each module and each role takes."""

from typing import Any, Dict, Mapping, NamedTuple, Sequence, Type

from ...module_utils._module import entry  # noqa: F401  # pylint: disable=unused-import  # It completes the choices.
from ...module_utils._settings import groups as on_hosts
from ...module_utils._settings.setting import Document, Documents, Setting, Settings, Text
from . import groups

PREFIX = "neutron_ovs_"
HOLDING = ("spare", "accepted")  # An entry that gets lost lets more be removed.
NAMING = ("only", *HOLDING)  # They name VMs.

MODULES: Dict[str, Type[Settings]] = {
    "find_vms": groups.SearchSettings,
    "neutron_agent_export": on_hosts.AgentExportSettings,
    "neutron_agent_info": on_hosts.AgentInfoSettings,
    "neutron_agent_package": on_hosts.AgentPackageSettings,
    "neutron_agent_patch": on_hosts.AgentPatchSettings,
    "neutron_agent_restart": on_hosts.AgentRestartSettings,
    "neutron_agent_rollout": on_hosts.AgentRolloutSettings,
    "neutron_export": groups.NeutronExportSettings,
    "neutron_ovs_command": on_hosts.InstallSettings,
    "neutron_port_info": groups.PortQuerySettings,
    "ovs_row_sightings": on_hosts.SightingSettings,
    "ovs_sosreport_info": on_hosts.SosreportSettings,
    "ovs_stale": on_hosts.CleanupSettings,
    "ovs_stale_info": on_hosts.AuditSettings,
    "ovs_stale_restore": on_hosts.UndoSettings,
    "ovs_vm_info": on_hosts.LookupSettings,
    "ovs_why_info": on_hosts.WhySettings,
    "report_history": on_hosts.HistorySettings,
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
        [on_hosts.AgentPlaceSettings, groups.ApiSettings],
    ),
    Role(
        "stale_cleanup",
        "Remove stale Open vSwitch entries, with a journal for undo",
        ["ovs_stale", "ovs_stale_info", "neutron_agent_info", "neutron_port_info"],
        [groups.ApiSettings, groups.ApprovedFromSettings],
    ),
    Role("stale_restore", "Undo a clean-up, or list the runs that can be undone", ["ovs_stale_restore"]),
    Role(
        "vm_path",
        "Say why a VM cannot be reached",
        ["ovs_vm_info", "ovs_why_info", "find_vms", "neutron_agent_info", "neutron_port_info"],
        [groups.ApiSettings, groups.ReportFolderSettings],
    ),
    Role(
        "agent_patch",
        "Put the fixes into Neutron's Open vSwitch agent, or take them out",
        ["neutron_agent_rollout"],
        [groups.RolloutSettings],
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
        [groups.ReportSettings],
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
    "resync": "stale_audit",
}
OF_PLAYS = {each.shared: each for each in shared_variables(groups.PlaySettings).values()}


VARIABLES = dict(OF_PLAYS)  # Every variable that an operator sets, the shared ones and the roles' own.
for _each in (each for role in _ALL for each in role.variables.values() if each.shared):
    VARIABLES.setdefault(_each.shared, _each._replace(name=""))
    VARIABLES[_each.name] = _each
