"""Audits a host or a recording, for the modules and the command."""

import contextlib
from typing import Iterator, List, Optional, Sequence, Tuple

from .._agent import status
from .._base.errors import Failure
from .._findings.selection import Selection
from .._paths.proof import Tracer
from .._results.audit import AuditResult
from .._settings.groups import AgentInfoSettings, AuditSettings, SosreportSettings, SourceSettings
from .._settings.task import Task
from .._state import runs
from .._state.undos import Undos
from .._state.watcher_record import WatcherRecord
from .._witnesses import memory
from . import result
from .comparing import to_compare
from .offline import surveyed
from .presence import NotConcerned, switch_of
from .survey import Survey, Surveyor
from .verdicts import ports_to_ask_about


@contextlib.contextmanager
def survey_of(
    settings: SourceSettings, vms: Sequence[str], warnings: List[str]
) -> Iterator[Optional[Tuple[Survey, Tracer]]]:
    """What a live host or a recording shows of these VMs, if it has anything to judge. With none, it is one look."""
    with contextlib.ExitStack() as stack:
        found = None
        if settings.path:
            found = stack.enter_context(surveyed(settings, Selection(vms), vms))[:2]
        else:
            with contextlib.suppress(NotConcerned), switch_of(settings) as switch:
                surveyor = Surveyor(switch, settings, Selection(vms), warnings)
                surveyor.traced_vms = vms
                found = surveyor.survey(for_report=True) if vms else surveyor.look(), switch.tracer
        yield found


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


def audit_recording(task: Task[SosreportSettings]) -> AuditResult:
    with surveyed(task.settings, Selection.of(task.settings)) as recorded:
        return result.report(recorded.survey, task.settings, recorded.notes)


def audit_and_note(task: Task[AuditSettings]) -> AuditResult:
    """Audits the host, and stores when its orphaned rows were first seen."""
    audited = _inspect(task)
    if audited.sightings and not task.rehearse:
        memory.note(task.settings, task.settings.bridge, audited.sightings, task.warnings)
    return audited
