"""Applies the operator's choices. They can only ever narrow what is removed."""

from typing import List, NamedTuple, Optional, Sequence, Set

from .._base import names
from .._base.errors import BadSetting
from .._base.text import listed
from .._settings.acceptance import Acceptance
from .._settings.groups import CleanupSettings, SelectionSettings
from . import cures
from .finding import Finding, Remedy, alarms, stale, waits
from .look import Look

SPARED = waits("spared", "It is stale, and spare names it.")
KIND_NOT_CHOSEN = alarms("kind_not_chosen", "It is stale, but kinds leaves out {kind}. {reason}", cures.CLEAN_UP_KIND)
NOT_APPROVED = alarms("not_approved", "It is stale, but was not in the approved audit. Audit and approve again.")

NO_SUCH_VM = "No such VM on this host: "
_BLIND_SPOT = (
    "Some stale flows are known only by their MAC, so a port or instance in only, spare or accepted could not be "
    "matched against them. Give the MAC, or let Neutron be asked."
)


def _could_mean(name: str, finding: Finding) -> bool:
    """For a name that matches nothing: whether that is only because too little is known of this finding."""
    if names.MAC.fullmatch(name):
        return False
    if names.FINDING_ID.fullmatch(name):  # Another host's, unless it is this one's cut short or with a slip in it.
        subject = name.rpartition(":")[2]
        return finding.id.startswith(f"{name}:") or (len(subject) >= 12 and subject in finding.id.split(":"))
    if not names.UUID.fullmatch(name) and not names.PORT_NAME.fullmatch(name):
        return True  # Such as an IP address, a VM's display name or a MAC with a digit missing.
    if finding.neutron_ports is not None or not finding.macs:
        return False
    return not finding.row or (bool(names.UUID.fullmatch(name)) and not finding.row.instance_id)


def _unmatched(given: Sequence[str], judged: List[Finding], look: Look) -> Set[str]:
    unmatched = {name for name in names.normal(given) if not look.directory.find(name)}
    if unmatched:
        unmatched -= names.normal(name for row in look.snapshot.every_row for name in row.names)
        unmatched = unmatched.difference(*map(_protected_by, judged))
    return unmatched


def _unresolved(given: Sequence[str], judged: List[Finding], at_stake: List[Finding], look: Look) -> List[str]:
    unmatched = _unmatched(given, judged, look)
    return sorted(name for name in unmatched if any(_could_mean(name, finding) for finding in stale(at_stake)))


def _within(kinds: Sequence[str], finding: Finding) -> Finding:
    if finding.kind.name not in kinds:
        reason = KIND_NOT_CHOSEN._replace(needs_action=finding.needs_action)
        return finding.held(reason(kind=finding.kind.name, reason=finding.reason))
    remedy = finding.remedy
    if finding.kind.takes_qos and finding.kind.takes_qos not in kinds:
        return finding._replace(remedy=remedy._replace(remove_extras=remedy.remove_extras._replace(qos="")))
    return finding


def _protected_by(finding: Finding) -> Set[str]:
    """An id that spares or accepts flows goes on doing so when another VM's flows join them."""
    parts = finding.id.split(":")
    return finding.names | {":".join([*parts[:2], mac]) for mac in parts[2:]}


def _accepting(acceptance: Acceptance, finding: Finding, look: Look) -> bool:
    """A fault of the whole bridge hurts many VMs, so the name of one of them does not accept it."""
    return bool(look.directory.widened([acceptance.name]) & _protected_by(finding._replace(hurts=())))


class Selection(NamedTuple):
    only: Sequence[str] = ()
    spare: Sequence[str] = ()
    kinds: Optional[Sequence[str]] = None
    approved: Optional[Sequence[str]] = None  # An empty approval approves nothing.
    accepted: Sequence[Acceptance] = ()

    @classmethod
    def of(cls, settings: SelectionSettings) -> "Selection":
        kinds, approved = (settings.kinds, settings.approved) if isinstance(settings, CleanupSettings) else (None, None)
        accepted = [Acceptance(**each) for each in settings.accepted]
        return cls(settings.only, settings.spare, kinds, approved, accepted)

    @property
    def _in_force(self) -> List[Acceptance]:
        return [each for each in self.accepted if not each.has_lapsed]

    @property
    def _accepted_vms(self) -> List[str]:
        """A fault of one host's card or tunnel is accepted by that port's name, which other hosts need not know."""
        return [each.name for each in self._in_force if not names.HOSTS_OWN_PORT.fullmatch(each.name)]

    def lapsed(self, findings: List[Finding], look: Look) -> List[str]:
        return [
            f"The acceptance of {each.name} ended on {each.until} ({each.why}). Cure it, or give it a later day."
            for each in self.accepted
            if each.has_lapsed and any(_accepting(each, f, look) for f in findings if f.needs_action)
        ]

    def apply(self, findings: List[Finding], look: Look) -> List[Finding]:
        only, spare = (look.directory.widened(given) if given else set() for given in (self.only, self.spare))
        approved, in_force = names.normal(self.approved or ()), self._in_force
        selected = []
        for finding in findings:
            if only and not only & finding.names and not finding.concerns_all:
                continue
            acceptance = next((each for each in in_force if _accepting(each, finding, look)), None)
            if acceptance:
                finding = finding.accepted_by(acceptance)
            elif spare and spare & _protected_by(finding):
                finding = finding.held(SPARED())._replace(remedy=Remedy())
            elif self.kinds is not None:
                finding = _within(self.kinds, finding)
            if self.approved is not None and finding.id not in approved:
                # Giving a VM back the row that a clean-up took needs nobody's approval.
                finding = finding.held(NOT_APPROVED())._replace(remedy=Remedy(put_back=finding.remedy.put_back))
            selected.append(finding)
        return selected

    def unmatched(self, judged: List[Finding], look: Look) -> List[str]:
        return sorted(_unmatched([*self.only, *self.spare], judged, look))

    def notes(self, judged: List[Finding], look: Look) -> List[str]:
        """A VM whose row is known by its instance id may have lost another port's row as well."""
        given = [*self.only, *self.spare, *self._accepted_vms]
        rows = look.snapshot.every_row if given else ()
        instances = names.normal(given) & names.normal(row.instance_id for row in rows)
        in_part = any(_could_mean(name, finding) for name in instances for finding in stale(judged))
        notes = [_BLIND_SPOT] if in_part or _unresolved(given, judged, judged, look) else []
        unmatched = self.unmatched(judged, look)
        return notes + ([f"{NO_SUCH_VM}{listed(unmatched)}."] if unmatched else [])

    @property
    def not_checked(self) -> List[str]:
        gap = f"Not checked: all that does not concern {listed(self.only)}, because only is set."
        return [gap] if self.only else []

    def require_protections_resolved(self, judged: List[Finding], selected: List[Finding], look: Look) -> None:
        """A name that is to keep something from being removed never fails open."""
        for setting, given in (("spare", self.spare), ("accepted", self._accepted_vms)):
            unresolved = _unresolved(given, judged, selected, look)
            if unresolved:
                macs = sorted({mac for f in stale(selected) if _could_mean(unresolved[0], f) for mac in f.macs})
                raise BadSetting(
                    f"{setting} names {', '.join(unresolved)}, which nothing on this host matches, so it may be among "
                    f"what is stale ({', '.join(macs[:5]) or 'no MAC is known'}). Nothing was changed. Give the VM's "
                    f"MAC or the finding's id in {setting}. A VM's other names work if its present host is in the "
                    "run, or Neutron is asked."
                )
