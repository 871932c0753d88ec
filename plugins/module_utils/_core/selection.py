"""Applies the operator's choices. They can only ever narrow what is removed."""

import re
from typing import Iterable, List, NamedTuple, Optional, Sequence, Set

from .errors import Failure
from .finding import REMOVABLE_KINDS, Finding, stale

_DASHED_MAC = re.compile(r"[0-9a-f]{2}(-[0-9a-f]{2}){5}")
_BLIND_SPOT = (
    "Some stale flows are known only by their MAC, so a port or instance in only or spare could not be matched "
    "against them. Give the MAC, or let Neutron be asked."
)


def _normal(names: Iterable[str]) -> Set[str]:
    lowered = (name.strip().lower() for name in names)
    return {name.replace("-", ":") if _DASHED_MAC.fullmatch(name) else name for name in lowered}


def _names(finding: Finding) -> Set[str]:
    names = [finding.id, *finding.macs]
    if finding.row:
        names += [finding.row.name, finding.row.port_id, finding.row.instance_id]
    for port in finding.neutron_ports:
        names += [port.id, port.instance_id, "tap" + port.id[:11], "qvo" + port.id[:11]]
    return _normal(filter(None, names))


class Selection(NamedTuple):
    only: Sequence[str] = ()
    spare: Sequence[str] = ()
    kinds: Sequence[str] = REMOVABLE_KINDS
    approved: Optional[Sequence[str]] = None  # An empty approval approves nothing.

    def apply(self, findings: List[Finding]) -> List[Finding]:
        only, spare, approved = _normal(self.only), _normal(self.spare), _normal(self.approved or ())
        chosen = []
        for finding in findings:
            names = _names(finding) if only or spare else set()
            if only and not only & names:
                continue
            if spare & names:
                finding = finding.held("spared")
            elif finding.kind not in self.kinds:
                finding = finding.held("kind_not_chosen")
            elif self.approved is not None and finding.id not in approved:
                finding = finding.held("not_approved")
            chosen.append(finding)
        return chosen

    def blind_spots(self, findings: List[Finding]) -> List[str]:
        """Says so where a name could not be tested, because all that is known of a lost port is its MAC."""
        if not self.only and not self.spare:
            return []
        matched = {name for finding in findings for name in _names(finding)}
        unmatched = [name for name in _normal([*self.only, *self.spare]) - matched if ":" not in name]
        nameless = [finding for finding in stale(findings) if not finding.row and not finding.neutron_ports]
        return [_BLIND_SPOT] if unmatched and nameless else []

    def rewirable(self, findings: List[Finding]) -> List[Finding]:
        """Miswired ports that may be rewired. Replacing an internal port's row would recreate its device."""
        spare, approved = _normal(self.spare), _normal(self.approved or ())
        return [
            finding
            for finding in findings
            if finding.kind == "miswired"
            and finding.why.code != "dropped_while_up"
            and finding.row
            and finding.row.is_vm_port
            and not spare & _names(finding)
            and (self.approved is None or finding.id in approved)
        ]


def enforce_max_ports(findings: List[Finding], limit: int) -> None:
    """A row and its flows are one port."""
    count = len({finding.row.uuid if finding.row else finding.id for finding in stale(findings)})
    if count > limit:
        raise Failure(
            f"{count} ports are stale, more than max_ports ({limit}). Nothing was removed. Read the audit, "
            "then raise max_ports (neutron_ovs_max_ports) or narrow the run with only."
        )
