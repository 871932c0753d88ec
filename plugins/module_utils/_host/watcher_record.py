"""What the watcher knows of itself. It outlasts the watcher's process, and each audit reports it."""

import math
import time
from typing import Any, Dict, NamedTuple

from .state import BridgeFile

HEARTBEAT_SECONDS = 300


class Watching(NamedTuple):
    alive_at: float = 0.0  # Zero once it has ended in good order.
    cleans: bool = False
    halted: str = ""  # Why it cleans no more.
    error: str = ""  # Of its last look.
    looks: int = 0
    removed_flows: int = 0
    removed_rows: int = 0
    needing_action: int = 0
    open_run: str = ""  # A clean-up that has started and not yet been checked.


class WatcherRecord(BridgeFile[Watching]):
    stem = "watcher"

    def decode(self, document: Dict[str, Any]) -> Watching:
        stored = document["watcher"] if document else {}
        state = Watching(*(type(default)(stored.get(key, default)) for key, default in Watching()._asdict().items()))
        if not math.isfinite(state.alive_at):
            raise ValueError("its time is no time")
        return state

    def encode(self, content: Watching) -> Dict[str, Any]:
        return {"watcher": content._asdict()}

    def describe(self) -> Dict[str, Any]:
        """Empty where no watcher has ever run."""
        state = self.read()
        running = time.time() - state.alive_at < 3 * HEARTBEAT_SECONDS
        told = {key: value for key, value in state._asdict().items() if key != "open_run"}
        return {**told, "running": running} if state != Watching() else {}
