"""Which findings the watcher may take, and which it leaves to an operator. No I/O.

A finding's id changes when its number passes to another port, and a row that is put back gets a new UUID. So what is
left alone is known by marks that outlast both: an ofport with a MAC, or a row's name.
"""

from typing import Dict, Iterable, List, NamedTuple, Optional, Sequence, Set

from .._audit.survey import Survey
from .._findings.finding import Finding, count_ports
from .._findings.look import YES, Look
from .._model import shapes
from .._model.flow import parse_flow
from .._settings.groups import RemovalSettings
from .._state.records import Record
from .._state.watcher_record import LeftAlone


class Decision(NamedTuple):
    take: List[Finding]
    waiting_ports: int
    left_alone: Optional[LeftAlone]


def _flows_mark(ofport: Optional[int], mac: str = "") -> str:
    return f"flows {ofport} {mac}".rstrip()


def rewiring_mark(name: str) -> str:
    return f"rewire {name}"


def _marks(finding: Finding) -> Set[str]:
    """Of what its remedy would change. Empty if it has none."""
    remedy = finding.remedy
    if remedy.remove_flows:
        macs = {each.mac for each in remedy.remove_flows if each.mac} or {""}
        return {_flows_mark(finding.ofport, mac) for mac in macs}
    if remedy.rewire:
        return {rewiring_mark(remedy.rewire.name)}
    if remedy.rows:
        return {f"row {row.name}" for row in remedy.rows}
    return {f"qos {remedy.remove_extras.qos}"} if remedy.remove_extras.qos else set()


def _marks_to_keep(findings: Iterable[Finding]) -> Set[str]:
    """Also those of what a leak turns into: flows that have lost their MAC, and its row once that is old enough."""
    marks: Set[str] = set()
    for finding in findings:
        marks |= _marks(finding)
        if finding.remedy.remove_flows:
            marks.add(_flows_mark(finding.ofport))
        if finding.remedy.remove_flows and finding.row:
            marks.add(f"row {finding.row.name}")
    return marks


def _marks_put_back(records: Sequence[Record], look: Look) -> Set[str]:
    """Of all that an undone run had removed. Whatever of it is on the switch, the undo put there."""
    marks: Set[str] = set()
    for record in records:
        marks |= {f"row {row.name}" for row in record.as_rows()}
        if record.flows:
            placed = map(shapes.recognise, filter(None, map(parse_flow, record.flows)))
            macs = {"", *record.macs, *(each.mac for each in placed if each)}
            marks |= {_flows_mark(record.ofport, mac) for mac in macs}
        elif not record.copies:  # A QoS row has no name, so any loose one may be it.
            marks |= {f"qos {loose.uuid}" for loose in look.snapshot.loose_qos}
    return marks


def _marks_present(survey: Survey) -> Set[str]:
    """While the port that took a leak's number is being wired, the leak is no finding, and is still there."""
    inherited = {
        _flows_mark(ofport, mac)
        for ofport, port in survey.look.wiring.live_ports.items()
        for each in port.with_role(shapes.STEERS)
        if each.mac not in port.macs
        for mac in (each.mac, "")
    }
    return _marks_to_keep(survey.judged) | inherited


def _backlog(survey: Survey) -> Set[str]:
    """What a VM still owns has not leaked yet."""

    def is_owned(finding: Finding) -> bool:
        answers = survey.look.answers(finding.row) if finding.row and finding.remedy.removes else []
        return not finding.is_stale and any(answer.says == YES for answer in answers)

    return _marks_to_keep(finding for finding in survey.judged if not is_owned(finding))


def decide(
    survey: Survey,
    before: Optional[LeftAlone],
    undos: Dict[str, int],
    newly_undone: Sequence[Record],
    settings: RemovalSettings,
    may_clean: bool,
) -> Decision:
    """`newly_undone` has the records of those `undos` that `before` does not account for."""
    snapshot = survey.snapshot
    if snapshot.awaits_flows and before is None:
        return Decision([], 0, None)  # The flows that are being restored would all look new.
    before = before or LeftAlone(sorted(_backlog(survey)), [], [], {}, settings.max_ports)
    backlog, undone = set(before.backlog), {*before.undone, *_marks_put_back(newly_undone, survey.look)}
    burst = set(before.burst) if settings.max_ports <= before.max_ports else set()
    if snapshot.backend != "unknown" and not snapshot.awaits_flows:  # Else Open vSwitch may be restarting.
        present = _marks_present(survey)
        backlog, burst, undone = backlog & present, burst & present, undone & present

    curable = [each for each in survey.findings if each.is_stale or (settings.rewire and each.remedy.rewire)]
    curable = [each for each in curable if may_clean and undone.isdisjoint(_marks(each))]
    known = backlog | burst
    new = [each for each in curable if not _marks(each) <= known]
    if count_ports(new) > settings.max_ports:
        burst, new = burst | _marks_to_keep(new), []
    taken = {each.id for each in new}
    waiting = count_ports(each for each in curable if each.id not in taken and not burst.isdisjoint(_marks(each)))
    return Decision(new, waiting, LeftAlone(sorted(backlog), sorted(burst), sorted(undone), undos, settings.max_ports))
