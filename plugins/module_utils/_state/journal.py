"""What each run removed, written before it is removed.

A run is a folder with a file for each step. A file is a header line and then one record a line,
so that one that is damaged still yields its whole records.
"""

import contextlib
import json
import os
import re
import time
from typing import AbstractSet, Any, Dict, Iterator, List, Mapping, NamedTuple, Optional, Sequence

from .._base.errors import BadSetting, Failure
from .._settings.groups import BridgeSettings
from .._system.files import check_version, read_stored, sync_directory, write_atomically
from . import origin
from .records import Record
from .state_dir import DAMAGE, foreign, names_in
from .undos import Undos

VERSION = 1
LAST = "last"

_RUN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._:-]{0,99}")
_STEP = re.compile(r"[0-9]+\.jsonl")
_BRIDGE = re.compile(rb'"bridge": "([\w.-]+)"')


class JournalStep(NamedTuple):
    path: str
    run_id: str
    bridge: str
    created: float
    records: Sequence[Record]
    sequence: int = 0  # Orders the steps whatever the clock does. 1.0.0 kept none.
    agent: str = ""  # Its marker's cookie. 1.0.0 kept none.
    origin: Mapping[str, str] = {}  # 1.0.0 kept none.
    is_open: bool = False  # The switch has not confirmed its deletes, so some may not have happened.
    damage: str = ""
    is_newer: bool = False  # A later release wrote it.
    is_copy: bool = False  # It lies in another run's folder.

    def records_of_agent(self, marker: int) -> Iterator[Record]:
        cookie = f"cookie={marker:#x},"
        return (r for r in self.records if self.agent == hex(marker) or any(f.startswith(cookie) for f in r.flows))


def new_run_id() -> str:
    return time.strftime("%Y%m%dT%H%M%SZ-", time.gmtime()) + os.urandom(2).hex()


def check_run_id(run_id: str) -> str:
    if not _RUN_ID.fullmatch(run_id):
        raise BadSetting(f"The run_id {run_id!r} is not usable. Use up to 100 letters, digits, dots, colons, - and _.")
    return run_id


def _whole_records(lines: Sequence[bytes]) -> Iterator[Record]:
    for line in lines:
        with contextlib.suppress(*DAMAGE):
            yield Record.read(json.loads(line.decode()))


def _read_step(path: str, run_id: str) -> JournalStep:
    try:
        content, changed = read_stored(path), os.path.getmtime(path)
    except (OSError, ValueError) as error:
        return JournalStep(path, run_id, "", 0, [], damage=f"{path} cannot be read: {error}")
    lines = content.splitlines()
    step = JournalStep(path, run_id, "", changed, list(_whole_records(lines)))
    try:
        header = json.loads(lines[0].decode())
        check_version(header, VERSION, path)
        lost = int(header["records"]) - len(step.records)
        time.gmtime(header["created"])
        return step._replace(
            bridge=str(header["bridge"]),
            is_copy=header["run_id"] != run_id,
            created=float(header["created"]),
            sequence=int(header.get("sequence", 0)),
            agent=str(header.get("agent", "")),
            origin=origin.read(header.get("origin")),
            is_open=bool(header.get("is_open")),
            damage=f"{path} has lost {lost} of its {header['records']} records" if lost else "",
        )
    except Failure as newer:
        return step._replace(records=[], damage=str(newer).rstrip("."), is_newer=True)
    except (OSError, *DAMAGE):
        named = _BRIDGE.search(content)
        bridge = named.group(1).decode() if named else BridgeSettings().bridge
        return step._replace(bridge=bridge, damage=f"{path} has lost its header")


def by_run(steps: Sequence[JournalStep]) -> Dict[str, List[JournalStep]]:
    """In the order of their last steps."""
    runs: Dict[str, List[JournalStep]] = {}
    for step in steps:
        runs[step.run_id] = [*runs.pop(step.run_id, ()), step]
    return runs


class Journal:
    def __init__(self, state_dir: str) -> None:
        self.directory = os.path.join(state_dir, "journal")
        self.undos = Undos(state_dir)

    def steps(self, run_id: str, warnings: Optional[List[str]] = None) -> List[JournalStep]:
        warnings = [] if warnings is None else warnings
        folder = os.path.join(self.directory, check_run_id(run_id))
        steps = []
        for name in names_in(folder, warnings):
            if _STEP.fullmatch(name):
                steps.append(_read_step(os.path.join(folder, name), run_id))
            elif not name.endswith(".jsonl.new"):
                warnings.append(foreign(os.path.join(folder, name)))
        return steps

    def every_step(self, warnings: List[str]) -> List[JournalStep]:
        """Oldest first."""
        steps = []
        for name in names_in(self.directory, warnings):
            own = self.steps(name, warnings) if _RUN_ID.fullmatch(name) else None
            if own is None or any(step.is_copy for step in own):
                warnings.append(foreign(os.path.join(self.directory, name)))
            else:
                steps += own
        warnings += [f"{step.damage}." for step in steps if step.damage]

        def place(step: JournalStep) -> int:
            """One that has lost its number, or never had one, goes by its time."""
            return step.sequence or max((other.sequence for other in steps if other.created <= step.created), default=0)

        return sorted(steps, key=lambda step: (place(step), step.created))

    def resolved(self, run_id: str) -> str:
        """1.0.0 let a run be called "last", and that one keeps its name."""
        return [run_id, *by_run(self.every_step([]))][-1] if run_id == LAST and not self.steps(run_id) else run_id

    def approved_by(self, approval_id: str) -> List[str]:
        return list({s.run_id: s for s in self.every_step([]) if s.origin.get("approval_id") == approval_id})

    def add(
        self, run_id: str, bridge: str, records: Sequence[Record], marker: Optional[int], by: Mapping[str, str]
    ) -> JournalStep:
        numbers = [int(os.path.basename(step.path).split(".")[0]) for step in self.steps(run_id)]
        path = os.path.join(self.directory, run_id, f"{max(numbers, default=0) + 1:04d}.jsonl")
        sequence = max((step.sequence for step in self.every_step([])), default=0) + 1
        agent = "" if marker is None else hex(marker)
        step = JournalStep(path, run_id, bridge, time.time(), records, sequence, agent, by, is_open=True)
        try:
            _write(step)
        except OSError as error:
            with contextlib.suppress(OSError):
                os.rmdir(os.path.dirname(path))
            raise Failure(
                f"The journal {path} cannot be written ({error.strerror}), so nothing more is removed. "
                "Free some space, or choose another state_dir."
            ) from error
        return step

    def close(self, step: JournalStep, gone: AbstractSet[str]) -> None:
        """Leaves in a step only the findings that are really gone. If that fails, undo skips the others."""
        _rewrite(step._replace(records=[record for record in step.records if record.finding in gone], is_open=False))

    def forget(self, step: JournalStep, back: AbstractSet[str]) -> None:
        """Takes out the findings whose rows were put back for their VMs."""
        left = [record for record in step.records if record.finding not in back]
        if len(left) < len(step.records):
            _rewrite(step._replace(records=left))

    def prune(self, keep_runs: int, current: str, warnings: List[str]) -> None:
        """The watcher's runs are counted apart, so that a busy day does not push an operator's out."""
        runs = by_run(self.every_step([])) if len(names_in(self.directory, [])) > keep_runs else {}
        watchers = {s.run_id for steps in runs.values() for s in steps if s.origin.get("tool") == origin.WATCHER}
        alike = (steps for run_id, steps in runs.items() if (run_id in watchers) == (current in watchers))
        older = [steps for steps in alike if not any(s.is_newer or s.run_id == current for s in steps)]
        for step in (step for steps in older[: max(0, len(older) - keep_runs + 1)] for step in steps):
            try:
                _remove(step)
                self.undos.forget(step.run_id)
            except OSError as error:
                warnings.append(f"The old journal {step.path} cannot be pruned ({error.strerror}).")


def _write(step: JournalStep) -> None:
    kept = {key: getattr(step, key) for key in ("run_id", "bridge", "created", "sequence", "agent", "origin")}
    kept.update({"is_open": True} if step.is_open else {})
    lines: List[Dict[str, Any]] = [{"version": VERSION, **kept, "records": len(step.records)}]
    lines += [record.as_line() for record in step.records]
    write_atomically(step.path, "".join(json.dumps(line) + "\n" for line in lines).encode())


def _rewrite(step: JournalStep) -> None:
    with contextlib.suppress(OSError):
        _write(step) if step.records else _remove(step)


def _remove(step: JournalStep) -> None:
    folder = os.path.dirname(step.path)
    os.unlink(step.path)
    sync_directory(folder)
    if not os.listdir(folder):
        os.rmdir(folder)
