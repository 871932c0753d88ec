"""Work that must reach its end even if the connection drops or the controller dies."""

import contextlib
import json
import os
import signal
from typing import Any, Callable, Dict, Optional


def detached(work: Callable[[], Dict[str, Any]]) -> Optional[Dict[str, Any]]:
    """Runs it in a session of its own, and waits. None if that process was killed or crashed."""
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.setsid()
            for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda _number, _frame: None)  # Unlike ignoring, commands do not inherit this.
            nowhere = os.open(os.devnull, os.O_RDWR)
            for stream in range(3):
                os.dup2(nowhere, stream)
            os.close(reading)
            with open(writing, "w") as answer:
                json.dump(work(), answer)
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading) as answer:
        text = answer.read()
    os.waitpid(child, 0)
    with contextlib.suppress(ValueError):
        return dict(json.loads(text))
    return None
