"""The removed rows whose ports have been live again since. From then on a row is Nova's, and is not put back."""

import time
from typing import Any, Dict, Iterable

from .journal import JournalStep
from .records import Record
from .state_dir import BridgeFile

# A nightly job gets two chances. After that, a missing row is more likely somebody's decision than our doing.
RESCUE_WITHIN_SECONDS = 50 * 3600


def removal_id(step: JournalStep, record: Record) -> str:
    return f"{step.run_id} {record.finding}"


class ServedRows(BridgeFile[Dict[str, float]]):
    """When each was noted, by `removal_id`. Only the rescuer writes this, so it needs no lock."""

    stem = "served"

    def decode(self, document: Dict[str, Any]) -> Dict[str, float]:
        return {removal: float(at) for removal, at in document.get("removals", {}).items()}

    def encode(self, content: Dict[str, float]) -> Dict[str, Any]:
        return {"removals": content}

    def add(self, removals: Iterable[str]) -> None:
        now = time.time()
        kept = {removal: at for removal, at in self.read().items() if abs(now - at) < RESCUE_WITHIN_SECONDS}
        self.write({**dict.fromkeys(removals, now), **kept})
