"""One survey of a live host or of a recorded one, for the modules that take either."""

from typing import Callable, List, Optional, Tuple

from .._findings.selection import Selection
from .._settings.groups import SourceSettings
from .offline import survey_sosreport
from .presence import NotConcerned, switch_of
from .survey import Survey, Surveyor


def survey_of(
    settings: SourceSettings, selection: Selection, warnings: List[str], confirmed: bool
) -> Tuple[Optional[Survey], Optional[Callable[[str], str]]]:
    """With what runs a trace. There is no survey of a host that the product does not concern."""
    if settings.path:
        return survey_sosreport(settings, selection)[0], None
    try:
        with switch_of(settings) as switch:
            surveyor = Surveyor(switch, settings, selection, warnings)
            return surveyor.survey(for_report=True) if confirmed else surveyor.look(), switch.trace
    except NotConcerned:
        return None, None
