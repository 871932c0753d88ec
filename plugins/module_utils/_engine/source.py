"""One survey of a live host or of a recorded one, for the modules that take either."""

from typing import Callable, List, Optional, Tuple

from .._core import settings
from .._core.selection import Selection
from .offline import survey_sosreport
from .presence import NotConcerned, switch_of
from .survey import Survey, Surveyor


def survey_of(
    chosen: settings.Source, selection: Selection, warnings: List[str], confirmed: bool
) -> Tuple[Optional[Survey], Optional[Callable[[str], str]]]:
    """With what runs a trace. There is no survey of a host that the product does not concern."""
    if chosen.path:
        return survey_sosreport(chosen, selection)[0], None
    try:
        with switch_of(chosen) as switch:
            surveyor = Surveyor(switch, chosen, selection, warnings)
            return surveyor.survey(for_report=True) if confirmed else surveyor.look(), switch.trace
    except NotConcerned:
        return None, None
