"""Which fixes were put into the agent, and the files as they were before."""

import contextlib
import hashlib
import os
from typing import Any, Dict, List

from .._system.files import read_document, write_atomically, write_document
from .state_dir import DAMAGE, read_or_warn

VERSION = 1


def checksum(text: str) -> str:
    return hashlib.sha256(text.encode("latin-1")).hexdigest()


def _checked(record: Dict[str, Any]) -> Dict[str, Any]:
    lists: List[Any] = [record.get("applied", []), record["process_fixes"] if record.get("process") else []]
    if not all(isinstance(names, list) and all(isinstance(name, str) for name in names) for names in lists):
        raise ValueError("its fixes are not lists of names")
    return record


class AgentRecord:
    def __init__(self, state_dir: str) -> None:
        self.directory = os.path.join(state_dir, "agent")
        self._path = os.path.join(self.directory, "fixes.json")

    def read(self, warnings: List[str]) -> Dict[str, Any]:
        """Without it the source still says what is on disk. At worst the agent is restarted once more."""
        return read_or_warn(self._path, VERSION, _checked, warnings)

    def read_to_change(self) -> Dict[str, Any]:
        """A newer release's record must not be overwritten, so that raises Failure."""
        with contextlib.suppress(OSError, *DAMAGE):
            return _checked(read_document(self._path, VERSION))
        return {}

    def write(self, content: Dict[str, Any]) -> None:
        write_document(self._path, VERSION, content)

    def keep_original(self, text: str) -> str:
        path = os.path.join(self.directory, f"ovs_neutron_agent.py.{checksum(text)[:16]}")
        write_atomically(path, text.encode("latin-1"))
        return path
