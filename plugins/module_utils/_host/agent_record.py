"""Which fixes were put into the agent, and the files as they were before."""

import hashlib
import os
from typing import Any, Dict

from .files import read_document, write_atomically, write_document

VERSION = 1


def checksum(text: str) -> str:
    return hashlib.sha256(text.encode("latin-1")).hexdigest()


class AgentRecord:
    def __init__(self, state_dir: str) -> None:
        self.directory = os.path.join(state_dir, "agent")
        self._path = os.path.join(self.directory, "fixes.json")

    def read(self) -> Dict[str, Any]:
        try:
            return read_document(self._path, VERSION)
        except ValueError:
            return {}  # The source still says what is on disk. At worst the agent is restarted once more.

    def write(self, content: Dict[str, Any]) -> None:
        write_document(self._path, VERSION, content)

    def keep_original(self, text: str) -> str:
        path = os.path.join(self.directory, f"ovs_neutron_agent.py.{checksum(text)[:16]}")
        write_atomically(path, text.encode("latin-1"))
        return path
