"""When the watcher looks next."""

import math
from collections import deque
from typing import Deque

from .._state.watcher_record import HEARTBEAT_SECONDS

GATHER_SECONDS = 1  # A VM's ports go together.
FIRST_RETRY_SECONDS = 5
LAST_RETRY_SECONDS = 300
ROUTINE_SHARE = 1 / 3  # Of the looks in a minute. The rest is kept for ports that go, so that their cure never waits.


class Pace:
    """Times are of the monotonic clock."""

    def __init__(self, looks_per_minute: int) -> None:
        self._starts: Deque[float] = deque(maxlen=looks_per_minute)
        self._routine_pause = 60 / (looks_per_minute * ROUTINE_SHARE)
        self._failures = 0
        self._retry_at = 0.0
        self._wanted_at = 0.0

    @property
    def earliest(self) -> float:
        return max(self._retry_at, self._starts[0] + 60 if len(self._starts) == self._starts.maxlen else 0.0)

    @property
    def due(self) -> float:
        return max(self._wanted_at, self.earliest)

    def wake(self, now: float, is_urgent: bool) -> None:
        """This only ever brings the next look forward."""
        not_before = self._starts[-1] + self._routine_pause if self._starts and not is_urgent else -math.inf
        self._wanted_at = min(self._wanted_at, max(now + GATHER_SECONDS, not_before))

    def looked(self, started: float, ended: float, has_failed: bool) -> None:
        self._starts.append(started)
        self._failures = min(self._failures + 1, 10) if has_failed else 0
        pause = min(LAST_RETRY_SECONDS, FIRST_RETRY_SECONDS * 2 ** (self._failures - 1))
        self._retry_at = ended + pause if has_failed else 0.0
        self._wanted_at = ended if has_failed else started + HEARTBEAT_SECONDS

    def forgive(self) -> None:
        """The cause of the failures may be gone."""
        self._failures, self._retry_at = 0, 0.0
