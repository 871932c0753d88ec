"""Looks at a live host and has it judged: once, or twice where the two must agree."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import List, NamedTuple, Optional, Sequence

from .._base.errors import Failure
from .._findings.finding import Finding
from .._findings.look import Evidence, Look, Witness
from .._findings.selection import Selection
from .._model.snapshot import Snapshot
from .._settings.groups import LookSettings
from .._switch.switch import Switch
from .._witnesses.memory import HostMemory
from .._witnesses.registry import WITNESSES
from .comparing import compare_firewalls
from .tracing import trace_paths
from .verdicts import confirm, judge, judge_removable, mark_dropping

COUNTERS_AFTER = 0.8  # Of the settle time, so that reading them is over when that is.


class Survey(NamedTuple):
    look: Look
    judged: List[Finding]  # Every finding of this look alone.
    findings: List[Finding]  # Confirmed, and narrowed to what the operator chose.

    @property
    def snapshot(self) -> Snapshot:
        return self.look.snapshot


class Surveyor:
    witnesses: Sequence[Witness] = WITNESSES
    traced_vms: Optional[Sequence[str]] = None  # All, unless it names some.

    def __init__(self, switch: Switch, settings: LookSettings, selection: Selection, warnings: List[str]) -> None:
        self.switch = switch
        self.settings = settings
        self.selection = selection
        self.memory = HostMemory(settings.state_dir, switch.bridge, warnings)

    def survey(self, for_report: bool = False) -> Survey:
        """For a report, the second look at a bridge that has not changed reads only the counters."""
        first = self.look()
        acute = [finding for finding in first.findings if finding.needs_action or finding.is_stale]
        self.memory.confirm([finding for finding in first.judged if not finding.kind.transient])
        if not acute:
            return first
        if for_report and not any(finding.kind.transient for finding in acute):
            self.settle(first, COUNTERS_AFTER)
            with ThreadPoolExecutor(1) as reader:
                steering = [each.flow for finding in first.findings for each in finding.steering]
                counted = reader.submit(self.switch.recounted, steering)
                self.settle(first)
                if self.switch.still_matches(first.snapshot):
                    return first._replace(findings=mark_dropping(first.findings, counted.result()))
        self.settle(first)
        return self.look_again(first)

    def settle(self, since: Survey, share: float = 1.0) -> None:
        """The time that judging it took has passed already."""
        time.sleep(max(0.0, since.snapshot.read_at + share * self.settings.settle_seconds - time.monotonic()))

    def look_again(self, earlier: Survey) -> Survey:
        later = self.look(earlier)
        if later.snapshot.flows.marker != earlier.snapshot.flows.marker:
            raise Failure(
                "The agent restarted between two looks, so nothing more is removed. Run again once it has synced."
            )
        return self.confirmed(earlier, later)

    def confirmed(self, earlier: Survey, later: Survey) -> Survey:
        findings = confirm(earlier.judged, later.judged, later.snapshot.dump_started - earlier.snapshot.read_at)
        self.memory.confirm(findings)
        return later._replace(findings=self.selection.apply(findings, later.look))

    def hear(self, snapshot: Snapshot) -> List[Evidence]:
        return [ask(self.settings, snapshot) for ask in self.witnesses]

    def look(self, earlier: Optional[Survey] = None) -> Survey:
        sys.setswitchinterval(0.0005)  # Or the switch waits for its next request while another thread judges.
        snapshot = self.switch.look(earlier.snapshot if earlier else None)
        look = Look(snapshot, self.hear(snapshot), self.memory.recall(snapshot), self.settings)
        with ThreadPoolExecutor(1) as aside:
            removable = aside.submit(judge_removable, look)
            trace_paths(look, self.switch.tracer, self.traced_vms, earlier.look if earlier else None)
        crossed = {hop.bridge for each in look.paths.failures for hop in each.fault.trace.hops}
        look.snapshot = snapshot._replace(port_flags=self.switch.port_flags(sorted(crossed)))
        compare_firewalls(look, self.switch.tracer)
        judged = judge(look, removable.result())
        self.memory.observe(judged)
        return Survey(look, judged, self.selection.apply(judged, look))
