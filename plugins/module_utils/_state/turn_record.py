"""Where a host's turn in a rollout stands. It is written before each step, so that any process can go on from it."""

import os
from typing import Any, Dict, List, NamedTuple, Optional, Sequence

from .._base.json_form import from_json
from .state_dir import StoredFile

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


class TurnRecord(StoredFile[Optional[Turn]]):
    def __init__(self, state_dir: str, warnings: List[str]) -> None:
        super().__init__(os.path.join(state_dir, "agent", "turn.json"), warnings)

    def decode(self, document: Dict[str, Any]) -> Optional[Turn]:
        turn = from_json(Turn, document) if document else None
        return turn and turn._replace(started=float(turn.started), options=dict(turn.options), wiring=dict(turn.wiring))
