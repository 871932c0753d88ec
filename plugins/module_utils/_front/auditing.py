"""The work of the modules that only look, and of the command's `audit` and `why`."""

from .._agent import status
from .._core import settings
from .._core.errors import Failure
from .._core.selection import Selection
from .._engine import walk
from .._engine.cut_off import as_it_went
from .._engine.offline import survey_sosreport
from .._engine.presence import NotConcerned, switch_of
from .._engine.source import survey_of
from .._engine.survey import Surveyor
from .._engine.tracing import Tracer
from .._host.files import locked
from .._host.undos import Undos
from .._host.watcher_record import WatcherRecord
from .._witnesses import memory
from . import explanation, result, runs
from .task import Result, Task


def _inspect(task: Task[settings.Audit]) -> Result:
    chosen = task.settings
    try:
        with switch_of(chosen) as switch:
            surveyor = Surveyor(switch, chosen, Selection.of(chosen), task.warnings)
            survey = surveyor.survey(for_report=True)
    except NotConcerned as why:
        return result.not_applicable(str(why))
    extras = {
        "sightings": surveyor.memory.update(),
        "local_runs": runs.made_on_the_host(
            as_it_went(surveyor.memory.steps, survey.snapshot), Undos(chosen.state_dir)
        ),
        "watcher": WatcherRecord(chosen.state_dir, chosen.bridge, task.warnings).describe(),
    }
    return {**result.report(survey, chosen, task.warnings), **{key: value for key, value in extras.items() if value}}


def audit(task: Task[settings.Audit]) -> Result:
    answer, chosen = _inspect(task), task.settings
    if chosen.agent is not None:
        try:
            answer["agent"] = status.describe(settings.AgentInfo({**chosen.values, **chosen.agent}), task.warnings)
        except Failure as error:
            raise Failure(str(error), **answer) from error
    return answer


def audit_recording(task: Task[settings.Sosreport]) -> Result:
    survey, notes = survey_sosreport(task.settings, Selection.of(task.settings))
    return result.report(survey, task.settings, notes)


def note_sightings(task: Task[settings.Sightings]) -> Result:
    chosen = task.settings
    if task.rehearse:
        return {}
    try:
        with locked(chosen.state_dir, chosen.timeout):
            return {"watched_rows": memory.note(chosen.state_dir, chosen.bridge, chosen.sightings or {}, task.warnings)}
    except (Failure, OSError) as error:  # An audit is worth more than its notes.
        task.warnings.append(f"First sightings cannot be noted, so orphaned rows will not come of age: {error}")
        return {"watched_rows": 0, "notes": task.warnings}


def audit_and_note(task: Task[settings.Audit]) -> Result:
    """As the role does with two modules."""
    answer = audit(task)
    if answer.get("sightings"):
        noting = Task(settings.Sightings({**task.settings.values, "sightings": answer["sightings"]}), task.rehearse)
        note_sightings(noting)
        task.warnings += noting.warnings
    return answer


def why(task: Task[settings.Why]) -> Result:
    chosen = task.settings
    chosen.require_sense()
    only = Selection(list(filter(None, (chosen.vm, chosen.peer))))
    survey, trace = survey_of(chosen, only, task.warnings, confirmed=True)
    answer = walk.answer(survey, Tracer(survey.look, trace), chosen) if survey else {}
    answers = {answer["hostname"] or "this host": answer} if answer else {}
    explained = explanation.explain(chosen.vm, chosen.peer, answers)
    return {**explanation.as_result(explained, lambda cure, _host: cure), "answer": answer}
