"""Undoes one run on this host, or the part of it that `only` names."""

import contextlib
import socket
from typing import Dict, List, Sequence, Set

from .._agent.fixes import LP1992109
from .._agent.locate import locate
from .._audit.survey import Surveyor
from .._base.errors import Failure
from .._findings.selection import Selection
from .._model.directory import Directory, read_port
from .._model.l2population import RemotePorts
from .._model.topology import Topology
from .._settings.groups import AgentSettings, LookSettings, OnlySettings, UndoSettings
from .._state import origin
from .._state.journal import Journal, JournalStep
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
    by_row = {
        mac
        for record in records
        if record.row and wanted & (record.every_name - {record.finding})
        for mac in record.macs
    }
    by_bridge: Dict[str, Dict[str, Record]] = {}
    for step in steps:
        for record in step.records:
            if (
                not only
                or wanted & record.every_name
                or (not record.row and not record.names and by_row & set(record.macs))
            ):
                by_bridge.setdefault(step.bridge, {})[record.finding] = record
    return {bridge: list(by_id.values()) for bridge, by_id in by_bridge.items()}


class Undo:
    """After `run`, also one that failed, the attributes say what was done."""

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
        with contextlib.ExitStack() as stack:
            if self._journal.steps(self.run_id) and not rehearse:
                stack.enter_context(locked(settings.state_dir, settings.timeout))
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
            raise Failure(
                "This host has a journal of the run, but Open vSwitch is not running. Start it and run again."
            )
        judging = LookSettings(
            {"state_dir": self._settings.state_dir, "timeout": self._settings.timeout, "settle_seconds": 0}
        )
        surveyor = Surveyor(switch, judging, Selection(), [], witnesses=())  # The check is of live ports alone.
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
