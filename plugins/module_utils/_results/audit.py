"""What an audit returns. The field names are those of the modules' return values."""

from typing import Any, Mapping, NamedTuple, Optional, Sequence

from .._base.json_form import JsonForm
from .._findings.cures import Cure
from .agent import AgentDescription
from .runs import JournalRun, WatcherSummary

CLEAN, FINDINGS, NOT_APPLICABLE = "clean", "findings", "not_applicable"
CLEAN_IN_PART = "clean in part"
WITHOUT_NEUTRON = (
    "Neutron was not asked. With its answers, the audit also holds firewalls, tunnel entries, ports, routers and DHCP "
    "servers against it (docs/neutron.md)."
)


def status_words(status: str, not_checked: Sequence[str]) -> str:
    """A host's status as every output words it."""
    return CLEAN_IN_PART if status == CLEAN and not_checked else status


class LivePort(NamedTuple):
    mac: str
    port_id: str = ""
    instance_id: str = ""
    vm_name: str = ""  # Nova's, where libvirt has it.
    ips: Sequence[str] = ()


@JsonForm(spliced=["port"])
class HurtPort(NamedTuple):
    port_name: str
    port: LivePort


class AcceptedUntil(NamedTuple):
    why: str
    until: str


@JsonForm(derived=["help"])
class DescribedFinding(NamedTuple):
    id: str
    kind: str
    verdict: str
    needs_action: bool
    reason_code: str
    reason: str
    cure: Optional[str] = None
    cure_data: Optional[Cure] = None
    trace: Optional[str] = None
    accepted: Optional[AcceptedUntil] = None
    hurts: Sequence[HurtPort] = ()
    hurts_omitted: int = 0
    ofport: Optional[int] = None
    macs: Sequence[str] = ()
    port_name: Optional[str] = None
    port_id: Optional[str] = None
    instance_id: Optional[str] = None
    vm_name: Optional[str] = None
    project_id: Optional[str] = None
    present_host: Optional[str] = None
    bound_elsewhere: bool = False
    tag: Optional[int] = None
    first_seen: Optional[str] = None
    flow_count: int = 0
    tables: Mapping[str, int] = {}
    steers_traffic: bool = False
    dropping_traffic: bool = False
    too_open: bool = False

    @property
    def help(self) -> str:
        """Its reason's section of the manual."""
        return f"docs/reasons.md#{self.reason_code}"


class Counts(NamedTuple):
    stale_flows: int = 0
    stale_rows: int = 0
    held_flows: int = 0
    held_rows: int = 0


class Subjects(NamedTuple):
    """What the findings are about. Unlike the list of findings, these are never cut short."""

    stale_ids: Sequence[str] = ()
    held_ids: Sequence[str] = ()
    miswired_ids: Sequence[str] = ()
    action_ids: Sequence[str] = ()
    too_open_ids: Sequence[str] = ()
    restart_ids: Sequence[str] = ()  # Those that a resync cures.
    rewirable_ids: Sequence[str] = ()
    disowned_rows: Sequence[str] = ()  # They are on a network, and a restarted agent is right to take them off it.
    stranded_ids: Sequence[str] = ()
    macs: Sequence[str] = ()
    steered_macs: Sequence[str] = ()
    dropping_macs: Sequence[str] = ()
    dormant_macs: Sequence[str] = ()  # Steered to the port of a VM that is stopped or arriving.
    cut_off_macs: Sequence[str] = ()
    port_ids: Sequence[str] = ()


class Tally(NamedTuple):
    needs_action: int = 0
    stale_ports: int = 0
    held_reasons: Mapping[str, int] = {}


@JsonForm(spliced=["tally"])
class Verdicts(NamedTuple):
    """The findings of one look at a host."""

    status: str
    summary: Counts = Counts()
    subjects: Subjects = Subjects()
    tally: Tally = Tally()
    findings: Sequence[DescribedFinding] = ()  # The worst first.
    findings_omitted: int = 0


class BridgeSummary(NamedTuple):
    name: str = ""
    backend: Optional[str] = None
    flows: int = 0
    ports: int = 0
    database: Optional[str] = None


class Seen(NamedTuple):
    """What was looked at, and what could not be."""

    bridge: BridgeSummary = BridgeSummary()
    asked_neutron: bool = False
    narrowed: bool = False
    not_checked: Sequence[str] = ()
    unchecked_kinds: Sequence[str] = ()
    unmatched: Sequence[str] = ()
    live_macs: Sequence[str] = ()
    live_ports: Sequence[LivePort] = ()
    live_ports_omitted: int = 0
    hostname: str = ""
    observed_at: float = 0.0
    notes: Sequence[str] = ()


class ToCompare(NamedTuple):
    """For neutron_port_info."""

    networks: Sequence[str] = ()  # The ids of those whose other ports matter here.
    suspects: Sequence[str] = ()  # See Intent.suspected.


@JsonForm(
    spliced=["verdicts", "seen"],
    optional=["passed_over", "sightings", "ports_to_ask_about", "to_compare", "local_runs", "watcher", "agent"],
    derived=["status_words"],
)
class AuditResult(NamedTuple):
    verdicts: Verdicts
    seen: Seen = Seen()
    passed_over: Optional[str] = None  # Why there is nothing to judge on this host.
    sightings: Mapping[str, Any] = {}  # The option of that name for ovs_row_sightings.
    ports_to_ask_about: Sequence[str] = ()  # The ids of live ports, for neutron_port_info.
    to_compare: Optional[ToCompare] = None
    local_runs: Sequence[JournalRun] = ()
    watcher: Optional[WatcherSummary] = None
    agent: Optional[AgentDescription] = None

    @property
    def status_words(self) -> str:
        return status_words(self.verdicts.status, self.seen.not_checked)
