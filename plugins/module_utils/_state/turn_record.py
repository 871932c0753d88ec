"""Where a host's turn in a rollout stands. It is written before each step, so that any process can go on from it."""

import os
from typing import Any, Dict, List, NamedTuple, Optional, Sequence

from .._base.json_form import from_json
from .._system.files import write_document
from .state_dir import read_or_warn

VERSION = 1
CHANGING, RESTARTING, ROLLING_BACK = "changing", "restarting", "rolling_back"


class Turn(NamedTuple):
    step: str  # One of the three above, or its outcome.
    started: float
    options: Dict[str, Any]  # What was asked for, and where the agent was found.
    process: str  # The agent's, before the turn.
    wiring: Dict[str, List[str]]
    fixes: Sequence[str]
    restart: bool
    is_new_code: bool  # The restart is not merely one that was asked for.
    was_restarted: bool = False
    error: str = ""

    @property
    def is_unfinished(self) -> bool:
        return self.step in (CHANGING, RESTARTING, ROLLING_BACK)


def _decode(document: Dict[str, Any]) -> Optional[Turn]:
    if not document:
        return None
    turn = from_json(Turn, document)
    return turn._replace(started=float(turn.started), options=dict(turn.options), wiring=dict(turn.wiring))


class TurnRecord:
    def __init__(self, state_dir: str) -> None:
        self._path = os.path.join(state_dir, "agent", "turn.json")

    def read(self, warnings: List[str]) -> Optional[Turn]:
        return read_or_warn(self._path, VERSION, _decode, warnings)

    def write(self, turn: Turn) -> None:
        write_document(self._path, VERSION, turn._asdict())
