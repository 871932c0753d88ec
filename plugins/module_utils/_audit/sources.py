"""A survey of some VMs, from a live host or from a recording."""

import contextlib
from typing import Iterator, List, Optional, Sequence, Tuple

from .._findings.selection import Selection
from .._paths.proof import Tracer
from .._settings.groups import SourceSettings
from .offline import surveyed
from .presence import NotConcerned, switch_of
from .survey import Survey, Surveyor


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
