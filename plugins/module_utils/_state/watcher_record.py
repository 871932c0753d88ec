"""What the watcher knows of itself. It outlasts the watcher's process, and each audit reports it."""

import math
import os
import time
from typing import Any, Dict, List, NamedTuple, Optional

from .._base.json_form import to_json
from .._results.runs import WatcherSummary
from .state_dir import BridgeFile

HEARTBEAT_SECONDS = 300
READ_ITS_LOG = "Read its log: journalctl -u neutron-ovs-watch"


class LeftAlone(NamedTuple):
    """What the watcher does not remove, as the marks that _watcher/triage.py makes."""

    backlog: List[str]  # It was there at the first start.
    burst: List[str]  # It came with more ports than `max_ports`.
    undone: List[str]  # An undo put it back.
    undos: Dict[str, int]  # The undos that `undone` accounts for, as Undos.stamps gives them.
    max_ports: int


class WatcherState(NamedTuple):
    alive_at: float = 0.0  # Zero once it has ended in good order.
    cleans: bool = False
    halted: str = ""  # Why it cleans no more.
    error: str = ""  # Of its last look.
    looks: int = 0
    removed_flows: int = 0
    removed_rows: int = 0
    needing_action: int = 0
    open_run: str = ""  # A clean-up that has started and not yet been checked.
    pid: int = 0
    waiting_ports: int = 0  # Those of a burst.
    left_alone: Optional[LeftAlone] = None  # None until its first look. 1.1.0 kept none.


_PLAIN_FIELDS = {key: default for key, default in WatcherState()._asdict().items() if key != "left_alone"}


def _is_running(state: WatcherState) -> bool:
    has_ended = state.pid and not os.path.exists(f"/proc/{state.pid}")
    return time.time() - state.alive_at < 3 * HEARTBEAT_SECONDS and not has_ended


def why_stuck(state: WatcherState) -> str:
    """The cause and the next step. Empty if it works, or was stopped in good order and is not halted."""
    if state.alive_at and not _is_running(state):
        return f"The watcher has died or hangs. {READ_ITS_LOG}"
    if state.halted:
        return f"The watcher has stopped cleaning. {state.halted}"
    if state.alive_at and state.error:
        return f"The watcher's looks fail: {state.error} {READ_ITS_LOG}"
    if state.alive_at and state.waiting_ports:
        return (
            f"The watcher leaves {state.waiting_ports} of the stale ports to you, because more than max_ports leaked "
            "at once: read the audit, then run a clean-up with a max_ports that allows them."
        )
    return ""


class WatcherRecord(BridgeFile[WatcherState]):
    stem = "watcher"

    def decode(self, document: Dict[str, Any]) -> WatcherState:
        stored = document["watcher"] if document else {}
        plain: Dict[str, Any] = {key: type(default)(stored.get(key, default)) for key, default in _PLAIN_FIELDS.items()}
        if not math.isfinite(plain["alive_at"]):
            raise ValueError("its time is no time")
        left = document.get("left_alone")
        if left is not None:
            backlog, burst, undone = ([str(mark) for mark in left[key]] for key in ("backlog", "burst", "undone"))
            left = LeftAlone(backlog, burst, undone, dict(left["undos"]), int(left["max_ports"]))
        return WatcherState(**plain, left_alone=left)

    def encode(self, content: WatcherState) -> Dict[str, Any]:
        plain = {key: getattr(content, key) for key in _PLAIN_FIELDS}
        return {"watcher": plain, "left_alone": to_json(content.left_alone)}

    def describe(self) -> Optional[WatcherSummary]:
        """None where no watcher has ever run."""
        state = self.read()
        if state == WatcherState():
            return None
        shared = {name: getattr(state, name) for name in WatcherSummary._fields if name in state._fields}
        return WatcherSummary(**shared, running=_is_running(state), stuck=why_stuck(state))
