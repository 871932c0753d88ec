"""Which fixes were put into the agent, and the files as they were before."""

import contextlib
import hashlib
import os
from typing import Any, Dict, List, NamedTuple, Optional, Sequence

from .._base.json_form import from_json
from .._system.files import read_document, write_atomically
from .state_dir import DAMAGE, StoredFile, texts


def checksum(text: str) -> str:
    return hashlib.sha256(text.encode("latin-1")).hexdigest()


class AppliedFixes(NamedTuple):
    applied: Sequence[str] = ()  # The labels of the fixes that are meant to be in the source.
    process: str = ""  # The agent's process at the first edit since it started.
    process_checksum: Optional[str] = None  # Of the source that it has loaded, if that is known.
    process_fixes: Sequence[str] = ()  # The labels of the fixes that it has or may have.


class AgentRecord(StoredFile[AppliedFixes]):
    """Without it the source still says what is on disk. At worst the agent is restarted once more."""

    def __init__(self, state_dir: str, warnings: List[str]) -> None:
        super().__init__(os.path.join(state_dir, "agent", "fixes.json"), warnings)

    def decode(self, document: Dict[str, Any]) -> AppliedFixes:
        texts(document.get("applied", []))
        texts(document["process_fixes"] if document.get("process") else [])
        return from_json(AppliedFixes, document)

    def read_to_change(self) -> AppliedFixes:
        """A newer release's record must not be overwritten, so that raises Failure."""
        with contextlib.suppress(OSError, *DAMAGE):
            read_document(self.path, self.version)
        return self.read()

    def keep_original(self, text: str) -> str:
        path = os.path.join(os.path.dirname(self.path), f"ovs_neutron_agent.py.{checksum(text)[:16]}")
        write_atomically(path, text.encode("latin-1"))
        return path
