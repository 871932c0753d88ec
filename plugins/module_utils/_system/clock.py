"""Moments and waits that do not change when the wall clock is set."""

import time
from typing import Callable, NamedTuple


class Moment(NamedTuple):
    wall: float
    boot: str
    uptime: float

    def since(self, earlier: "Moment") -> float:
        """Across a reboot, only the time since that reboot is certain."""
        if earlier.boot == self.boot:
            return max(0.0, self.uptime - earlier.uptime)
        return max(0.0, min(self.uptime, self.wall - earlier.wall))

    def at_wall(self, wall: float) -> "Moment":
        """For a moment of which only the wall clock was noted."""
        return Moment(wall, self.boot, self.uptime - max(0.0, self.wall - wall))


def now() -> Moment:
    with open("/proc/sys/kernel/random/boot_id") as boot, open("/proc/uptime") as uptime:
        return Moment(time.time(), boot.read().strip(), float(uptime.read().split()[0]))


def wait_until(done: Callable[[], object], seconds: float, pause: float = 0.2) -> bool:
    """False if the time ran out first."""
    deadline = time.monotonic() + seconds
    while not done():
        if time.monotonic() > deadline:
            return False
        time.sleep(pause)
    return True
