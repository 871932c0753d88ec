"""Judges a sosreport or pasted text, which is one look and has no memory."""

from typing import List, Tuple

from .._findings.finding import Finding
from .._findings.look import INCOMPLETE_REPORT, Look
from .._findings.selection import Selection
from .._model.memory import Memory
from .._model.parts import EVERY_PORT, EVERY_ROW, WHOLE_FLOWS
from .._settings.groups import RecordingSettings, RowAgeSettings
from .._sosreport.sosreport import Sosreport
from .._witnesses.devices import from_listing
from .._witnesses.libvirt import from_sosreport
from .._witnesses.neutron import known_vms
from .survey import Survey
from .verdicts import judge

_EVERYTHING = Selection()


def _may_be_a_live_ports(finding: Finding, look: Look) -> bool:
    """Flows that name only a MAC are known to be nobody's only if every port, and all that it sends from, is known."""
    names_no_port = bool(finding.port_flows) and finding.ofport is None
    return names_no_port and not look.unseen.keys().isdisjoint((EVERY_ROW, EVERY_PORT, WHOLE_FLOWS))


def survey_sosreport(settings: RecordingSettings, selection: Selection = _EVERYTHING) -> Tuple[Survey, List[str]]:
    """With the reader's notes."""
    report = Sosreport(settings)
    snapshot = report.snapshot()
    evidence = [
        from_listing(report.device_list(), snapshot.bridge),
        from_sosreport(report.domain_descriptions(), report.domain_list(), snapshot, report.is_made_by_sos),
        known_vms(settings, snapshot),
    ]
    look = Look(snapshot, evidence, Memory(), RowAgeSettings())
    judged = [finding for finding in judge(look) if not _may_be_a_live_ports(finding, look)]
    findings = selection.apply(judged, look)
    if EVERY_PORT in snapshot.unseen:
        findings = [finding.held(INCOMPLETE_REPORT(part="list of ports")) for finding in findings]
    return Survey(look, judged, findings), report.notes
