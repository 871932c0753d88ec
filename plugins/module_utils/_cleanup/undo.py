"""Undoes one run on this host, or the part of it that `only` names. With no run, it lists them."""

import contextlib
import socket
from typing import Dict, List, Sequence, Set, Union

from .._agent.fixes import LP1992109
from .._agent.locate import locate
from .._audit.survey import Surveyor
from .._base.errors import Failure
from .._findings.selection import Selection
from .._model.directory import Directory, read_port
from .._model.l2population import RemotePorts
from .._model.topology import Topology
from .._results.changes import Amount, Diff, RunList, UndoResult
from .._settings.groups import AgentSettings, LookSettings, OnlySettings, UndoSettings
from .._settings.task import Task, as_failure
from .._state import origin, runs
from .._state.journal import Journal, JournalStep, by_run
from .._state.records import Record
from .._switch.switch import find_switch
from .._system.files import locked
from .outcome import UNPROVEN, Outcome
from .outcome_check import OutcomeCheck
from .restoration import Restoration


def _records_to_restore(steps: Sequence[JournalStep], settings: OnlySettings) -> Dict[str, List[Record]]:
    """By bridge. Of two records of one finding, the later counts."""
    only = settings.only
    wanted = Directory(map(read_port, settings.known_vms)).widened(only)
    records = [record for step in steps for record in step.records]
    # 1.0.0 kept only the MACs of flows, so a row's names lead to its flows by its MAC.
    named = (record for record in records if record.row and wanted & (record.every_name - {record.finding}))
    by_row = {mac for record in named for mac in record.macs}
    by_bridge: Dict[str, Dict[str, Record]] = {}
    for step in steps:
        for record in step.records:
            goes_with_a_row = not record.row and not record.names and by_row & set(record.macs)
            if not only or wanted & record.every_name or goes_with_a_row:
                by_bridge.setdefault(step.bridge, {})[record.finding] = record
    return {bridge: list(by_id.values()) for bridge, by_id in by_bridge.items()}


class Undo:
    """After `run`, also one that failed, `result` says what was done."""

    def __init__(self, settings: UndoSettings, warnings: List[str]) -> None:
        self.outcome = Outcome()
        self.restorations: List[Restoration] = []
        self._warnings = warnings
        self.found = False
        self.matched = False
        self._settings = settings
        self._journal = Journal(settings.state_dir)
        self.run_id = self._journal.resolved(settings.run_id)

    def run(self, rehearse: bool) -> None:
        settings = self._settings
        with locked(settings.state_dir, settings.timeout, rehearse or not self._journal.steps(self.run_id)):
            steps = self._journal.steps(self.run_id, self._warnings)
            by_bridge = _records_to_restore(steps, settings)
            self.found, self.matched = bool(steps), bool(by_bridge)
            try:
                for bridge, records in by_bridge.items():
                    self._restore(bridge, records, rehearse)
            finally:
                if not rehearse and any(each.changes for each in self.restorations):
                    self._journal.undos.add(self.run_id, origin.of(settings), settings.only, self._warnings)
        damage = "; ".join(step.damage for step in steps if step.damage)
        if damage:
            raise Failure(
                f"The journal is not whole: {damage}. Every whole record was restored; the rest needs a backup."
            )

    def result(self, with_diff: bool) -> UndoResult:
        flows = [flow.text for each in self.restorations for flow in each.change.added]
        rows = [f"row {name!r}" for each in self.restorations for name in sorted(each.change.restored_rows)]
        restored = [record for each in self.restorations for record in each.rows.values()]
        rows += [f"QoS row of {record.finding}" for record in restored if "qos" in record.extras]
        return UndoResult(
            found=self.found,
            matched=self.matched,
            proof=self.outcome.proof,
            changed=bool(flows or rows),
            run_id=self.run_id,
            restored=Amount(len(flows), len(restored)),
            restored_ids=[finding for each in self.restorations for finding in (*each.flows, *each.rows)],
            skipped_entries=[skipped for each in self.restorations for skipped in each.skipped],
            notes=self._warnings + self.outcome.notes,
            diff=Diff.of([], rows + flows) if with_diff else None,
        )

    def _to_hide(self, restoration: Restoration, topology: Topology) -> Set[str]:
        """Up to Ussuri, the agent reports a new row that has no device as a port that went down."""
        remote, devices = RemotePorts(topology), {name for _index, name in socket.if_nameindex()}
        copies = {finding: record.as_rows()[0] for finding, record in restoration.rows.items() if record.row}
        dead = {finding: row for finding, row in copies.items() if not row.is_live and row.name not in devices}
        concerned = {finding for finding, row in dead.items() if remote.may_include(row)}
        try:
            agent = locate(AgentSettings(self._settings.values)) if concerned else None
            return concerned if agent and LP1992109.is_needed(agent.source()) else set()
        except Failure:
            return concerned

    def _restore(self, bridge: str, records: List[Record], rehearse: bool) -> None:
        switch = find_switch(self._settings, bridge)
        if switch is None:
            raise Failure("This host has a journal of the run, but Open vSwitch does not run. Start it and run again.")
        surveyor = Surveyor(switch, LookSettings({**self._settings.values, "settle_seconds": 0}), Selection(), [])
        surveyor.witnesses = ()  # The check is of live ports alone.
        before = surveyor.look()
        restoration = Restoration(switch, before.snapshot, records)
        self.restorations.append(restoration)
        if restoration.changes and not rehearse:
            self.outcome.state = UNPROVEN
            try:
                restoration.apply(self._to_hide(restoration, before.look.topology))
            except Failure:
                with contextlib.suppress(Failure):
                    OutcomeCheck(surveyor, self.outcome, before).prove(restoration.change)
                raise
            OutcomeCheck(surveyor, self.outcome, before).prove(restoration.change)


def _list_runs(settings: UndoSettings, warnings: List[str]) -> RunList:
    journal = Journal(settings.state_dir)
    steps = journal.every_step(warnings)
    for bridge in {step.bridge for step in steps if step.is_open}:
        snapshot = None
        with contextlib.suppress(Failure):
            switch = find_switch(settings, bridge)
            snapshot = switch.look() if switch else None
        steps = runs.as_it_went(steps, snapshot)
    return RunList([runs.describe(own, journal.undos, warnings) for own in by_run(steps).values()], warnings)


def restore(task: Task[UndoSettings]) -> Union[UndoResult, RunList]:
    if not task.settings.run_id:
        return _list_runs(task.settings, task.warnings)
    undo = Undo(task.settings, task.warnings)
    try:
        undo.run(task.rehearse)
    except Exception as error:  # Whatever went wrong, the operator must learn what has been restored.
        raise as_failure(error, undo.result(task.with_diff)) from error
    return undo.result(task.with_diff)
