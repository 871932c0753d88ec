"""The history in a report folder. Each run has files of its own, so two runs at once lose nothing.

ID.jsonl is a run's record: a header line, then a line for each host. ID.json is its whole report.
"""

import contextlib
import glob
import json
import os
import re
import time
from typing import Dict, Iterator, List, Sequence

from .._base.errors import Failure
from .._base.json_form import from_json, to_json
from .._state.state_dir import DAMAGE, names_in
from .._system.files import check_version, read_stored, write_atomically
from .records import HostRecord, RunFacts, RunHeader, RunRecord

VERSION = 1
ALWAYS_KEPT = 10  # So that a clock which jumps ahead does not empty the folder.
_RECORD = re.compile(r"[0-9]{8}T[0-9]{6}\.[0-9]{6}Z-[\w.-]+\.jsonl")
_HEADER = {"id": (str,), "at": (int, float), "playbook": (str,), "fleet": (str,), "changed": (bool,), "totals": (dict,)}


def new_id(playbook: str, at: float) -> str:
    """Ids sort by time."""
    moment = f"{time.strftime('%Y%m%dT%H%M%S', time.gmtime(at))}.{int(at % 1 * 1e6):06d}Z"
    return f"{moment}-{re.sub('[^A-Za-z0-9_]', '_', playbook)}-{os.urandom(2).hex()}"


def _numbered_name(run: RunFacts) -> str:
    """That of a job's report under AWX. Empty for any other run, whose report the next one replaces."""
    found = re.fullmatch(r"(\w+-)AWX job ([0-9]+)", f"{run.playbook}-{run.origin.get('controller')}")
    return "".join(found.groups()) if found else ""


class Store:
    def __init__(self, report_dir: str, warnings: List[str]) -> None:
        self.directory = os.path.join(report_dir, "history")
        self._warnings = warnings
        self._known: Dict[str, HostRecord] = {}  # By its line in the run that was read last.

    def path(self, identity: str, suffix: str) -> str:
        return os.path.abspath(os.path.join(self.directory, f"{identity}.{suffix}"))

    def warn_of_damage(self, identity: str, suffix: str, error: Exception) -> None:
        self._warnings.append(f"{self.path(identity, suffix)} is damaged ({error!a:.100}), and is passed over.")

    def _read(self, identity: str) -> RunRecord:
        path = self.path(identity, "jsonl")
        first, *lines = read_stored(path).decode().splitlines()
        header = json.loads(first)
        check_version(header, VERSION, path)
        if not all(isinstance(header[key], kind) for key, kind in _HEADER.items()) or header["id"] != identity:
            raise ValueError("its header is not this run's")
        if header["hosts"] != len(lines):
            raise ValueError("it has lost lines")
        # Most hosts have the same line night after night, and it is read only once.
        self._known = {line: self._known.get(line) or from_json(HostRecord, json.loads(line)) for line in lines}
        return RunRecord(from_json(RunHeader, header), [self._known[line] for line in lines])

    def runs(self) -> Iterator[RunRecord]:
        """Oldest first, one in memory at a time."""
        for name in filter(_RECORD.fullmatch, names_in(self.directory, self._warnings)):
            identity = name[: -len(".jsonl")]
            try:
                yield self._read(identity)
            except FileNotFoundError:
                continue  # Another run has just pruned it.
            except Failure as newer:
                self._warnings.append(str(newer))
            except (OSError, *DAMAGE) as error:
                self.warn_of_damage(identity, "jsonl", error)

    def add(self, run: RunRecord) -> str:
        lines = [{**to_json(run.header), "version": VERSION, "hosts": len(run.hosts)}, *run.hosts]
        return self.write(run.header.facts.id, "jsonl", "".join(json.dumps(to_json(line)) + "\n" for line in lines))

    def write(self, identity: str, suffix: str, text: str) -> str:
        os.makedirs(self.directory, exist_ok=True)
        path, readable = self.path(identity, suffix), os.stat(self.directory).st_mode & 0o666
        write_atomically(path, text.encode(), lambda descriptor: os.fchmod(descriptor, readable))
        return path

    def _numbered_copies(self, name: str) -> Iterator[str]:
        top = glob.escape(os.path.dirname(self.directory))
        for folder in (top, os.path.join(top, "fleets", "*")):
            for suffix in ("md", "json", "csv", "html"):
                yield from glob.glob(os.path.join(folder, f"{name}.{suffix}"))

    def prune(self, headers: Sequence[RunHeader], keep_days: int, now: float) -> None:
        """The record of a run that changed a host is never pruned."""
        by_fleet: Dict[str, List[RunHeader]] = {}
        for header in headers:
            by_fleet.setdefault(header.facts.fleet, []).append(header)
        old = [each for own in by_fleet.values() for each in own[:-ALWAYS_KEPT] if now - each.at > keep_days * 86400]
        last_writers = {_numbered_name(header.facts): header.facts.id for header in headers}
        paths = []
        for header in old:
            run, numbered = header.facts.id, _numbered_name(header.facts)
            paths.append(self.path(run, "json"))
            if not header.changed:
                paths.append(self.path(run, "jsonl"))
            # Another AWX may have given the same number to a later job, whose copies those now are.
            if numbered and last_writers[numbered] == run:
                paths += self._numbered_copies(numbered)
        for path in paths:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(path)
