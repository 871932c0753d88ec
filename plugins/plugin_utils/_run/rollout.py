"""The fleet's side of a rollout: the order of the hosts, when to stop, and the change window."""

import re
from datetime import datetime, timedelta
from typing import Dict, Iterable, Iterator, List, Mapping, NamedTuple, Optional, Sequence, Tuple

from ...module_utils._results.agent import CHANGED, RESTARTED, UNCHANGED, DueHost, RolloutResult

_SPAN = re.compile(r"(?:([0-9]+) ?h)? ?(?:([0-9]+) ?m(?:in)?)?")
_TIME_OF_DAY = re.compile(r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?(?:[+-][0-9:]+)?")


class Progress(NamedTuple):
    hosts: Sequence[str] = ()  # Those that are due, in order.
    sizes: Sequence[int] = ()  # Of their batches.
    canaries: Sequence[str] = ()
    failed: Sequence[str] = ()
    closes: Optional[float] = None  # The end of the change window.
    stopped: bool = False  # No further batch may start.
    closed: bool = False  # That is because of the change window.


def deadline(text: str, now: float) -> float:
    """A time of day is the nearest one, so a run that starts just too late does not get another day."""
    text = re.sub(r" ?(?:Z|UTC)$", "+00:00", text.strip())
    span = _SPAN.fullmatch(text)
    if span:
        return now + 3600 * int(span.group(1) or 0) + 60 * int(span.group(2) or 0)
    if _TIME_OF_DAY.fullmatch(text):
        days = (datetime.fromtimestamp(now).date() + timedelta(shift) for shift in (-1, 0, 1))
        padded = "0" + text if text[1] == ":" else text
        moments = (datetime.fromisoformat(f"{day}T{padded}").timestamp() for day in days)
        return min(moments, key=lambda moment: abs(moment - now))
    if ":" not in text:
        raise ValueError("it has no time of day")
    return datetime.fromisoformat(text).timestamp()


def growing(names: List[str], size: int, limit: int) -> Iterator[List[str]]:
    """Batches that start small, so that a fault shows on few hosts."""
    while names:
        size = min(size, limit)
        yield names[:size]
        names, size = names[size:], size * 2


def _within_domains(hosts: Sequence[DueHost], size: int, limit: int) -> Iterator[List[str]]:
    """One failure domain after the other. The batches keep growing from one to the next."""
    for domain in dict.fromkeys(host.failure_domain for host in hosts):
        for batch in growing([host.name for host in hosts if host.failure_domain == domain], size, limit):
            yield batch
            size = max(size, 2 * len(batch))


def plan(hosts: Iterable[DueHost], max_batch: int) -> Progress:
    # A host without ports would pass with any build, so it makes a poor canary.
    due = sorted(hosts, key=lambda host: (not host.interrupted, host.has_routers, not host.has_ports))
    canary_of: Dict[Tuple[Optional[str], Optional[str]], str] = {}
    for host in due:
        if host.restart:
            canary_of.setdefault((host.layout, host.release), host.name)
    canaries = list(dict.fromkeys([*(host.name for host in due if host.interrupted), *canary_of.values()]))
    rest = [host for host in due if host.restart and host.name not in canaries]
    batches = [
        *growing(canaries, 1, 1),
        *_within_domains([host for host in rest if not host.has_routers], 2, max_batch),
        *_within_domains([host for host in rest if host.has_routers], 1, 1),
        *_within_domains([host for host in due if not host.restart], max_batch, max_batch),
    ]
    return Progress([name for batch in batches for name in batch], list(map(len, batches)), canaries)


def has_passed(turn: RolloutResult, is_canary: bool) -> bool:
    """A canary that turned out to need nothing has proved nothing."""
    if turn.unreachable or turn.msg is not None:
        return False
    return turn.outcome in (CHANGED, RESTARTED) or (turn.outcome == UNCHANGED and not is_canary)


def gate(turns: Mapping[str, RolloutResult], progress: Progress, max_failures: int) -> Progress:
    """The progress after a batch, with `stopped` set if no later one may start."""
    canaries = progress.canaries
    failed = [*progress.failed, *(name for name, turn in turns.items() if not has_passed(turn, name in canaries))]
    return progress._replace(failed=failed, stopped=len(failed) > max_failures or not set(failed).isdisjoint(canaries))
