"""Answers why one VM cannot be reached, for the module and the command."""

from .._audit.sources import survey_of
from .._base.json_form import from_json
from .._results.route import Route
from .._results.why import WhyResult
from .._settings.groups import WhySettings
from .._settings.task import Task
from . import explanation, walk, wording
from .tracing import PeerTracer


def why(task: Task[WhySettings]) -> WhyResult:
    settings = task.settings
    settings.require_sense()
    route = from_json(Route, settings.route) if settings.route else None
    names = [*filter(None, (settings.vm, settings.peer)), *(route.names if route else ())]
    with survey_of(settings, names, task.warnings) as found:
        answer = walk.answer(found[0], PeerTracer(found[0].look, found[1]), settings, route) if found else None
    answers = {answer.hostname or "this host": answer} if answer else {}
    explained = explanation.explain(settings.vm, settings.peer, answers, route=route)
    return wording.worded(explained, lambda cure, _host: cure.text)._replace(answer=answer)
