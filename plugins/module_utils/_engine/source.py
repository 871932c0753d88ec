"""One survey of a live host or of a recorded one, for the modules that take either."""

from typing import Callable, List, Optional, Tuple

from .._core import settings
from .._core.selection import Selection
from .._host.switch import find_switch
from .offline import survey_sosreport
from .survey import Survey, Surveyor


def survey_of(
    chosen: settings.Source, selection: Selection, warnings: List[str], confirmed: bool
) -> Tuple[Optional[Survey], Optional[Callable[[str], str]]]:
    """With what runs a trace. There is no survey of a host without Open vSwitch."""
    if chosen.path:
        return survey_sosreport(chosen, selection)[0], None
    switch = find_switch(chosen, chosen.bridge)
    if switch is None:
        return None, None
    surveyor = Surveyor(switch, chosen, selection, warnings)
    return surveyor.survey(for_report=True) if confirmed else surveyor.look(), switch.trace
