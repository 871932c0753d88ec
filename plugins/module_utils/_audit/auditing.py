"""Audits a host or a recording, for the modules and the command."""

from typing import NamedTuple, Optional

from .._agent import status
from .._agent.description import AgentDescription
from .._base.errors import Failure
from .._base.json_form import JsonForm
from .._findings.selection import Selection
from .._results.audit import AuditResult
from .._settings.groups import AgentInfoSettings, AuditSettings, SightingSettings, SosreportSettings
from .._settings.task import Result, Task
from .._state import runs
from .._state.cut_off import as_it_went
from .._state.undos import Undos
from .._state.watcher_record import WatcherRecord
from .._system.files import locked
from .._witnesses import memory
from . import result
from .offline import survey_sosreport
from .presence import NotConcerned, switch_of
from .survey import Surveyor
from .verdicts import ports_to_ask_about


@JsonForm(spliced=["audit"], optional=["agent"])
class AuditAndAgent(NamedTuple):
    audit: AuditResult
    agent: Optional[AgentDescription] = None


def _inspect(task: Task[AuditSettings]) -> AuditResult:
    settings = task.settings
    try:
        with switch_of(settings) as switch:
            surveyor = Surveyor(switch, settings, Selection.of(settings), task.warnings)
            survey = surveyor.survey(for_report=True)
    except NotConcerned as why:
        return result.not_applicable(str(why))
    steps = as_it_went(surveyor.memory.steps, survey.snapshot)
    # Its warnings belong among the result's notes.
    watcher = WatcherRecord(settings.state_dir, settings.bridge, task.warnings).describe()
    return result.report(survey, settings, task.warnings)._replace(
        sightings=surveyor.memory.update(),
        ports_to_ask_about=ports_to_ask_about(survey.look) if settings.neutron is None else [],
        local_runs=runs.made_on_the_host(steps, Undos(settings.state_dir)),
        watcher=watcher,
    )


def audit(task: Task[AuditSettings]) -> AuditAndAgent:
    audited, settings = _inspect(task), task.settings
    if settings.agent is None:
        return AuditAndAgent(audited)
    try:
        agent = status.describe(AgentInfoSettings({**settings.values, **settings.agent}), task.warnings)
    except Failure as error:
        raise Failure(str(error), audited) from error
    return AuditAndAgent(audited, agent)


def audit_recording(task: Task[SosreportSettings]) -> AuditResult:
    survey, notes = survey_sosreport(task.settings, Selection.of(task.settings))
    return result.report(survey, task.settings, notes)


def note_sightings(task: Task[SightingSettings]) -> Result:
    settings = task.settings
    if task.rehearse:
        return {}
    try:
        with locked(settings.state_dir, settings.timeout):
            watched = memory.note(settings.state_dir, settings.bridge, settings.sightings or {}, task.warnings)
        return {"watched_rows": watched}
    except (Failure, OSError) as error:  # An audit is worth more than its notes.
        task.warnings.append(
            f"First sightings cannot be noted, so orphaned rows will never be old enough to remove: {error}"
        )
        return {"watched_rows": 0, "notes": task.warnings}


def audit_and_note(task: Task[AuditSettings]) -> AuditResult:
    """Audits the host, and stores when its orphaned rows were first seen."""
    audited = _inspect(task)
    if audited.sightings:
        noting = Task(SightingSettings({**task.settings.values, "sightings": audited.sightings}), task.rehearse)
        note_sightings(noting)
        task.warnings += noting.warnings
    return audited
