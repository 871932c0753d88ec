"""When the watcher may look next."""

from collections import deque
from typing import Deque

FIRST_RETRY_SECONDS = 5
LAST_RETRY_SECONDS = 300


class Pace:
    """Times are of the monotonic clock."""

    def __init__(self, looks_per_minute: int) -> None:
        self._starts: Deque[float] = deque(maxlen=looks_per_minute)
        self._failures = 0
        self._retry_at = 0.0

    @property
    def earliest(self) -> float:
        return max(self._retry_at, self._starts[0] + 60 if len(self._starts) == self._starts.maxlen else 0.0)

    def looked(self, started: float, ended: float, has_failed: bool) -> None:
        self._starts.append(started)
        self._failures = min(self._failures + 1, 10) if has_failed else 0
        pause = min(LAST_RETRY_SECONDS, FIRST_RETRY_SECONDS * 2 ** (self._failures - 1))
        self._retry_at = ended + pause if has_failed else 0.0

    def forgive(self) -> None:
        """The cause of the failures may be gone."""
        self._failures, self._retry_at = 0, 0.0
