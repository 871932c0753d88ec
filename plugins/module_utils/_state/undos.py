"""When each run was undone, and by whom."""

import contextlib
import os
import re
import time
from typing import Any, Dict, List, NamedTuple, Sequence

from .._base.errors import Failure
from .._base.json_form import from_json, to_json
from .._system.files import write_document
from . import origin
from .state_dir import StoredFile, names_in

_FILE = re.compile(r"[A-Za-z0-9][A-Za-z0-9._:-]{0,99}\.json")


class UndoNote(NamedTuple):
    at: float
    origin: origin.Origin
    only: Sequence[str]


class _NotesOfRun(StoredFile[List[UndoNote]]):
    def decode(self, document: Dict[str, Any]) -> List[UndoNote]:
        notes = [from_json(UndoNote, each) for each in (document["undos"] if document else ())]
        for note in notes:
            time.gmtime(note.at)
        return [UndoNote(float(note.at), origin.read(note.origin), list(map(str, note.only))) for note in notes]


class Undos:
    def __init__(self, state_dir: str) -> None:
        self.directory = os.path.join(state_dir, "undos")

    def _path(self, run_id: str) -> str:
        return os.path.join(self.directory, f"{run_id}.json")

    def of(self, run_id: str, warnings: List[str]) -> List[UndoNote]:
        return _NotesOfRun(self._path(run_id), warnings).read()

    def stamps(self) -> Dict[str, int]:
        """For each run that was undone, a number that changes when it is undone again."""
        stamps = {}
        for name in filter(_FILE.fullmatch, names_in(self.directory, [])):
            with contextlib.suppress(FileNotFoundError):
                stamps[name[: -len(".json")]] = os.stat(os.path.join(self.directory, name)).st_mtime_ns
        return stamps

    def add(self, run_id: str, by: origin.Origin, only: Sequence[str], warnings: List[str]) -> None:
        """An undo is worth more than its record, and a file that cannot be read is never replaced."""
        unreadable: List[str] = []
        undos = [*self.of(run_id, unreadable), UndoNote(time.time(), by, only)]
        try:
            if unreadable:
                raise Failure(unreadable[0])
            write_document(self._path(run_id), _NotesOfRun.version, {"undos": to_json(undos)})
        except (OSError, Failure) as error:
            warnings.append(f"The undo of {run_id} cannot be noted on the host: {error}")

    def forget(self, run_id: str) -> None:
        with contextlib.suppress(OSError):
            os.unlink(self._path(run_id))
