"""Everything seen at one moment: the switch, and what the witnesses say."""

from typing import AbstractSet, Callable, Dict, Iterable, List, Mapping, NamedTuple, Optional, Sequence, Tuple, TypeVar

from .._firewall.comparison import Comparison
from .._firewall.firewalls import Driver, Firewalls
from .._model import parts
from .._model.devices import Device
from .._model.directory import Directory, VmPort, ports_of_domain, ports_of_switch
from .._model.domain import Domain
from .._model.intent import Intent
from .._model.leftovers import Leftovers
from .._model.memory import Memory
from .._model.neutron import NeutronPort
from .._model.snapshot import Row, Snapshot
from .._model.tables import CANARY
from .._model.topology import Link, Topology
from .._model.wiring import Wiring
from .._paths.proof import Proof
from .._routers.faults import Services
from .._settings.groups import RowAgeSettings, WitnessSettings
from . import cures
from .finding import Finding, Remedy, Why, alarms, waits

T = TypeVar("T")

YES, NO, CANNOT_TELL = "yes", "no", "cannot tell"
_RECORDING_SECONDS = 300  # Two dumps of one sosreport may be so far apart.
_NO_PORT_IS_FILTERED = (
    "Not checked: whether VMs should have firewall flows. None has any, which is right if enable_security_group is off."
)

# Reasons that several kinds give.
PORT_ARRIVING = waits("port_arriving", "{name} is being plugged. Nothing to do.")
NUMBER_INHERITED = alarms(
    "number_inherited",
    "{other} has the old ofport of {name}. If the row went, the agent could delete the flows of {other}. "
    "Restart the agent first (patch_agent with neutron_ovs_restart=always).",
    cures.RESTART_AGENT,
)
CHANGE_ON_ITS_WAY = waits(
    "change_on_its_way", "{what} differs from Neutron, but may only be about to change. The next run judges it again."
)
INCOMPLETE_REPORT = alarms("incomplete_report", "The report's {part} is cut or incomplete. Audit the live host.")
DOMAIN_LEFT_BEHIND = alarms(
    "domain_left_behind",
    "{name} belongs to the stopped {domain}, but Neutron binds its port to {host}. Unless a resize or a migration "
    "awaits its confirmation, undefine that domain here and delete the port.",
    cures.DELETE_PORT,
)


class Answer(NamedTuple):
    says: str
    why: Optional[Why] = None  # A no that has one is proof enough, with no wait.


class AgentProcess(NamedTuple):
    """Of a host on which an OVS agent is installed."""

    age: Optional[float]  # None if it does not run.
    lacks_rabbitmq: bool = False
    # From its settings. None where they do not show it.
    has_l2population: Optional[bool] = None
    has_security_groups: Optional[bool] = None
    mapped_bridges: Optional[AbstractSet[str]] = None
    firewall_driver: str = ""


class Evidence:
    """What one witness, such as libvirt or Neutron, knows. None means that it has nothing to say."""

    domains: Optional[Sequence[Domain]] = None  # All of the host's, if this witness can be believed.
    agent: Optional[AgentProcess] = None
    neutron_host: Optional[str] = None  # Neutron's name for this host. Empty if Neutron was asked and gave none.
    devices: Optional[Mapping[str, Device]] = None  # By name, if they are those of the switch's own host.
    router_prefixes: Optional[Mapping[str, Sequence[str]]] = None  # By the name of a router's port.
    intent: Optional[Intent] = None  # One that has an error is a gap, and nothing to compare with.
    driver: Optional[Driver] = None
    services: Optional[Services] = None
    vm_ports: Sequence[VmPort] = ()  # Ports that may be on any host.
    unseen: Mapping[str, str] = {}  # The parts that this witness should have given, and why it could not.
    gaps: Sequence[str] = ()  # What else it could not see, and what was therefore not checked.

    def owns(self, row: Row) -> Optional[Answer]:
        """Does a VM on this host own this row?"""
        return None

    def expects(self, row: Row) -> Optional[Answer]:
        """Is a port about to come to this row?"""
        return None

    def ports_of(self, finding: Finding) -> Optional[List[NeutronPort]]:
        return None

    def neutron_port(self, row: Row) -> Optional[NeutronPort]:
        return None

    def domain_of(self, row: Row) -> Optional[Domain]:
        return None

    def has_device(self, name: str) -> Optional[bool]:
        return None


# It does all of its I/O when it is called. One that cannot be reached answers that it cannot tell.
Witness = Callable[[WitnessSettings, Snapshot], Evidence]


def objection(answers: Sequence[Answer]) -> Optional[Why]:
    return next((answer.why for answer in answers if answer.says != NO), None)


class Look:
    def __init__(
        self, snapshot: Snapshot, evidence: Sequence[Evidence], memory: Memory, settings: RowAgeSettings
    ) -> None:
        self.snapshot = snapshot
        self.evidence = evidence
        self.memory = memory
        self.settings = settings
        self.wiring = Wiring(snapshot)
        self.topology = Topology(snapshot)
        self.domains = self._first(lambda each: each.domains)
        self.agent = self._first(lambda each: each.agent)
        self.neutron_host = self._first(lambda each: each.neutron_host)  # None in a run that does not ask Neutron.
        self.devices = self._first(lambda each: each.devices) or {}
        self.router_prefixes = self._first(lambda each: each.router_prefixes) or {}
        self._given_intent = self._first(lambda each: each.intent)
        self.intent = None if self._given_intent is None or self._given_intent.error else self._given_intent
        self.intended_ports = {port.id: port for port in self.intent.ports} if self.intent else {}
        self._suspected = None if not self.intent or self.intent.suspected is None else set(self.intent.suspected)
        self.firewalls: Optional[Firewalls] = None  # These two are set once they have been compared with Neutron.
        self.comparison = Comparison()
        self.services = self._first(lambda each: each.services) or Services()
        self.live_rows = {row.port_id: row for row in snapshot.every_row if row.is_live}  # By their ports' ids.
        links = (item for each in self.services.namespaces.values() for item in each.links.items())
        self._mtus_in_namespaces = {name: link.mtu for name, link in links}
        self.paths = Proof()  # Set once the switch has traced them,
        self.untraced = "the switch was not asked"  # and this is then empty.
        self.vm_ports = [port for each in evidence for port in each.vm_ports]
        self.gaps = [*snapshot.gaps, *(gap for each in evidence for gap in each.gaps)]
        self._leftovers: Optional[Leftovers] = None
        self._directory: Optional[Directory] = None
        if snapshot.flows.has_firewall and self.has_security_groups is None:
            vms = (port for port in self.wiring.live_ports.values() if port.row.is_enabled and port.row.is_vm_port)
            self.gaps += [_NO_PORT_IS_FILTERED] if any(not port.firewall_entries for port in vms) else []

    @property
    def has_security_groups(self) -> Optional[bool]:
        """With enable_security_group off, the native firewall writes its default flows and none for any VM."""
        return bool(self.snapshot.flows.senders) or (self.agent.has_security_groups if self.agent else None)

    @property
    def driver(self) -> Driver:
        is_noop = self.agent and "noop" in self.agent.firewall_driver.lower()
        known = self._first(lambda each: each.driver) or Driver()
        return known._replace(is_on=False if is_noop else self.has_security_groups)

    def standing(self, claims: Iterable[str]) -> List[str]:
        """Those differences from Neutron that are no change on its way."""
        return [claim for claim in claims if self._suspected is None or claim in self._suspected]

    def settled(self, finding: Finding, what: str, claim: str = "") -> Finding:
        """For a finding that is one difference from Neutron. `what` names its subject while it may only be a change."""
        claims = [claim or f"{finding.id} {finding.why.code}"]
        unsettled = finding._replace(why=CHANGE_ON_ITS_WAY(what=what), hurts=(), remedy=Remedy())
        return (finding if self.standing(claims) else unsettled)._replace(claims=claims)

    def carrier_of(self, address: str) -> List[Tuple[str, int]]:
        """The device with this address, and its MTU. For a bridge's own, a card with no more room comes first."""
        holders = ((name, each) for name, each in self.devices.items() if address in each.addresses)
        own = [(name, each.mtu) for name, each in holders if each.mtu and not each.is_dummy]
        bridges = [row.bridge for row in self.snapshot.every_row if own and row.name == own[0][0]]
        rows = (row for bridge in bridges for row in self.topology.rows_on[bridge] if row.is_live and not row.is_closed)
        cards = [(row.name, row.mtu) for row in rows if row.mtu and row.type != "internal" and not row.is_neutron_port]
        return sorted([*cards, *own[:1]], key=lambda each: each[1])[:1]

    def mtu_of(self, row: Row) -> Optional[int]:
        """That of a subport in its guest is not known."""
        device = self.topology.device_of(row) if row.serves_a_vm and not row.name.startswith("spi-") else None
        return device.mtu if device and not device.is_closed else self._mtus_in_namespaces.get(row.name)

    @property
    def unasked(self) -> AbstractSet[str]:
        """The parts that this run did not try to get from Neutron."""
        given = {parts.NEUTRON: self.neutron_host, parts.INTENT: self._given_intent}
        return {part for part, own in given.items() if own is None}

    def _first(self, ask: Callable[[Evidence], Optional[T]]) -> Optional[T]:
        return next((answer for answer in map(ask, self.evidence) if answer is not None), None)

    def domain_of(self, row: Row) -> Optional[Domain]:
        return self._first(lambda each: each.domain_of(row))

    def neutron_port(self, row: Row) -> Optional[NeutronPort]:
        return self._first(lambda each: each.neutron_port(row))

    def has_device(self, name: str) -> Optional[bool]:
        return self._first(lambda each: each.has_device(name))

    def lacks_device(self, row: Row) -> bool:
        """The userspace datapath keeps the number of a device that has gone."""
        return row.is_live and row.has_kernel_device and self.has_device(row.name) is False

    def members_of(self, linux_bridge: str) -> Optional[AbstractSet[str]]:
        return {name for name, device in self.devices.items() if device.master == linux_bridge} or None

    def is_unmapped(self, link: Link) -> bool:
        """The agent writes all flows of a bridge in bridge_mappings when it starts, and leaves any other as it is."""
        if link.is_tunnel or not link.bridge or self.topology.behind(link):
            return False
        if self.agent and self.agent.mapped_bridges is not None:
            return link.bridge not in self.agent.mapped_bridges
        started = [flow.age for flow in self.snapshot.flows.others if flow.table == CANARY]
        ages = [flow.age for flow in self.topology.flows_on(link)]
        return bool(started and ages) and min(ages) > max(started) + _RECORDING_SECONDS

    @property
    def leftovers(self) -> Leftovers:
        """No trace needs them, so they can be sorted while the switch traces."""
        if self._leftovers is None:
            self._leftovers = Leftovers(self.snapshot, self.wiring)
        return self._leftovers

    @property
    def directory(self) -> Directory:
        """Made only when a name is looked up, since it reads every port's flows."""
        if self._directory is None:
            ports = [port for domain in self.domains or () for port in ports_of_domain(domain)]
            self._directory = Directory([*ports, *ports_of_switch(self.snapshot), *self.vm_ports])
        return self._directory

    def left_behind(self, row: Row) -> Optional[Why]:
        domain, port = self.domain_of(row), self.neutron_port(row)
        if domain and domain.running is False and port and port.is_bound_elsewhere:
            return DOMAIN_LEFT_BEHIND(name=row.name, domain=domain.name, host=port.host)
        return None

    def owners(self, row: Row) -> List[Answer]:
        return list(filter(None, (each.owns(row) for each in self.evidence)))

    def answers(self, row: Row) -> List[Answer]:
        why = self.left_behind(row)
        answers = [answer for each in self.evidence for answer in (each.owns(row), each.expects(row)) if answer]
        return [Answer(YES, why)] if why else answers

    def is_disowned(self, row: Row) -> bool:
        """Neutron was asked about its port, and has none or binds it elsewhere."""
        return any(answer.says == NO and answer.why for answer in self.answers(row))

    def is_arriving(self, row: Row) -> bool:
        """Nova pauses a domain until its ports are wired, and plugs a migration's target before it has a domain."""
        domain, port = self.domain_of(row), self.neutron_port(row)
        return domain.paused if domain else bool(port and port.is_migrating)

    def running_domain(self, row: Row) -> Optional[Domain]:
        domain = self.domain_of(row)
        return domain if domain and domain.running and domain.has(row) else None

    @property
    def unseen(self) -> Dict[str, str]:
        """The parts that this look lacks, and why."""
        snapshot = self.snapshot
        unseen = {part: why for each in self.evidence for part, why in each.unseen.items()}
        unseen.update(snapshot.unseen)
        if snapshot.is_ovn:
            unseen[parts.AGENT] = "OVN runs this bridge"
        elif snapshot.bridge in snapshot.cut_dumps:
            unseen[parts.WHOLE_FLOWS] = f"the dump of {snapshot.bridge} is cut"
        if snapshot.backend == "unknown":
            unseen[parts.AGENT] = unseen.get(parts.WHOLE_FLOWS) or f"{snapshot.bridge} lacks the agent's marker flow"
        if self.untraced:
            unseen[parts.PATHS] = self.untraced
        unseen.update(dict.fromkeys(self.unasked, "Neutron is not asked"))
        if self._given_intent and self._given_intent.error:
            unseen[parts.INTENT] = self._given_intent.error
        if snapshot.awaits_flows is None:
            unseen[parts.SWITCH_SETTINGS] = "there is no output of `ovs-vsctl list Open_vSwitch`"
        return unseen
