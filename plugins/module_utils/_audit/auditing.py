"""Audits a live host, for the modules and the command."""

from .._agent import status
from .._base.errors import Failure
from .._findings.selection import Selection
from .._results.audit import AuditResult
from .._settings.groups import AgentInfoSettings, AuditSettings
from .._settings.task import Task
from .._state import runs
from .._state.undos import Undos
from .._state.watcher_record import WatcherRecord
from .._witnesses import memory
from . import result
from .comparing import to_compare
from .presence import NotConcerned, switch_of
from .survey import Surveyor
from .verdicts import ports_to_ask_about


def _inspect(task: Task[AuditSettings]) -> AuditResult:
    settings = task.settings
    try:
        with switch_of(settings) as switch:
            surveyor = Surveyor(switch, settings, Selection.of(settings), task.warnings)
            survey = surveyor.survey(for_report=True)
    except NotConcerned as why:
        return result.not_applicable(str(why))
    steps = runs.as_it_went(surveyor.memory.steps, survey.snapshot)
    may_ask_neutron = settings.for_neutron or settings.intent
    # Its warnings belong among the result's notes.
    watcher = WatcherRecord(settings.state_dir, settings.bridge, task.warnings).describe()
    return result.report(survey, settings, task.warnings)._replace(
        sightings=surveyor.memory.update(),
        ports_to_ask_about=ports_to_ask_about(survey.look) if may_ask_neutron else [],
        to_compare=to_compare(survey.look, survey.findings) if may_ask_neutron else None,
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


def audit_and_note(task: Task[AuditSettings]) -> AuditResult:
    """Audits the host, and stores when its orphaned rows were first seen."""
    audited = _inspect(task)
    if audited.sightings and not task.rehearse:
        memory.note(task.settings, task.settings.bridge, audited.sightings, task.warnings)
    return audited
