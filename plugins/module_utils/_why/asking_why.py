"""Answers why one VM cannot be reached, for the module and the command."""

from .._audit.auditing import survey_of
from .._results.why import WhyResult
from .._settings.groups import WhySettings
from .._settings.task import Task
from . import explanation, walk
from .tracing import PeerTracer


def why(task: Task[WhySettings]) -> WhyResult:
    settings = task.settings
    settings.require_sense()
    with survey_of(settings, list(filter(None, (settings.vm, settings.peer))), task.warnings) as found:
        answer = walk.answer(found[0], PeerTracer(found[0].look, found[1]), settings) if found else None
    answers = {answer.hostname or "this host": answer} if answer else {}
    explained = explanation.explain(settings.vm, settings.peer, answers)
    return explanation.worded(explained, lambda cure, _host: cure.text)._replace(answer=answer)
