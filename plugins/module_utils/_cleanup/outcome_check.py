"""The outcome check: after each change, every port that was wired must still be."""

import time
from typing import Callable, Container, Dict, Iterable, Iterator, List, Optional, Sequence, Tuple

from .._audit.survey import Survey, Surveyor
from .._base.errors import Failure
from .._findings.finding import Finding
from .._model.snapshot import Row
from . import outcome as outcomes
from . import row_transactions
from .outcome import Change, Harm, Outcome

AGENT_POLL_SECONDS = 2
MOST_WAITS = 5  # For a busy agent.

# Puts back what the step removed, although these ports are live. With `whole`, all of the run.
TakeBack = Callable[[Sequence[Row], bool], None]


def _broken_ports(survey: Survey) -> Dict[str, Finding]:
    return {f.row.name: f for f in survey.judged if f.is_broken_port and f.row and f.row.is_live}


def _listed(harms: Sequence[Harm]) -> str:
    return "; ".join(f"{harm.name} {harm.what}" for harm in harms[:5]) + (" and more" if harms[5:] else "")


class OutcomeCheck:
    """`latest` is the newest look, also after `prove` has failed."""

    def __init__(
        self, surveyor: Surveyor, outcome: Outcome, before: Survey, take_back: Optional[TakeBack] = None
    ) -> None:
        self.latest = before
        self._surveyor = surveyor
        self._outcome = outcome
        self._before = before
        self._take_back = take_back
        self._change = Change()
        self._slipped: List[Row] = []

    def prove(self, change: Change) -> None:
        """Raises Failure if a port was harmed, even if it has been mended, or if a rewired port stays broken."""
        self._change = change
        self._look()
        self._slipped = outcomes.slipped_past_guards(self._before.snapshot, self.latest.snapshot, change)
        harms = self._at_first_sight()
        certain = [harm for harm in harms if harm.removed_by_us or self._has_slipped(harm)]
        self._mend_what_slipped()
        if not certain and (harms or self._has_unconfirmed_alarm()):
            harms = self._lasting(harms)
        if not harms:
            self._await_rewiring()
            harms = self._harms() if self._change.rewired else []
            harms = harms and self._lasting(harms)
        if harms:
            self._outcome.state, self._outcome.harms = outcomes.HARMED, harms
            raise Failure(f"The check after the change found harm: {_listed(harms)}. {self._mend(harms)}")
        self._outcome.state = outcomes.PROVEN
        if self._still_broken():
            names = ", ".join(row.name for row in self._still_broken())
            raise Failure(f"The agent has not rewired {names}. Check it, or restart it.")

    def _look(self) -> None:
        self.latest = self._surveyor.confirmed(self.latest, self._surveyor.look(self.latest))

    def _at_first_sight(self) -> List[Harm]:
        """The agent is still wiring an arrival that no delete could reach. That one is judged once it is rewired."""
        rewirable = (row for row in self._slipped if row.can_be_rewired)
        arriving = {row.name for row in rewirable if not outcomes.could_reach(self._change, self.latest.snapshot, row)}
        return [harm for harm in self._harms() if harm.removed_by_us or harm.name not in arriving]

    def _has_slipped(self, harm: Harm) -> bool:
        return any(harm.name == row.name for row in self._slipped)

    def _harms(self) -> List[Harm]:
        before = self._before.snapshot
        found = {harm.name: harm for harm in outcomes.harms(before, self.latest.snapshot, self._change)[::-1]}
        was_well = {(row.name, row.ofport) for row in [*before.rows, *self._slipped] if row.is_enabled}
        was_broken = _broken_ports(self._before)
        is_broken = _broken_ports(self.latest)
        # What else these ports lost has been found above.
        excused = outcomes.macs_that_changed_hands(before, self.latest.snapshot, self._change) if is_broken else {}
        for name, finding in is_broken.items():
            before_it = was_broken.get(name)
            is_worse = not before_it or (name in self._change.rewired and finding.why.code != before_it.why.code)
            if is_worse and (name, finding.ofport) in was_well and finding.ofport not in excused:
                found.setdefault(name, Harm(finding.row, f"is now {finding.kind.name} ({finding.why.code})"))
        for row, failure in self._newly_cut_off(excused):
            found.setdefault(row.name, Harm(row, f"fails a trace that it passed before ({failure})"))
        return sorted(found.values(), key=lambda harm: harm.name)

    def _newly_cut_off(self, excused: Container[Optional[int]]) -> Iterator[Tuple[Row, str]]:
        """The switch's own word, whichever flow it is that a packet now misses."""
        earlier = self._before.look.paths
        passed = {(name, earlier.ports[name].row.ofport) for name in earlier.passed}
        for finding in (each for each in self.latest.judged if each.failures and each.needs_action):
            for row in finding.hurts:
                if (row.name, row.ofport) in passed and row.ofport not in excused:
                    yield row, finding.failures[0].text

    def _await_rewiring(self) -> None:
        """For a port that it had lost track of, the Stein agent only adds flows. Asked twice, it also deletes."""
        asked = self._before.snapshot

        def answered() -> bool:
            latest = self.latest.snapshot
            return all(outcomes.was_wired_anew(asked, latest, row.ofport or 0) for row in self._still_broken())

        if self._wait_until(answered) and not self._wait_until(lambda: not self._still_broken(), AGENT_POLL_SECONDS):
            self._rewire(self._still_broken())
            self._wait_until(lambda: not self._still_broken())

    def _still(self, harms: Sequence[Harm]) -> List[Harm]:
        names = {harm.name for harm in harms}
        return [harm for harm in self._harms() if harm.name in names]

    def _lasting(self, harms: List[Harm]) -> List[Harm]:
        """A look can catch the agent in the middle of its own work on a port, and a busy one time and again."""
        for _wait in range(MOST_WAITS):
            earlier = self.latest.snapshot
            time.sleep(max(self._surveyor.settings.settle_seconds, AGENT_POLL_SECONDS))
            self._look()
            harms = self._still(harms)
            if not harms or not outcomes.flows_have_changed(earlier, self.latest.snapshot):
                break
        return harms

    def _has_unconfirmed_alarm(self) -> bool:
        known = {finding.id for finding in self._before.judged}
        return any(f.kind.transient and f.needs_action and f.id not in known for f in self.latest.judged)

    def _still_broken(self) -> List[Row]:
        return [f.row for name, f in _broken_ports(self.latest).items() if f.row and name in self._change.rewired]

    def _wait_until(self, done: Callable[[], bool], seconds: Optional[float] = None) -> bool:
        deadline = time.monotonic() + (seconds or self._surveyor.settings.timeout)
        while not done():
            if time.monotonic() > deadline:
                return False
            time.sleep(1)
            self._look()
        return True

    def _rewire(self, ports: Iterable[Row]) -> List[str]:
        done = [row.name for row in ports if row.can_be_rewired and row_transactions.rewire(self._surveyor.switch, row)]
        self._outcome.rewired += [name for name in done if name not in self._outcome.rewired]
        self._change = self._change._replace(rewired={*self._change.rewired, *done})
        return done

    def _mend_what_slipped(self) -> None:
        if self._slipped and self._take_back:
            self._take_back(self._slipped, False)  # Its old flows filter it until the agent has written the new ones.
        rewired = self._rewire(self._slipped)
        if rewired:
            self._outcome.notes.append(f"Plugged during the change, and rewired to be safe: {', '.join(rewired)}.")
            self._look()

    def _mend(self, harms: Sequence[Harm]) -> str:
        """Says what was done, and how the ports are now."""
        done = []
        if any(harm.removed_by_us for harm in harms):
            done += self._undo()
        not_yet_rewired = (harm.row for harm in self._still(harms) if harm.name not in self._change.rewired)
        if self._rewire(filter(None, not_yet_rewired)) or self._slipped:
            done.append("The agent was asked to wire the ports again.")
            self._wait_until(lambda: not self._still(harms))
        if self._still(harms):
            done += self._undo()
        left = self._harms()
        alarm = f"STILL HARMED: {_listed(left)}. Restart the agent on this host now."
        return " ".join([*done, alarm if left else "They are whole again.", "No further host is changed."])

    def _undo(self) -> List[str]:
        take_back, self._take_back = self._take_back, None
        if take_back is None:
            return []
        take_back([row for row in self._before.snapshot.rows if row.is_live], True)
        self._look()
        return ["The run was undone."]
