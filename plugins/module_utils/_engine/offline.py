"""Judges a sosreport or pasted text, which is one look and has no memory."""

from typing import List, Tuple

from .._core import settings
from .._core.finding import Finding, Kind
from .._core.look import Look
from .._core.memory import Memory
from .._core.selection import Selection
from .._host.sosreport import Sosreport
from .._witnesses.devices import from_listing
from .._witnesses.fleet import KnownVms
from .._witnesses.libvirt import from_sosreport
from .survey import Survey
from .verdicts import INCOMPLETE_REPORT, judge

_EVERYTHING = Selection()
_UNLISTED = INCOMPLETE_REPORT(part="list of ports")
# Stands in for what a cut list of ports may hide. The id is a released one.
_UNSEEN = Finding("unknown_flows:incomplete", Kind("unknown_flows"), _UNLISTED)


def survey_sosreport(chosen: settings.Recorded, selection: Selection = _EVERYTHING) -> Tuple[Survey, List[str]]:
    """With the reader's notes."""
    report = Sosreport(chosen)
    snapshot = report.snapshot()
    testimonies = [
        from_listing(report.device_list(), snapshot.bridge),
        from_sosreport(report.domain_descriptions(), report.domain_list(), snapshot),
        KnownVms(chosen.known_vms),
    ]
    look = Look(snapshot, testimonies, Memory(), settings.Judging())
    judged = judge(look)
    findings = selection.apply(judged, look)
    if not report.knows_every_port:
        findings = [finding.held(_UNLISTED) for finding in findings] or [_UNSEEN]
    return Survey(look, judged, findings), report.notes
