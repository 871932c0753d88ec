"""An explanation as lines for one screen."""

from typing import Callable, Iterator, Sequence

from .._base.text import plain
from .._findings import cures
from .._results import why
from .._results.why import BROKEN, FAILED, FILTERED, NO_ROUTE, Explanation, PlacedStep

LABELS = {"broken": "BROKEN", "security_group": "FILTERED", "no_route": "NO ROUTE"}


def _rows(steps: Sequence[PlacedStep], cause: str) -> Iterator[str]:
    width, last_port = max((len(each.host) for each in steps), default=0), ""
    for port, host, step in steps:
        if port != last_port:
            yield from ["", port]
            last_port = port
        text = "the cause, above" if step.text == cause else step.text
        state = step.state.upper() if step.state in (BROKEN, FILTERED, FAILED, NO_ROUTE) else step.state
        yield f"  {step.name:<14} {state:<11} {host:<{width}}  {text}"


def worded(explanation: Explanation, word_cure: Callable[[cures.Cure, str], str]) -> why.WhyResult:
    """`word_cure` makes a cure for a host into the command to show."""
    verdict, cause, cause_host, cure, steps, hops = explanation
    on_host = f" on {cause_host}" if cause_host else ""
    lines = [f"{LABELS[verdict]}{on_host}: {cause}" if verdict in LABELS else cause]
    command = word_cure(cure, cause_host) if cure else ""
    if cure:
        where = f",{on_host}" if cure.runs_on_the_host else ""
        lines.append(f"{'Cure' if verdict == 'broken' else 'Next'}{where}: {command}")
    return why.WhyResult(explanation, command, list(map(plain, [*lines, *_rows(hops or steps, cause)])))
