"""Observes a live host and has it judged: one look, or two that must agree."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Dict, List, NamedTuple, Optional

from .._core.errors import Failure
from .._core.finding import Finding
from .._core.flow import CANARY_TABLE
from .._core.selection import Selection
from .._core.snapshot import Evidence, Snapshot
from .._host.journal import Journal
from .._host.sightings import Sightings
from .._host.switch import Switch
from .._witnesses.libvirt import Libvirt
from .._witnesses.neutron import read_answers
from .verdicts import confirm, judge, mark_dropping


class Survey(NamedTuple):
    snapshot: Snapshot
    evidence: Evidence
    judged: List[Finding]  # Every finding of this look alone.
    findings: List[Finding]  # Confirmed, and narrowed to what the operator chose.

    @property
    def sightings(self) -> Dict[str, float]:
        return {f.row.uuid: f.first_seen for f in self.judged if f.row and f.first_seen is not None}


class Surveyor:
    def __init__(self, switch: Switch, options: Dict[str, Any]) -> None:
        self.switch = switch
        self.sightings = Sightings(options["state_dir"], switch.bridge)
        self.selection = Selection(options["only"], options["spare"])._replace(
            **{name: options[name] for name in ("kinds", "approved") if name in options}
        )
        self._options = options
        self._libvirt = Libvirt(options["timeout"], options["libvirt_command_prefix"], options["libvirt_uri"])

    def survey(self, for_report: bool = False) -> Survey:
        """For a report, the second look at a bridge that has not changed reads only the counters."""
        first = self.look()
        if not any(finding.needs_action for finding in first.findings):
            return first
        self.settle()
        if for_report:
            with ThreadPoolExecutor(1) as reader:
                counted = reader.submit(self.switch.flows_to, {mac for f in first.findings for mac in f.macs})
                if self.switch.still_matches(first.snapshot):
                    return first._replace(findings=mark_dropping(first.findings, counted.result()))
        return self.look_again(first)

    def settle(self) -> None:
        time.sleep(self._options["settle_seconds"])

    def look_again(self, earlier: Survey) -> Survey:
        later = self.look(earlier)
        if later.snapshot.flows.canary != earlier.snapshot.flows.canary:
            raise Failure(
                "The agent restarted between two looks, so nothing was removed. Run again once it has synced."
            )
        return later._replace(findings=self.selection.apply(confirm(earlier.judged, later.judged)))

    def look(self, earlier: Optional[Survey] = None) -> Survey:
        snapshot = self.switch.look(earlier.snapshot if earlier else None)
        domains, libvirt_error = self._libvirt.ask(snapshot.rows)
        now = time.time()
        waiting = (row.name for row in snapshot.rows if not row.is_live and "/" not in row.name)
        evidence = Evidence(
            now=now,
            domains=domains,
            libvirt_error=libvirt_error,
            first_seen=earlier.sightings if earlier else self.sightings.read(),
            devices=frozenset(name for name in waiting if os.path.exists(b"/sys/class/net/" + name.encode())),
            neutron=read_answers(self._options["neutron"], now),
            former_ofports=self._former_ofports(snapshot, now),
        )
        judged = judge(snapshot, evidence, self._options["min_row_age"])
        return Survey(snapshot, evidence, judged, self.selection.apply(judged))

    def _former_ofports(self, snapshot: Snapshot, now: float) -> Dict[str, int]:
        """Once a row's flows have been removed, only the journal knows which number it had."""
        if all(row.is_live for row in snapshot.rows):
            return {}
        agent_age = max((flow.age for flow in snapshot.flows.others if flow.table == CANARY_TABLE), default=0)
        return Journal(self._options["state_dir"]).ofports_since(now - agent_age)
