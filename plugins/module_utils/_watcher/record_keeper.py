"""The watcher's record, its metrics, and the lock that makes it the only one."""

import contextlib
import os
import time
from typing import Any, Callable, Iterator, List, Optional

from .._base.errors import Failure
from .._base.prometheus import gauge
from .._settings.groups import WatcherSettings
from .._state.journal import Journal
from .._state.watcher_record import WatcherRecord, WatcherState
from .._system.files import make_directory, try_lock, write_with_mode

METRICS_FILE = "neutron_ovs_watcher.prom"
_RESUME = "Check the host, then run: neutron-ovs watch --resume"


def metrics(state: WatcherState) -> Iterator[str]:
    waiting = state.waiting_ports if state.alive_at else 0
    yield from gauge("watcher_alive_timestamp_seconds", "Its last sign of life. 0 if it was stopped.", state.alive_at)
    yield from gauge("watcher_cleans", "1 if it was told to clean.", state.cleans)
    yield from gauge("watcher_halted", "1 if it stopped cleaning after a failed outcome check.", bool(state.halted))
    yield from gauge("watcher_failing", "1 if it cannot read the switch, or its last look failed.", bool(state.error))
    yield from gauge("watcher_waiting_ports", "Stale ports of a burst, which wait for an operator.", waiting)
    yield from gauge("watcher_needs_action", "Findings that it knows to need action.", state.needing_action)
    yield from gauge("watcher_looks_total", "Its looks at the switch.", state.looks)
    removed = {"flows": state.removed_flows, "rows": state.removed_rows}
    yield from gauge("watcher_removed_total", "What it has removed.", removed, "what")


@contextlib.contextmanager
def other_watcher(settings: WatcherSettings) -> Iterator[Optional[int]]:
    """Gives the pid of the bridge's watcher. If there is none, this process is that meanwhile."""
    make_directory(settings.state_dir)
    path = WatcherRecord(settings.state_dir, settings.bridge, []).path[: -len("json")] + "lock"
    with open(path, "a+") as lock:
        lock.seek(0)
        if try_lock(lock.fileno()):
            lock.truncate()
            lock.write(f"{os.getpid()}\n")
            lock.flush()
            yield None
        else:
            yield int(lock.read() or 0)


class RecordKeeper:
    def __init__(self, settings: WatcherSettings, say: Callable[[str], None]) -> None:
        warnings: List[str] = []
        self._settings = settings
        self._say = say
        self._record = WatcherRecord(settings.state_dir, settings.bridge, warnings)
        self.state = self._record.read()
        if warnings:
            self.halt(f"Its record may have held a halt: {warnings[0]}")
        self.close_unchecked_run()

    def close_unchecked_run(self) -> None:
        run_id, self.state = self.state.open_run, self.state._replace(open_run="")
        if run_id and Journal(self._settings.state_dir).steps(run_id):
            self.halt(f"Run {run_id} was cut off before its outcome was checked.")

    def halt(self, cause: str) -> None:
        self.state = self.state._replace(halted=f"{cause} {_RESUME}")

    def change(self, **changes: Any) -> None:
        """The next note writes them."""
        self.state = self.state._replace(**changes)

    def note(self, **changes: Any) -> bool:
        """False if the record could not be written. The metrics are still tried."""
        self.change(**{"alive_at": time.time(), **changes})
        is_kept = self._try("record", lambda: self._record.write(self.state))
        shown = self.state if is_kept else self.state._replace(error="no record")
        if self._settings.textfile_dir:
            path = os.path.join(self._settings.textfile_dir, METRICS_FILE)
            self._try("metrics", lambda: write_with_mode(path, "\n".join([*metrics(shown), ""]).encode(), 0o644))
        return is_kept

    def _try(self, what: str, write: Callable[[], None]) -> bool:
        try:
            write()
        except (OSError, Failure) as error:
            self._say(f"The watcher's {what} cannot be written: {error}")
            return False
        return True
