"""Applies the operator's choices. They can only ever narrow what is removed."""

import re
from typing import List, NamedTuple, Optional, Sequence, Set

from . import names
from .errors import BadSetting
from .finding import Finding, Remedy, alarms, stale, waits
from .snapshot import Snapshot

SPARED = waits("spared", "It is stale, and spare names it.")
KIND_NOT_CHOSEN = alarms("kind_not_chosen", "It is stale, but kinds leaves it out.")
NOT_APPROVED = alarms("not_approved", "It is stale, but was not in the approved audit. Audit and approve again.")

_FINDING_ID = re.compile(rf"[a-z_]+:(?:[0-9]+(?::[0-9a-f]{{12}})?|{names.UUID.pattern})")
_BLIND_SPOT = (
    "Some stale flows are known only by their MAC, so a port or instance in only or spare could not be matched "
    "against them. Give the MAC, or let Neutron be asked."
)


def _could_mean(name: str, finding: Finding) -> bool:
    """For a name that matches nothing: whether that is only because too little is known of this finding."""
    if names.MAC.fullmatch(name):
        return False
    if _FINDING_ID.fullmatch(name):  # Another host's, unless it is this one's cut short or with a slip in it.
        subject = name.rpartition(":")[2]
        return finding.id.startswith(f"{name}:") or (len(subject) >= 12 and finding.id.endswith(subject))
    if not names.UUID.fullmatch(name) and not names.PORT_NAME.fullmatch(name):
        return True  # Such as an IP address, a VM's display name or a MAC with a digit missing.
    if finding.neutron_ports is not None or not finding.macs:
        return False
    return not finding.row or (bool(names.UUID.fullmatch(name)) and not finding.row.instance_id)


class Selection(NamedTuple):
    only: Sequence[str] = ()
    spare: Sequence[str] = ()
    kinds: Optional[Sequence[str]] = None
    approved: Optional[Sequence[str]] = None  # An empty approval approves nothing.

    def apply(self, findings: List[Finding], snapshot: Snapshot) -> List[Finding]:
        only, spare, approved = names.normal(self.only), self._spared(snapshot), names.normal(self.approved or ())
        chosen = []
        for finding in findings:
            known = finding.names if only or spare else set()
            if only and not only & known:
                continue
            if spare & known:
                finding = finding.held(SPARED())._replace(remedy=Remedy())
            elif self.kinds is not None and finding.kind.name not in self.kinds:
                finding = finding.held(KIND_NOT_CHOSEN())
            if self.approved is not None and finding.id not in approved:
                # Giving a VM back the row that a clean-up took needs nobody's approval.
                finding = finding.held(NOT_APPROVED())._replace(remedy=Remedy(put_back=finding.remedy.put_back))
            chosen.append(finding)
        return chosen

    def _spared(self, snapshot: Snapshot) -> Set[str]:
        """With the MAC of each row that is named, since its leftovers may be known by that alone."""
        spare = names.normal(self.spare)
        rows = snapshot.every_row if spare else ()
        return spare | {row.mac for row in rows if row.mac and spare & names.normal(row.names)}

    def _unresolved(
        self, given: Sequence[str], judged: List[Finding], at_stake: List[Finding], snapshot: Snapshot
    ) -> List[str]:
        unmatched = names.normal(given)
        if unmatched:
            unmatched -= names.normal(name for row in snapshot.every_row for name in row.names)
            unmatched = unmatched.difference(*(finding.names for finding in judged))
        return sorted(name for name in unmatched if any(_could_mean(name, finding) for finding in stale(at_stake)))

    def blind_spots(self, judged: List[Finding], snapshot: Snapshot) -> List[str]:
        """A VM whose row is known by its instance id may have lost another port's row as well."""
        given = [*self.only, *self.spare]
        instances = names.normal(given) & names.normal(row.instance_id for row in snapshot.every_row) if given else ()
        in_part = any(_could_mean(name, finding) for name in instances for finding in stale(judged))
        return [_BLIND_SPOT] if in_part or self._unresolved(given, judged, judged, snapshot) else []

    def require_spare_resolved(self, judged: List[Finding], chosen: List[Finding], snapshot: Snapshot) -> None:
        unresolved = self._unresolved(self.spare, judged, chosen, snapshot)
        if unresolved:
            macs = sorted({mac for f in stale(chosen) if _could_mean(unresolved[0], f) for mac in f.macs})
            raise BadSetting(
                f"spare names {', '.join(unresolved)}, which nothing on this host matches, so it may be among what "
                f"is stale ({', '.join(macs[:5]) or 'no MAC is known'}). Nothing was changed. Give the VM's MAC as "
                "spare. A port id or an instance id also works if Neutron is asked (neutron_ovs_cloud)."
            )
