"""One look of the watcher at the whole host, and what it decides from that."""

from typing import List, NamedTuple, Optional, Set, Union

from .._audit import result
from .._audit.presence import NotConcerned, switch_of
from .._audit.survey import Survey, Surveyor
from .._base.errors import Failure
from .._cleanup.plan import rescues_in
from .._findings.selection import Selection
from .._results.audit import DescribedFinding
from .._settings.groups import CleanupSettings
from .._settings.task import Task
from .._state.journal import Journal
from .._state.watcher_record import LeftAlone
from .._system.files import locked
from .._witnesses import memory
from . import triage


class Inspection(NamedTuple):
    approved: Optional[List[str]]  # The ids for a clean-up. None unless one is to follow.
    seen: Set[str]
    alarms: Set[str]
    new_alarms: List[DescribedFinding]
    waiting_ports: int
    left_alone: Optional[LeftAlone]


class Overtaken(NamedTuple):
    """An undo ended during the look, which must be taken again."""


def _alarms(survey: Survey) -> Set[str]:
    return {finding.id for finding in survey.findings if finding.needs_action}


def inspect(
    task: Task[CleanupSettings], left_alone: Optional[LeftAlone], known_alarms: Set[str], may_clean: bool
) -> Union[Inspection, Overtaken]:
    """A clean-up that follows takes its own two looks, so one is enough here."""
    settings, journal = task.settings, Journal(task.settings.state_dir)
    undos = journal.undos.stamps()
    known = left_alone.undos if left_alone else {}
    steps = (step for run_id, stamp in undos.items() if known.get(run_id) != stamp for step in journal.steps(run_id))
    newly_undone = [record for step in steps if step.bridge == settings.bridge for record in step.records]
    try:
        with switch_of(settings) as switch:
            surveyor = Surveyor(switch, settings, Selection.of(settings), task.warnings)
            survey = first = surveyor.look()
            surveyor.memory.confirm([finding for finding in first.judged if not finding.kind.transient])
            decision = triage.decide(first, left_alone, undos, newly_undone, settings, may_clean)
            cleans = may_clean and bool(decision.take or rescues_in(first.findings))
            if not cleans and _alarms(first) - known_alarms:  # A port that is being plugged raises some for a moment.
                surveyor.settle(first)
                survey = surveyor.look_again(first)
    except NotConcerned as why:
        raise Failure(str(why)) from why
    sightings = surveyor.memory.update()
    if sightings:
        memory.note(settings, settings.bridge, sightings, [])
    if cleans or decision.waiting_ports:
        # An undo is noted at its end, under this lock. The look may have taken what it put back for a leak.
        with locked(settings.state_dir, settings.timeout):
            if journal.undos.stamps() != undos:
                return Overtaken()
    alarms = _alarms(survey) & known_alarms if cleans else _alarms(survey)
    new_alarms = alarms - known_alarms
    return Inspection(
        approved=[finding.id for finding in decision.take] if cleans else None,
        seen={finding.id for finding in first.judged},
        alarms=alarms,
        new_alarms=[result.describe(each, survey.look) for each in survey.findings if each.id in new_alarms],
        waiting_ports=decision.waiting_ports,
        left_alone=decision.left_alone,
    )
