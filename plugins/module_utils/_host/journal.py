"""What each run removed, written before it is removed.

A run is a folder with a file for each step. A file is a header line and then one record a line,
so that one that is cut short still yields its whole records.
"""

import contextlib
import json
import os
import re
import shutil
import time
from typing import Any, Dict, List, NamedTuple, Optional

from .._core.errors import Failure
from .files import check_version, sync_directory, write_atomically

VERSION = 1
Record = Dict[str, Any]

_RUN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._:-]{0,99}")
_STEP = re.compile(r"[0-9]+\.jsonl")


class Step(NamedTuple):
    bridge: str
    created: float
    records: List[Record]
    damage: str = ""


def new_run_id() -> str:
    return time.strftime("%Y%m%dT%H%M%SZ-", time.gmtime()) + os.urandom(2).hex()


def check_run_id(run_id: str) -> str:
    if not _RUN_ID.fullmatch(run_id):
        raise Failure(f"The run_id {run_id!r} is not usable. Use up to 100 letters, digits, dots, colons, - and _.")
    return run_id


def _names(directory: str) -> List[str]:
    try:
        return os.listdir(directory)
    except (FileNotFoundError, NotADirectoryError):
        return []


def _read_step(path: str) -> Step:
    with open(path, "rb") as source:
        lines = source.read().splitlines()
    try:
        header = json.loads(lines[0].decode())
        check_version(header, VERSION, path)
        bridge, created, expected = str(header["bridge"]), float(header["created"]), int(header["records"])
    except (IndexError, KeyError, TypeError, ValueError):
        return Step("", os.path.getmtime(path), [], f"{path} has lost its header")
    records = []
    for line in lines[1:]:
        with contextlib.suppress(ValueError):
            record = json.loads(line.decode())
            if isinstance(record, dict) and "finding" in record:
                records.append(record)
    lost = expected - len(records)
    return Step(bridge, created, records, f"{path} has lost {lost} of its {expected} records" if lost else "")


class Journal:
    def __init__(self, state_dir: str) -> None:
        self.directory = os.path.join(state_dir, "journal")

    def run_ids(self) -> List[str]:
        """Oldest first."""
        runs = [name for name in _names(self.directory) if self._paths(name)]
        return sorted(runs, key=lambda name: os.path.getmtime(self._paths(name)[-1]))

    def last_written(self) -> float:
        runs = self.run_ids()
        return os.path.getmtime(self._paths(runs[-1])[-1]) if runs else 0.0

    def ofports_since(self, moment: float) -> Dict[str, int]:
        """By MAC, the dead numbers whose flows were removed after this time."""
        recent = [path for run_id in self.run_ids() for path in self._paths(run_id) if os.path.getmtime(path) > moment]
        records = (record for path in recent for record in _read_step(path).records if record["kind"] == "flows")
        return {mac: record["ofport"] for record in records for mac in record["macs"]}

    def steps(self, run_id: str) -> List[Step]:
        return [_read_step(path) for path in self._paths(check_run_id(run_id))]

    def write(self, run_id: str, bridge: str, records: List[Record], path: Optional[str] = None) -> str:
        """Adds a step, or replaces the one at `path`."""
        if path is None:
            numbers = [int(os.path.basename(step).split(".")[0]) for step in self._paths(run_id)]
            path = os.path.join(self.directory, run_id, f"{max(numbers, default=0) + 1:04d}.jsonl")
        header = {
            "version": VERSION,
            "run_id": run_id,
            "bridge": bridge,
            "created": time.time(),
            "records": len(records),
        }
        try:
            write_atomically(path, "".join(json.dumps(line) + "\n" for line in [header, *records]).encode())
        except OSError as error:
            with contextlib.suppress(OSError):
                os.rmdir(os.path.dirname(path))
            raise Failure(
                f"The journal {path} cannot be written ({error.strerror}), so nothing was removed. "
                "Free some space, or choose another state_dir."
            ) from error
        return path

    def narrow(self, path: str, run_id: str, bridge: str, records: List[Record]) -> None:
        """Leaves in a step only what really went. If that fails, undo skips the surplus as still there."""
        with contextlib.suppress(OSError, Failure):
            if records:
                self.write(run_id, bridge, records, path)
            else:
                os.unlink(path)
                sync_directory(os.path.dirname(path))
                os.rmdir(os.path.dirname(path))

    def prune(self, keep_runs: int, current: str) -> None:
        older = [run_id for run_id in self.run_ids() if run_id != current]
        for run_id in older[: max(0, len(older) - keep_runs + 1)]:
            shutil.rmtree(os.path.join(self.directory, run_id))

    def _paths(self, run_id: str) -> List[str]:
        folder = os.path.join(self.directory, run_id)
        return [os.path.join(folder, name) for name in sorted(_names(folder)) if _STEP.fullmatch(name)]
