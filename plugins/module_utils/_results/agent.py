"""What neutron_agent_info and a turn in a rollout return. The former's documentation explains its fields."""

from typing import Dict, List, Mapping, NamedTuple, Optional, Sequence

from .._base.json_form import JsonForm

NO_AGENT = "no_agent"
UNCHANGED, SKIPPED, WAITING = "unchanged", "skipped", "waiting"  # A preflight says the last of a host that is due.
CHANGED, RESTARTED, ROLLED_BACK, ROLLBACK_FAILED = "changed", "restarted", "rolled_back", "rollback_failed"
CHANGES = (CHANGED, RESTARTED, ROLLED_BACK, ROLLBACK_FAILED)

Wiring = Dict[str, List[str]]


class FixStatus(NamedTuple):
    state: str
    needed: bool = False
    on_disk: bool = False
    running: bool = False
    withdrawn_form: bool = False


class Risk(NamedTuple):
    code: str
    reason: str


@JsonForm(optional=["sync_error"])
class AgentDetails(NamedTuple):
    layout: Optional[str] = None
    release: Optional[str] = None
    pid: Optional[int] = None
    python: Optional[str] = None
    site_packages: Optional[str] = None
    service: Optional[str] = None
    container: Optional[str] = None
    neutron_host: str = ""
    firewall_driver: Optional[str] = None
    source_changed: bool = False
    remembers_leaks: bool = False
    keeps_fixes: bool = False
    synced: Optional[bool] = None
    sync_error: str = ""
    observed_at: float = 0
    notes: Sequence[str] = ()


class LivePorts(NamedTuple):
    wiring: Wiring
    has_routers: bool


class Preflight(NamedTuple):
    risks: Sequence[Risk]


@JsonForm(spliced=["details", "ports", "preflight"])
class AgentDescription(NamedTuple):
    found: bool = False
    running: bool = False
    state: str = NO_AGENT
    fixes: Mapping[str, FixStatus] = {}
    details: AgentDetails = AgentDetails()  # Only with an agent.
    ports: Optional[LivePorts] = None  # Only in a preflight that could read the bridge.
    preflight: Optional[Preflight] = None


@JsonForm(optional=["name", "failure_domain"])
class DueHost(NamedTuple):
    """What decides a host's place in the rollout. The role adds its name and its failure domain."""

    layout: Optional[str]
    release: Optional[str]
    has_ports: bool
    has_routers: bool
    restart: bool
    fixes: Sequence[str] = ()
    interrupted: bool = False
    name: str = ""
    failure_domain: str = ""


@JsonForm(optional=["agent", "agent_after", "due", "diff", "msg", "unreachable"], derived=["changed"])
class RolloutResult(NamedTuple):
    outcome: str = ""  # Empty if the module did not get to run.
    agent: Optional[AgentDescription] = None
    agent_after: Optional[AgentDescription] = None
    due: Optional[DueHost] = None
    notes: Sequence[str] = ()
    diff: Mapping[str, str] = {}
    msg: Optional[str] = None  # Ansible adds these two to a task that has failed.
    unreachable: bool = False

    @property
    def changed(self) -> bool:
        return self.outcome in CHANGES
