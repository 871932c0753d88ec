"""Which fixes were put into the agent, and the files as they were before."""

import contextlib
import hashlib
import os
from typing import Any, Dict, List, NamedTuple, Optional, Sequence

from .._base.json_form import from_json, to_json
from .._system.files import read_document, write_atomically, write_document
from .state_dir import DAMAGE, read_or_warn, texts

VERSION = 1


def checksum(text: str) -> str:
    return hashlib.sha256(text.encode("latin-1")).hexdigest()


class AppliedFixes(NamedTuple):
    applied: Sequence[str] = ()  # The labels of the fixes that are meant to be in the source.
    process: str = ""  # The agent's process at the first edit since it started.
    process_checksum: Optional[str] = None  # Of the source that it has loaded, if that is known.
    process_fixes: Sequence[str] = ()  # The labels of the fixes that it has or may have.


def _decode(document: Dict[str, Any]) -> AppliedFixes:
    texts(document.get("applied", []))
    texts(document["process_fixes"] if document.get("process") else [])
    return from_json(AppliedFixes, document)


class AgentRecord:
    def __init__(self, state_dir: str) -> None:
        self.directory = os.path.join(state_dir, "agent")
        self._path = os.path.join(self.directory, "fixes.json")

    def read(self, warnings: List[str]) -> AppliedFixes:
        """Without it the source still says what is on disk. At worst the agent is restarted once more."""
        return read_or_warn(self._path, VERSION, _decode, warnings)

    def read_to_change(self) -> AppliedFixes:
        """A newer release's record must not be overwritten, so that raises Failure."""
        with contextlib.suppress(OSError, *DAMAGE):
            return _decode(read_document(self._path, VERSION))
        return AppliedFixes()

    def write(self, content: AppliedFixes) -> None:
        write_document(self._path, VERSION, to_json(content))

    def keep_original(self, text: str) -> str:
        path = os.path.join(self.directory, f"ovs_neutron_agent.py.{checksum(text)[:16]}")
        write_atomically(path, text.encode("latin-1"))
        return path
