"""Judges a sosreport, which is one look and has no memory."""

from typing import List, Tuple

from .._core import settings
from .._core.finding import Finding, Kind
from .._core.look import Look
from .._core.memory import Memory
from .._core.selection import Selection
from .._host.sosreport import Sosreport
from .._witnesses.libvirt import from_sosreport
from .survey import Survey
from .verdicts import INCOMPLETE_REPORT, judge

# Stands in for what a cut list of ports may hide. The id is a released one.
_UNSEEN = Finding("unknown_flows:incomplete", Kind("unknown_flows"), INCOMPLETE_REPORT())


def survey_sosreport(chosen: settings.Sosreport) -> Tuple[Survey, List[str]]:
    """With the reader's notes."""
    report = Sosreport(chosen.path, chosen.bridge, chosen.max_bytes)
    snapshot = report.snapshot()
    look = Look(snapshot, [from_sosreport(report.domain_descriptions(), snapshot)], Memory(), settings.Judging())
    judged = judge(look)
    findings = Selection(chosen.only, chosen.spare).apply(judged, snapshot)
    if not report.knows_every_port:
        findings = [finding.held(INCOMPLETE_REPORT()) for finding in findings] or [_UNSEEN]
    return Survey(look, judged, findings), report.notes
