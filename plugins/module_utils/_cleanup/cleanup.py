"""One clean-up of one host: plan, journal, change, and prove each change."""

import contextlib
import time
from typing import Iterator, List, Optional, Sequence, Set

from .._audit.survey import Survey, Surveyor
from .._base.errors import Failure
from .._findings import approval
from .._findings.finding import Finding, stale
from .._guards import bundles
from .._guards.bundles import Part
from .._guards.shared_probes import Sharing
from .._model.snapshot import Row
from .._settings.groups import CleanupSettings
from .._state import origin
from .._state.journal import Journal, JournalStep
from .._state.records import Record
from .._switch.switch import PortCameBack
from . import rescue, row_transactions
from .outcome import HARMED, UNPROVEN, Change, Outcome
from .outcome_check import OutcomeCheck
from .plan import Plan, make_plan, rescues_in
from .restoration import Restoration

MAX_ATTEMPTS = 3


def _is_same_port(record: Record, row: Row) -> bool:
    on_its_vlan = f":{row.tag or 0:#x}->reg6"
    return row.ofport == record.ofport and row.mac in record.macs and any(on_its_vlan in text for text in record.flows)


class Cleanup:
    """After `run`, also one that failed, `outcome` says what was done, and `before` and `after` what was seen."""

    def __init__(self, surveyor: Surveyor, run_id: str, settings: CleanupSettings) -> None:
        self.outcome = Outcome()
        self.before: Optional[Survey] = None
        self.after: Optional[Survey] = None
        self._surveyor = surveyor
        self._switch = surveyor.switch
        self._journal = Journal(settings.state_dir)
        self._run_id = run_id
        self._settings = settings
        self._steps: List[JournalStep] = []
        self._holds_are_saved = True

    def rehearse(self) -> Survey:
        survey = self._first_survey()
        plan = self._plan(survey)
        self.outcome.removed = list(plan.removals)
        self.outcome.rewired = [row.name for row in plan.rewirings]
        self.outcome.put_back = [removed.finding for removed in plan.rescues]
        return survey

    def run(self) -> Survey:
        """Returns the look before the change, as `rehearse` does."""
        survey = self._first_survey()
        self._holds_are_saved = self._surveyor.memory.save()
        plan = self._plan(survey)
        self._rescue_the_stranded()
        self._remove_flows({finding.id for finding in plan.removals if finding.remedy.remove_flows})
        self._remove_rows({finding.id for finding in plan.removals if finding.remedy.removes_rows})
        # One port goes first, so that an agent which cannot wire ports spoils only that.
        self._rewire(plan.rewirings[:1])
        self._rewire(plan.rewirings[1:])
        if any(finding.remedy.removes_rows for finding in self.outcome.removed):
            self._rescue_the_stranded()
        if self.outcome.removed and self._holds_are_saved:
            self._journal.prune(self._settings.keep_runs, self._run_id, self._surveyor.memory.warnings)
        return survey

    @property
    def _latest(self) -> Survey:
        return self.after or self.before or self._first_survey()

    def _first_survey(self) -> Survey:
        self.before = self._surveyor.survey()
        return self.before

    def _plan(self, survey: Survey) -> Plan:
        given = self._settings.approval
        if given:
            approval.require_this_fleet(given, self._settings.fleet, survey.snapshot.database)
            used_by = [each for each in self._journal.approved_by(given.get("id", "")) if each != self._run_id]
            self._surveyor.memory.warnings += approval.doubts(given, self._settings, used_by)
        self._surveyor.selection.require_protections_resolved(survey.judged, survey.findings, survey.look)
        return make_plan(survey.findings, self._settings.rewire, self._settings.max_ports)

    def _still_stale(self, planned: Set[str]) -> List[Finding]:
        return [finding for finding in stale(self._latest.findings) if finding.id in planned]

    def _require_same_agent(self) -> None:
        if self.before and self._latest.snapshot.flows.marker != self.before.snapshot.flows.marker:
            raise Failure(
                "The agent restarted during the run, so nothing more is changed. Run again once it has synced."
            )

    def _write_journal(self, records: Sequence[Record]) -> JournalStep:
        self._require_same_agent()
        marker, by = self._latest.snapshot.flows.marker, origin.of(self._settings)
        step = self._journal.add(self._run_id, self._switch.bridge, records, marker, by)
        self._steps.append(step)
        self._surveyor.memory.removing(step)
        self._holds_are_saved = self._surveyor.memory.save()
        return step

    def _close_journal(self, step: JournalStep) -> None:
        self._journal.close(step, {finding.id for finding in self.outcome.removed})

    @contextlib.contextmanager
    def _proven(self, restored: Optional[Restoration] = None) -> Iterator[None]:
        """Whatever is done inside is checked afterwards, also if it failed half-way."""
        outcome, state = self.outcome, self.outcome.state
        removed, rewired = len(outcome.removed), len(outcome.rewired)
        proof = OutcomeCheck(self._surveyor, outcome, self._latest, self._take_back)
        outcome.state = UNPROVEN
        fault = None
        try:
            yield
        except Failure as error:
            fault = error
        gone = outcome.removed[removed:] + outcome.unconfirmed
        flows = [each.flow for finding in gone for each in finding.remedy.remove_flows]
        change = Change(flows, rewired=set(outcome.rewired[rewired:]), ended_at=time.monotonic())
        try:
            if fault or restored or gone or change.rewired:
                proof.prove(restored.change if restored else change)
            else:
                outcome.state = state
        except Failure as error:
            fault = error if outcome.state == HARMED else fault or error
        if proof.latest is not self._latest:
            self.after = proof.latest
            outcome.confirm({finding.id for finding in proof.latest.judged})
        if fault:
            raise fault

    def _remove_flows(self, planned: Set[str]) -> None:
        for attempt in range(1, MAX_ATTEMPTS + 1):
            findings = self._still_stale(planned)
            if not findings:
                return
            step = self._write_journal([Record.of(finding) for finding in findings])
            with self._proven():
                planned = self._delete_in_bundles(findings, attempt)
                self._close_journal(step)
            self._require_gone()
            if planned and attempt < MAX_ATTEMPTS:
                self._surveyor.settle(self._latest)
                self.after = self._surveyor.look_again(self._latest)
        if planned:
            raise Failure(
                f"The switch refused to delete {', '.join(sorted(planned)[:5])} {MAX_ATTEMPTS} times, as it does when "
                "a port comes back. Those flows stay. Run again; if it persists, find out what keeps writing flows."
            )

    def _delete_in_bundles(self, findings: Sequence[Finding], attempt: int) -> Set[str]:
        """Returns the ids in the bundles that a guard refused. Each attempt refuses less for another port's sake."""
        by_id, refused = {finding.id: finding for finding in findings}, set()
        by_mac = sorted(findings, key=lambda finding: finding.macs)  # Close MACs can share a probe.
        parts = [Part(finding.id, finding.remedy.remove_flows, finding.probes) for finding in by_mac]
        one_by_one = attempt == MAX_ATTEMPTS
        packed = [[part] for part in parts] if one_by_one else list(bundles.packed(parts, self._switch.table_sizes()))
        sharing = Sharing(set().union(*self._latest.look.wiring.sent_from.values())) if attempt == 1 else None
        deletions = (bundles.deletion(bundle, sharing) for bundle in packed)
        faults = []
        for bundle, error in zip(packed, self._switch.commit_each(deletions, bundles.IN_FLIGHT)):
            own = [by_id[part.finding] for part in bundle]
            if error is None:
                self.outcome.removed += own
            elif isinstance(error, PortCameBack):
                refused |= {finding.id for finding in own}
            else:
                self.outcome.unconfirmed += own
                faults.append(error)
        place = {finding.id: index for index, finding in enumerate(findings)}
        self.outcome.removed.sort(key=lambda finding: place.get(finding.id, -1))
        if faults:
            raise Failure(
                f"A delete was not confirmed: {faults[0]}. Each port's flows are all there or all gone, and run "
                f"{self._run_id} is journalled. Check ovs-vswitchd, then run again."
            ) from faults[0]
        return refused

    def _require_gone(self) -> None:
        flows = {each.flow[:4] for finding in self.outcome.removed for each in finding.remedy.remove_flows}
        left = [f.id for f in stale(self._latest.judged) if any(each.flow[:4] in flows for each in f.port_flows)]
        if left:
            raise Failure(f"{left[0]} is still there after its removal. Find out what writes it again.")

    def _remove_rows(self, planned: Set[str]) -> None:
        findings = [finding for finding in self._still_stale(planned) if finding.remedy.removes_rows]
        records = row_transactions.copies(self._switch, findings)
        doomed = [finding for finding in findings if finding.id in records]
        removed: Set[str] = set()
        if records:
            step = self._write_journal(list(records.values()))
            try:
                rescue.stand_by(self._settings, step)
            except Failure:
                self._journal.close(step, set())
                raise
            with self._proven():
                quiet = [row for finding in doomed if finding.remedy.is_quiet for row in finding.remedy.rows]
                try:
                    with row_transactions.hidden(self._switch, quiet) as stayed:
                        elsewhere = self._latest.snapshot.other_rows
                        for batch in row_transactions.delete(self._switch, doomed, records, elsewhere):
                            removed |= {finding.id for finding in batch}
                            self.outcome.removed += batch
                except Failure:
                    self.outcome.unconfirmed += [finding for finding in doomed if finding.id not in removed]
                    raise
                self._rewire_if_live({row.uuid for row in stayed})
                self._watch_for_returns([record for record in step.records if record.finding in removed])
                self._close_journal(step)
        if len(removed) < len(planned):
            self.outcome.notes.append(f"{len(planned) - len(removed)} rows changed after the last look and were left.")

    def _rewire_if_live(self, were_hidden: Set[str]) -> None:
        """Such a row's VM came while the agent could not see it."""
        for row in self._switch.look_at_rows().rows if were_hidden else ():
            if row.uuid in were_hidden and row.is_live and row_transactions.rewire(self._switch, row):
                self.outcome.rewired.append(row.name)

    def _watch_for_returns(self, records: List[Record]) -> None:
        """A VM that comes this soon is in the run's own result. The background process serves later ones."""
        deadline, snapshot = time.monotonic() + self._settings.rescue_seconds, self._latest.snapshot
        while any(row.port_id for record in records for row in record.as_rows()):
            wanted = rescue.wanted(records, self._surveyor.hear(snapshot))
            if wanted:
                self._rescue(Restoration(self._switch, self._switch.look_at_rows(), wanted))
                records = [record for record in records if record not in wanted]
            if time.monotonic() >= deadline:
                return
            time.sleep(min(1.0, max(0.0, deadline - time.monotonic())))

    def _rescue(self, restoration: Restoration) -> None:
        self._put_back(restoration)
        names = ", ".join(sorted(restoration.change.restored_rows))
        if names:
            self.outcome.notes.append(f"A VM came for a row that had been removed, so it was put back: {names}.")
        self.outcome.notes += [f"A VM came for the removed {each.id}. {each.reason}" for each in restoration.skipped]

    def _rescue_the_stranded(self) -> None:
        rescues = rescues_in(self._latest.findings)
        for run_id in sorted({removed.run_id for removed in rescues}):
            wanted, steps = {each.finding for each in rescues}, self._journal.steps(run_id)
            records = [record for step in steps for record in step.records if record.finding in wanted]
            restoration = Restoration(self._switch, self._latest.snapshot, records)
            with self._proven(restoration):
                self._rescue(restoration)
            for step in (step for step in steps if not step.damage):
                self._journal.forget(step, restoration.rows.keys())

    def _put_back(self, restoration: Restoration) -> None:
        try:
            restoration.apply()
        finally:
            back = [*restoration.flows, *restoration.rows]
            self.outcome.put_back += back
            self.outcome.removed = [finding for finding in self.outcome.removed if finding.id not in back]

    def _take_back(self, owners: Sequence[Row], whole: bool) -> None:
        records = [record for step in self._steps for record in step.records]
        records = [record for record in records if whole or any(_is_same_port(record, row) for row in owners)]
        if records:
            self._put_back(Restoration(self._switch, self._switch.look(), records, owners))

    def _rewire(self, ports: Sequence[Row]) -> None:
        if ports:
            self._require_same_agent()
            with self._proven():
                for row in ports:
                    self.outcome.rewired += [row.name] if row_transactions.rewire(self._switch, row) else []
