"""One verdict about one subject: a dead ofport, a row or a MAC."""

from typing import Any, Dict, Iterable, List, NamedTuple, Optional, Sequence, Tuple

from .._kinds.reasons import REASONS, STALE
from .flow import Flow
from .shapes import PortFlow
from .snapshot import NeutronPort, Row

REMOVABLE_KINDS = ("flows", "row", "misdirected")


class Why(NamedTuple):
    """A reason code, and the values that its text names."""

    code: str
    values: Dict[str, Any]


def why(code: str, **values: Any) -> Why:
    return Why(code, values)


class Finding(NamedTuple):
    id: str
    kind: str
    why: Why
    ofport: Optional[int] = None
    macs: Tuple[str, ...] = ()
    row: Optional[Row] = None
    port_flows: Sequence[PortFlow] = ()
    unknown_flows: Sequence[Flow] = ()
    first_seen: Optional[float] = None
    neutron_ports: Sequence[NeutronPort] = ()
    dropping_traffic: bool = False

    @property
    def verdict(self) -> str:
        return REASONS[self.why.code].verdict

    @property
    def is_stale(self) -> bool:
        return self.verdict == STALE

    @property
    def needs_action(self) -> bool:
        return REASONS[self.why.code].needs_action

    @property
    def reason(self) -> str:
        return REASONS[self.why.code].text.format(**self.why.values)

    @property
    def flows(self) -> List[Flow]:
        return [*(port_flow.flow for port_flow in self.port_flows), *self.unknown_flows]

    def held(self, code: str) -> "Finding":
        return self._replace(why=why(code)) if self.is_stale else self


def about_row(kind: str, row: Row, reason: Why) -> Finding:
    ofport = row.ofport if row.is_live else None
    return Finding(f"{kind}:{row.uuid}", kind, reason, ofport, (row.mac,) if row.mac else (), row)


def stale(findings: Iterable[Finding]) -> List[Finding]:
    return [finding for finding in findings if finding.is_stale]
