"""Judges a sosreport or pasted text, which is one look and has no memory."""

import contextlib
from typing import Iterator, List, NamedTuple, Optional, Sequence

from .._findings.finding import Finding
from .._findings.look import INCOMPLETE_REPORT, Evidence, Look
from .._findings.selection import Selection
from .._model.memory import Memory
from .._model.parts import EVERY_PORT, EVERY_ROW, NAMESPACES, WHOLE_FLOWS
from .._paths.proof import Tracer
from .._results.audit import AuditResult
from .._settings.groups import RecordingSettings, RowAgeSettings, SosreportSettings
from .._settings.task import Task
from .._sosreport.replay import Replay
from .._sosreport.saved_answers import saved_intent
from .._sosreport.sosreport import Sosreport
from .._witnesses.devices import from_listing
from .._witnesses.libvirt import from_sosreport
from .._witnesses.neutron import known_vms
from . import result
from .comparing import compare_firewalls
from .survey import Survey
from .tracing import trace_paths
from .verdicts import judge


class Recorded(NamedTuple):
    survey: Survey
    tracer: Tracer
    notes: List[str]  # The reader's.


def _may_be_a_live_ports(finding: Finding, look: Look) -> bool:
    """Flows that name only a MAC are known to be nobody's only if every port, and all that it sends from, is known."""
    names_no_port = bool(finding.port_flows) and finding.ofport is None
    return names_no_port and not look.unseen.keys().isdisjoint((EVERY_ROW, EVERY_PORT, WHOLE_FLOWS))


@contextlib.contextmanager
def surveyed(
    settings: RecordingSettings, selection: Selection, traced_vms: Optional[Sequence[str]] = None
) -> Iterator[Recorded]:
    """The switch that replays it runs for as long as the context."""
    report = Sosreport(settings)
    snapshot = report.snapshot()
    saved = Evidence()
    saved.intent = saved_intent(settings.path, snapshot)
    if saved.intent and any(row.type == "internal" and row.port_id for row in snapshot.rows):
        saved.unseen = {NAMESPACES: "namespaces are read only on a live host"}
    evidence = [
        saved,
        from_listing(report.device_list(), snapshot.bridge),
        from_sosreport(report.domain_descriptions(), report.domain_list(), snapshot, report.is_made_by_sos),
        known_vms(settings, snapshot),
    ]
    look = Look(snapshot, evidence, Memory(), RowAgeSettings())
    with contextlib.ExitStack() as stack:
        replay = Replay(stack, snapshot, report.whole_dumps, report.connections())
        trace_paths(look, replay, traced_vms)
        compare_firewalls(look, replay)
        judged = [finding for finding in judge(look) if not _may_be_a_live_ports(finding, look)]
        findings = selection.apply(judged, look)
        if EVERY_PORT in snapshot.unseen:
            findings = [finding.held(INCOMPLETE_REPORT(part="list of ports")) for finding in findings]
        yield Recorded(Survey(look, judged, findings), replay, report.notes)


def audit_recording(task: Task[SosreportSettings]) -> AuditResult:
    with surveyed(task.settings, Selection.of(task.settings)) as recorded:
        return result.report(recorded.survey, task.settings, recorded.notes)
