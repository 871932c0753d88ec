"""One verdict about one subject, such as a dead ofport, a row or a MAC."""

import math
from typing import Any, Dict, Iterable, List, NamedTuple, Optional, Sequence, Set, Tuple

from .._base import names
from .._guards.probes import Probe
from .._model.flow import Flow
from .._model.memory import RemovedRow, Sighting
from .._model.neutron import NeutronPort
from .._model.shapes import STEERS, PortFlow
from .._model.snapshot import Row, Snapshot
from .._paths.blame import Failure as FailedTrace
from .._paths.packets import Packet
from .._settings.acceptance import Acceptance
from . import cures
from .cures import Cure

STALE, HELD = "stale", "held"
MAX_TRACES_TOLD = 2


class Step:
    """The steps of a VM's path."""

    DOMAIN, DEVICE, ROW, TAG, FLOWS, PATCH, UPLINK = "domain", "device", "row", "tag", "flows", "patch port", "uplink"
    FIREWALL = "firewall"
    ROUTER, DHCP = "router", "dhcp"  # These are not on its own host's path.
    IN_ORDER = (DOMAIN, DEVICE, ROW, TAG, FLOWS, FIREWALL, PATCH, UPLINK)


class Kind(NamedTuple):
    """What a kind of finding declares about itself. The jobs know nothing else of it."""

    name: str
    removable: bool = False  # It is removed if the setting `kinds` names it.
    transient: bool = False  # A port that is being plugged passes through this state, so two looks must show it.
    is_dead_row: bool = False  # It counts among the stale or held rows.
    is_broken_port: bool = False  # A live port does not work as it should.
    step: str = Step.FLOWS  # Where it breaks the path of a VM that it hurts.
    is_root_cause: bool = False  # It explains whatever else is broken about its port, so that is left out.
    needs: Sequence[str] = ()  # Parts of the evidence. Without one of them it is not judged,
    checks: str = ""  # and the result says that this was not checked.
    uses: Sequence[str] = ()  # Parts that it can do without. They are fetched too, where they can be.
    takes_qos: str = ""  # A removed row's QoS goes with it if the setting `kinds` names this kind too.
    fails_traces: bool = True  # It accounts for any failed trace of a port that it hurts.


class Reason(NamedTuple):
    code: str
    verdict: str
    needs_action: bool
    text: str
    cure: Optional[Cure] = None  # It is filled in with the same values as the text.
    lets_strangers_through: bool = False  # It comes first in every report.

    def __call__(self, **values: object) -> "Why":
        return Why(self, values)


class Why(NamedTuple):
    """A reason, and the values that its text names."""

    reason: Reason
    values: Dict[str, object]

    @property
    def code(self) -> str:
        return self.reason.code

    @property
    def text(self) -> str:
        return self.reason.text.format(**self.values)


# The three sorts of reason: stale, held and in need of action, and held with nothing to do.
def removes(code: str, text: str, cure: Cure = cures.CLEAN_UP) -> Reason:
    return Reason(code, STALE, True, text, cure)


def alarms(code: str, text: str, cure: Optional[Cure] = None) -> Reason:
    return Reason(code, HELD, True, text, cure)


def waits(code: str, text: str, cure: Optional[Cure] = None) -> Reason:
    return Reason(code, HELD, False, text, cure)


class Extras(NamedTuple):
    """What goes in the same transaction as a finding's row, or without one."""

    rows: Sequence[Row] = ()
    bridge: str = ""  # `rows` has all of its rows.
    qos: str = ""  # A UUID. See Kind.takes_qos.


class Remedy(NamedTuple):
    """What a clean-up would do about a finding. The journal and the undo follow from this alone."""

    remove_flows: Sequence[PortFlow] = ()
    remove_row: Optional[Row] = None
    remove_extras: Extras = Extras()
    rewire: Optional[Row] = None
    put_back: Optional[RemovedRow] = None
    heir: Optional[Row] = None  # The live port to whose number the flows lead.
    unless_taken: Optional[int] = None  # The row stays if a port gets this number first.
    is_quiet: bool = False  # The agent must not notice the row going.
    former_macs: Sequence[str] = ()  # Those that the agent may still hold for a row that has lost its number.

    @property
    def removes(self) -> bool:
        return bool(self.remove_flows) or self.removes_rows

    @property
    def removes_rows(self) -> bool:
        return bool(self.remove_row) or any(self.remove_extras)

    @property
    def rows(self) -> List[Row]:
        return [*filter(None, [self.remove_row]), *self.remove_extras.rows]


class Finding(NamedTuple):
    id: str
    kind: Kind
    why: Why
    ofport: Optional[int] = None
    macs: Tuple[str, ...] = ()
    row: Optional[Row] = None
    port_flows: Sequence[PortFlow] = ()
    remedy: Remedy = Remedy()
    probes: Sequence[Probe] = ()  # The guards of its remedy, fitted to the bridge by _audit/verdicts.py.
    unknown_flows: Sequence[Flow] = ()
    sighting: Optional[Sighting] = None
    only_too_young: bool = False  # Only its age keeps it from being stale.
    remember: Any = None  # JSON, given back to its kind, under its id, for as long as this agent runs.
    neutron_ports: Optional[Sequence[NeutronPort]] = None  # None where Neutron was not asked about it.
    dropping_traffic: bool = False
    hurts: Sequence[Row] = ()  # The ports on this host that it cuts off.
    captures: Sequence[PortFlow] = ()  # Flows that steer to its port, and that the agent removes with it.
    concerns_all: bool = False  # `only` does not leave it out.
    accepted: Optional[Acceptance] = None
    failures: Sequence[FailedTrace] = ()  # The traces that it rests on, one for each flow at which packets end.
    shown_by: Optional[Packet] = None  # Or the packet whose trace confirms it.
    concerns: Sequence[str] = ()  # The parts of a path that it breaks, if it does not break all of those that it hurts.
    claims: Sequence[str] = ()  # Its differences from Neutron. See Intent.suspected.
    age: float = math.inf  # Seconds for which it has been so, where a flow's age shows that.

    @property
    def subject(self) -> str:
        return self.id.partition(":")[2]

    @property
    def is_stale(self) -> bool:
        return self.why.reason.verdict == STALE

    @property
    def needs_action(self) -> bool:
        return self.why.reason.needs_action

    @property
    def is_broken_port(self) -> bool:
        return self.kind.is_broken_port and self.needs_action

    @property
    def is_too_open(self) -> bool:
        return self.why.reason.lets_strangers_through and self.needs_action

    @property
    def needs_restart(self) -> bool:
        """Unless wiring its port again cures it."""
        cure = self.why.reason.cure
        return self.needs_action and cure is not None and cure.action == cures.RESTART

    @property
    def reason(self) -> str:
        return " ".join([self.why.text, *(each.text for each in self.failures[:MAX_TRACES_TOLD])])

    def trace_on(self, host: Snapshot) -> Optional[str]:
        """The command that shows it."""
        packet = self.failures[0].fault.path.packet if self.failures else self.shown_by
        return packet.command(host.tools) if packet else None

    def cure_on(self, host: Snapshot) -> Optional[Cure]:
        # A clean-up by itself does not compare with Neutron.
        is_rewired = self.remedy.rewire and not host.lacks_controller and not self.claims
        cure = cures.REWIRE if is_rewired else self.why.reason.cure
        if cure is None:
            return None
        if cure.action == cures.RESTART and not self.needs_action:
            return cures.RESTART_ANYWAY
        row = self.row or Row("", "", "", None, {})
        values = {"id": self.id, "kind": self.kind.name, "name": row.name, "instance": row.instance_id}
        cure = cure.filled(**{**values, **self.why.values})
        return cure._replace(prefix=host.tools) if cure.action == cures.OVS else cure

    @property
    def flows(self) -> List[Flow]:
        return [*(port_flow.flow for port_flow in self.port_flows), *self.unknown_flows]

    @property
    def steering(self) -> List[PortFlow]:
        return [each for each in [*self.port_flows, *self.captures] if each.shape.role == STEERS]

    @property
    def steered_macs(self) -> List[str]:
        return [each.mac for each in self.steering]

    @property
    def names(self) -> Set[str]:
        """All by which `only` and `spare` can mean it."""
        known = [self.id, *self.macs, *self.concerns, *(self.row.names if self.row else ())]
        known += [name for row in self.hurts for name in row.names]
        for port in self.neutron_ports or ():
            known += [port.id, port.instance_id, *names.port_names(port.id)]
        return names.normal(known)

    def accepted_by(self, acceptance: Acceptance) -> "Finding":
        why = self.why._replace(reason=self.why.reason._replace(verdict=HELD, needs_action=False))
        return self._replace(why=why, accepted=acceptance, remedy=Remedy(put_back=self.remedy.put_back))

    def held(self, why: Why) -> "Finding":
        return self._replace(why=why) if self.is_stale else self


def about_row(kind: Kind, row: Row, why: Why) -> Finding:
    ofport = row.ofport if row.is_live else None
    return Finding(f"{kind.name}:{row.uuid}", kind, why, ofport, (row.mac,) if row.mac else (), row)


def cutting_off(kind: Kind, row: Row, why: Why) -> Finding:
    return about_row(kind, row, why)._replace(hurts=[row] if why.reason.needs_action else [])


def traced(finding: Finding, failure: FailedTrace) -> Finding:
    """Findings of one id that rest on traces become one."""
    return finding._replace(failures=[failure], hurts=failure.hurts)


def bridge_id(kind: Kind, bridge: str) -> str:
    """An id goes into commands, where neither the shell nor Ansible may find anything to evaluate or to split."""
    return f"{kind.name}:{names.encoded(bridge)}"


def flows_id(kind: Kind, ofport: Optional[int], macs: Set[str]) -> str:
    """With every MAC in it, an approval does not pass to the next port that dies on this number."""
    return ":".join([kind.name, str(ofport or 0), *(mac.replace(":", "") for mac in sorted(macs))])


def stale(findings: Iterable[Finding]) -> List[Finding]:
    return [finding for finding in findings if finding.is_stale]


def count_ports(findings: Iterable[Finding]) -> int:
    """A row and its flows are one port."""
    return len({finding.row.uuid if finding.row else finding.id for finding in findings})
