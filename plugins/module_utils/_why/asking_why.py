"""Answers why one VM cannot be reached, for the module and the command."""

from .._audit.auditing import survey_of
from .._findings.selection import Selection
from .._results.why import WhyResult
from .._settings.groups import WhySettings
from .._settings.task import Task
from . import explanation, walk
from .tracing import Tracer


def why(task: Task[WhySettings]) -> WhyResult:
    settings = task.settings
    settings.require_sense()
    only = Selection(list(filter(None, (settings.vm, settings.peer))))
    survey, trace = survey_of(settings, only, task.warnings, confirmed=True)
    answer = walk.answer(survey, Tracer(survey.look, trace), settings) if survey else None
    answers = {answer.hostname or "this host": answer} if answer else {}
    explained = explanation.explain(settings.vm, settings.peer, answers)
    return explanation.worded(explained, lambda cure, _host: cure.text)._replace(answer=answer)
