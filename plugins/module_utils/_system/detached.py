"""Work that must reach its end even if the connection drops or the controller dies."""

import contextlib
import os
import pickle
import signal
from typing import Callable, Optional, TypeVar

T = TypeVar("T")


def drop_terminal() -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)


def detached(work: Callable[[], T]) -> Optional[T]:
    """Runs it in a session of its own, and waits. None if that process was killed or crashed."""
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.setsid()
            for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda _number, _frame: None)  # Unlike ignoring, commands do not inherit this.
            drop_terminal()
            os.close(reading)
            with open(writing, "wb") as answer:
                pickle.dump(work(), answer)
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as answer:
        pickled = answer.read()
    os.waitpid(child, 0)
    with contextlib.suppress(EOFError, pickle.UnpicklingError):
        result: T = pickle.loads(pickled)
        return result
    return None
