"""Audits a host or a recording, for the modules and the command."""

from .._agent import status
from .._base.errors import Failure
from .._base.json_form import to_json
from .._findings.selection import Selection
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


def _inspect(task: Task[AuditSettings]) -> Result:
    settings = task.settings
    try:
        with switch_of(settings) as switch:
            surveyor = Surveyor(switch, settings, Selection.of(settings), task.warnings)
            survey = surveyor.survey(for_report=True)
    except NotConcerned as why:
        return result.not_applicable(str(why))
    extras = {
        "sightings": surveyor.memory.update(),
        "local_runs": runs.made_on_the_host(
            as_it_went(surveyor.memory.steps, survey.snapshot), Undos(settings.state_dir)
        ),
        "watcher": WatcherRecord(settings.state_dir, settings.bridge, task.warnings).describe(),
    }
    return {**result.report(survey, settings, task.warnings), **{key: value for key, value in extras.items() if value}}


def audit(task: Task[AuditSettings]) -> Result:
    answer, settings = _inspect(task), task.settings
    if settings.agent is not None:
        try:
            agent = status.describe(AgentInfoSettings({**settings.values, **settings.agent}), task.warnings)
            answer["agent"] = to_json(agent)
        except Failure as error:
            raise Failure(str(error), **answer) from error
    return answer


def audit_recording(task: Task[SosreportSettings]) -> Result:
    survey, notes = survey_sosreport(task.settings, Selection.of(task.settings))
    return result.report(survey, task.settings, notes)


def note_sightings(task: Task[SightingSettings]) -> Result:
    settings = task.settings
    if task.rehearse:
        return {}
    try:
        with locked(settings.state_dir, settings.timeout):
            return {
                "watched_rows": memory.note(
                    settings.state_dir, settings.bridge, settings.sightings or {}, task.warnings
                )
            }
    except (Failure, OSError) as error:  # An audit is worth more than its notes.
        task.warnings.append(f"First sightings cannot be noted, so orphaned rows will not come of age: {error}")
        return {"watched_rows": 0, "notes": task.warnings}


def audit_and_note(task: Task[AuditSettings]) -> Result:
    """As the role does with two modules."""
    answer = audit(task)
    if answer.get("sightings"):
        noting = Task(SightingSettings({**task.settings.values, "sightings": answer["sightings"]}), task.rehearse)
        note_sightings(noting)
        task.warnings += noting.warnings
    return answer
