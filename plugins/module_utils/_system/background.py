"""A program that goes on after the run which started it, for as long as its file stays."""

import contextlib
import os
import sys
from typing import Optional, Tuple

from .detached import drop_terminal
from .files import write_atomically
from .runner import CommandFailed, Runner

START_SECONDS = 60
# In a scope of its own, it outlives the login or the unit that started it.
_SCOPE = ["systemd-run", "--scope", "--quiet", "--description=fleetops.neutron_ovs: puts a row back for a late VM"]


def start(path: str, program: bytes, stdin: bytes) -> None:
    """Returns once the program has called `Background`. The one that ran from this path before then ends."""
    write_atomically(path, program)
    argv = [sys.executable, "-I", os.path.abspath(path)]
    with contextlib.suppress(CommandFailed):
        Runner(START_SECONDS, _SCOPE).run(argv, stdin)
        return
    Runner(START_SECONDS).run(argv, stdin)  # Without systemd, nothing ends a login's processes.


def _identity(path: str) -> Optional[Tuple[int, int]]:
    with contextlib.suppress(OSError):
        status = os.stat(path)
        return status.st_ino, status.st_mtime_ns
    return None


class Background:
    """Making one lets the starter go on, and this process with no terminal."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._identity = _identity(path)
        if os.fork():
            os._exit(0)
        drop_terminal()

    @property
    def is_wanted(self) -> bool:
        return self._identity is not None and _identity(self._path) == self._identity

    def end(self) -> None:
        """The caller holds the lock under which a successor would be started."""
        if self.is_wanted:
            os.unlink(self._path)
