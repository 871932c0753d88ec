"""What neutron_agent_info returns. Its documentation explains the fields."""

from typing import Dict, List, Mapping, NamedTuple, Optional, Sequence

from .._base.json_form import JsonForm

NO_AGENT = "no_agent"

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
