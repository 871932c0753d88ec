"""The host's own memory: how long rows have been orphaned, and what earlier runs saw and removed."""

import time
from typing import Any, Callable, Dict, Iterable, List, Mapping, Optional, Sequence, TypeVar

from .._base.errors import Failure
from .._findings.finding import Finding
from .._model.memory import Memory, RemovedRow, Sighting
from .._model.snapshot import Snapshot
from .._settings.groups import StateSettings
from .._state.holds import Held, Holds
from .._state.journal import Journal, JournalStep
from .._state.records import Record
from .._state.served_rows import RESCUE_WITHIN_SECONDS, ServedRows, removal_id
from .._state.sightings import Sightings
from .._state.state_dir import foreign_files
from .._system import clock
from .._system.files import locked

T = TypeVar("T")


def _former_ofports(records: Iterable[Record]) -> Dict[str, int]:
    return {mac: each.ofport for each in records if each.flows and each.ofport and not each.heir for mac in each.macs}


class HostMemory:
    """Reads `state_dir` once. Whatever is wrong with a file there becomes a warning."""

    def __init__(self, state_dir: str, bridge: str, warnings: List[str]) -> None:
        self.warnings = warnings
        warnings += foreign_files(state_dir)
        self._sightings = Sightings(state_dir, bridge, self.warnings)
        self._holds = Holds(state_dir, bridge, self.warnings)
        self.steps = [step for step in Journal(state_dir).every_step(self.warnings) if step.bridge == bridge]
        self._served = ServedRows(state_dir, bridge, self.warnings).read()
        self._stored_moments = self._sightings.read()
        self._moments = dict(self._stored_moments)
        self._stored = self._held = self._holds.read()
        self._journal_read_for: Optional[int] = None

    def recall(self, snapshot: Snapshot) -> Memory:
        marker = snapshot.flows.marker
        if marker is not None and marker != self._journal_read_for:
            # The journal has the holds of 1.0.0, and makes up for a memory that was damaged.
            removed = (record for step in self.steps for record in step.records_of_agent(marker))
            self._held = Held(marker, _former_ofports(removed), {}).joined(self._held)
            self._journal_read_for = marker
        now = clock.now()
        sightings = {uuid: Sighting(moment.wall, now.since(moment)) for uuid, moment in self._moments.items()}
        return Memory(sightings, self._held.former_ofports, self._held.of_findings, self._removed_rows())

    def _removed_rows(self) -> List[RemovedRow]:
        recent = (step for step in self.steps if abs(time.time() - step.created) < RESCUE_WITHIN_SECONDS)
        every = ((step, record) for step in recent for record in step.records)
        records = ((step.run_id, record) for step, record in every if removal_id(step, record) not in self._served)
        removed = (RemovedRow(run_id, each.finding, row) for run_id, each in records for row in each.as_rows())
        return list({each.row.name: each for each in removed if each.row.type != "patch" and each.row.port_id}.values())

    def observe(self, findings: Sequence[Finding]) -> None:
        """Takes in one look's findings. Nothing is written yet."""
        now = clock.now()
        self._moments = {f.subject: self._moments.get(f.subject, now) for f in findings if f.sighting}

    def confirm(self, findings: Sequence[Finding]) -> None:
        noted = {finding.id: finding.remember for finding in findings if finding.remember}
        self._held = self._held._replace(of_findings={**self._held.of_findings, **noted})

    def removing(self, step: JournalStep) -> None:
        self.steps.append(step)
        self._held = self._held._replace(former_ofports={**self._held.former_ofports, **_former_ofports(step.records)})

    def save(self) -> bool:
        """False if the holds could not be written, so that the journal is the only record of them."""
        self._write("First sightings", "orphaned rows will not come of age", self._sightings.write, self._moments)
        return self._write("Holds", "no journal is pruned", self._holds.write, self._held)

    def _write(self, what: str, cost: str, write: Callable[[T], object], content: T) -> bool:
        try:
            write(content)
        except (OSError, Failure) as error:
            self.warnings.append(f"{what} cannot be noted ({error}), so {cost}.")
            return False
        return True

    def update(self) -> Dict[str, Any]:
        """For an audit, which writes nothing itself: what ovs_row_sightings is to note. Empty if nothing."""
        stored, wanted = self._stored_moments.keys(), self._moments.keys()
        update: Dict[str, Any] = {"seen": sorted(wanted - stored), "forget": sorted(stored - wanted)}
        if self._held.of_findings and self._held != self._stored:
            update["memory"] = self._holds.encode(self._held)
        return update if any(update.values()) else {}


def note(settings: StateSettings, bridge: str, update: Mapping[str, Any], warnings: List[str]) -> int:
    """Stores what `HostMemory.update` gave. Returns how many rows are watched."""
    sightings, holds = Sightings(settings.state_dir, bridge, warnings), Holds(settings.state_dir, bridge, warnings)
    try:
        with locked(settings.state_dir, settings.timeout):
            moments = {**dict.fromkeys(update["seen"], clock.now()), **sightings.read()}
            moments = {uuid: moment for uuid, moment in moments.items() if uuid not in update["forget"]}
            sightings.write(moments)
            if update.get("memory"):
                holds.write(holds.decode(update["memory"]).joined(holds.read()))
        return len(moments)
    except (Failure, OSError) as error:  # An audit is worth more than its notes.
        warnings.append(f"First sightings cannot be noted, so orphaned rows will never be old enough to go: {error}")
        return 0
