"""What a clean-up and an undo return. The field names are those of the modules' return values."""

from typing import Container, List, NamedTuple, Optional, Sequence

from .._base.json_form import JsonForm
from .._base.text import amount, capped, listed
from .audit import AuditResult, Counts, Verdicts
from .runs import JournalRun


class HarmedPort(NamedTuple):
    port_name: Optional[str]
    harm: str


class Proof(NamedTuple):
    """What the outcome check found."""

    outcome: Optional[str] = None
    harmed: Sequence[HarmedPort] = ()
    rewired: Sequence[str] = ()
    stop_run: bool = False


@JsonForm(optional=["before_header", "after_header"])
class Diff(NamedTuple):
    before: str
    after: str
    before_header: str = ""
    after_header: str = ""

    @classmethod
    def of(cls, before: Sequence[str], after: Sequence[str], header: str = "") -> "Diff":
        old, new = ("".join(f"{line}\n" for line in capped(side, 300, "more lines")) for side in (before, after))
        return cls(old, new, header, header)


class Removed(NamedTuple):
    flows: int = 0
    rows: int = 0
    ids: Sequence[str] = ()
    macs: Sequence[str] = ()
    port_ids: Sequence[str] = ()


def _without(entries: Sequence[str], gone: Container[str]) -> List[str]:
    return [each for each in entries if each not in gone]


@JsonForm(spliced=["audit", "proof"], optional=["after", "remaining", "diff"], derived=["remaining"])
class CleanupResult(NamedTuple):
    audit: AuditResult  # The look before the change.
    proof: Proof = Proof()
    changed: bool = False
    run_id: str = ""
    removed: Removed = Removed()  # In check mode, what would be.
    unconfirmed: Sequence[str] = ()
    put_back: Sequence[str] = ()
    after: Optional[Verdicts] = None  # The last look. It lists only findings that are new or have a new reason.
    diff: Optional[Diff] = None

    @property
    def remaining(self) -> Optional[Counts]:
        return self.after.summary if self.after else None

    @property
    def done(self) -> str:
        """What it did, in words. Empty if nothing."""
        removed = amount(self.removed.flows, self.removed.rows) or listed(self.removed.ids)
        parts = {"removed": removed, "rewired": listed(self.proof.rewired), "put back": listed(self.put_back)}
        return "; ".join(f"{verb} {what}" for verb, what in parts.items() if what)

    def left(self, rehearsed: bool = False, put_back: Container[str] = ()) -> Verdicts:
        """What the host has now. `put_back` has the ids of removed findings that a later task has put back.

        Without a look after the change, that is the first look less what is known to be gone. The counts of
        flows and rows then stay those of the first look.
        """
        first = self.audit.verdicts
        if self.after:
            latest = {finding.id: finding for finding in [*first.findings, *self.after.findings]}
            present = [*self.after.subjects.action_ids, *self.after.subjects.stale_ids, *self.after.subjects.held_ids]
            return self.after._replace(findings=[latest[each] for each in dict.fromkeys(present) if each in latest])
        if rehearsed:
            return first
        gone, freed = set(_without(self.removed.ids, put_back)), set(self.removed.macs)
        subjects = first.subjects._replace(
            stale_ids=_without(first.subjects.stale_ids, gone),
            action_ids=_without(first.subjects.action_ids, gone),
            steered_macs=_without(first.subjects.steered_macs, freed),
            cut_off_macs=_without(first.subjects.cut_off_macs, freed),
        )
        return first._replace(
            subjects=subjects,
            tally=first.tally._replace(needs_action=max(0, first.tally.needs_action - len(gone))),
            findings=[finding for finding in first.findings if finding.id not in gone],
        )


class Amount(NamedTuple):
    flows: int = 0
    rows: int = 0


class Skipped(NamedTuple):
    id: str
    reason: str
    flows: int = 0


@JsonForm(spliced=["proof"], optional=["diff"])
class UndoResult(NamedTuple):
    found: bool  # The journal has the run,
    matched: bool = False  # and the run removed something that `only` names.
    proof: Proof = Proof()
    changed: bool = False
    run_id: str = ""
    restored: Amount = Amount()
    restored_ids: Sequence[str] = ()
    skipped_entries: Sequence[Skipped] = ()
    notes: Sequence[str] = ()
    diff: Optional[Diff] = None


class RunList(NamedTuple):
    """What an undo returns when it is given no run."""

    runs: Sequence[JournalRun]
    notes: Sequence[str] = ()


@JsonForm(spliced=["audit"])
class ResyncResult(NamedTuple):
    audit: AuditResult  # After the restart, if there was one.
    changed: bool
