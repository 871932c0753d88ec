"""Audits a host or a recording, for the modules and the command."""

import contextlib
from typing import Callable, List, Optional, Tuple

from .._agent import status
from .._base.errors import Failure
from .._findings.selection import Selection
from .._results.audit import AuditResult
from .._settings.groups import AgentInfoSettings, AuditSettings, SosreportSettings, SourceSettings
from .._settings.task import Task
from .._state import runs
from .._state.undos import Undos
from .._state.watcher_record import WatcherRecord
from .._witnesses import memory
from . import result
from .offline import survey_sosreport
from .presence import NotConcerned, switch_of
from .survey import Survey, Surveyor
from .verdicts import ports_to_ask_about


def survey_of(
    settings: SourceSettings, selection: Selection, warnings: List[str], confirmed: bool
) -> Tuple[Optional[Survey], Optional[Callable[[str], str]]]:
    """Of a live host or a recording, with what runs a trace. There is none of a host that has nothing to judge."""
    if settings.path:
        return survey_sosreport(settings, selection)[0], None
    with contextlib.suppress(NotConcerned), switch_of(settings) as switch:
        surveyor = Surveyor(switch, settings, selection, warnings)
        return surveyor.survey(for_report=True) if confirmed else surveyor.look(), switch.trace
    return None, None


def _inspect(task: Task[AuditSettings]) -> AuditResult:
    settings = task.settings
    try:
        with switch_of(settings) as switch:
            surveyor = Surveyor(switch, settings, Selection.of(settings), task.warnings)
            survey = surveyor.survey(for_report=True)
    except NotConcerned as why:
        return result.not_applicable(str(why))
    steps = runs.as_it_went(surveyor.memory.steps, survey.snapshot)
    # Its warnings belong among the result's notes.
    watcher = WatcherRecord(settings.state_dir, settings.bridge, task.warnings).describe()
    return result.report(survey, settings, task.warnings)._replace(
        sightings=surveyor.memory.update(),
        ports_to_ask_about=ports_to_ask_about(survey.look) if settings.neutron is None else [],
        local_runs=runs.made_on_the_host(steps, Undos(settings.state_dir)),
        watcher=watcher,
    )


def audit(task: Task[AuditSettings]) -> AuditResult:
    audited, settings = _inspect(task), task.settings
    if settings.agent is None:
        return audited
    try:
        agent = status.describe(AgentInfoSettings({**settings.values, **settings.agent}), task.warnings)
    except Failure as error:
        raise Failure(str(error), audited) from error
    return audited._replace(agent=agent)


def audit_recording(task: Task[SosreportSettings]) -> AuditResult:
    survey, notes = survey_sosreport(task.settings, Selection.of(task.settings))
    return result.report(survey, task.settings, notes)


def audit_and_note(task: Task[AuditSettings]) -> AuditResult:
    """Audits the host, and stores when its orphaned rows were first seen."""
    audited = _inspect(task)
    if audited.sightings and not task.rehearse:
        memory.note(task.settings, task.settings.bridge, audited.sightings, task.warnings)
    return audited
