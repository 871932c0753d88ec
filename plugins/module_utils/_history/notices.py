"""News that people have not been told yet.

ID.WAY.notice is written with a run's record, for each way of delivery. Whoever delivers it deletes it.
"""

import contextlib
import json
import os
import re
from typing import Iterator, List, Mapping, NamedTuple

from .._base.errors import Failure
from .._base.text import listed
from .._state.state_dir import DAMAGE, names_in
from .._system.files import read_document
from .records import RunHeader, RunRecord
from .store import Store
from .trend import HostChange

VERSION = 1
_NOTICE = re.compile(r"(?P<run>[0-9][\w.-]+)\.(?P<way>[a-z]+)\.notice")


class Notice(NamedTuple):
    run: str
    way: str
    path: str
    at: float
    news: str


def _news(run: RunRecord, changes: Mapping[str, HostChange]) -> Iterator[str]:
    alarms = {name: change.new_alarms for name, change in changes.items()}
    hosts = {
        "findings newly needed action on": [f"{name} ({count})" for name, count in alarms.items() if count],
        "newly failed:": [name for name, change in changes.items() if change.newly_failing],
        "the watcher or the command cleaned": [name for name, change in changes.items() if change.local_runs],
        "the watcher needed attention on": [host.name for host in run.hosts if host.watcher_trouble],
    }
    yield from (f"{what} {listed(names)}" for what, names in hosts.items() if names)
    if run.header.stopped:
        yield "the run stopped early"


def owe(store: Store, run: RunRecord, changes: Mapping[str, HostChange]) -> None:
    news = "; ".join(_news(run, changes))
    notice = {"version": VERSION, "fleet": run.header.facts.fleet, "at": run.header.at, "news": news}
    for way in run.header.ways if news else ():
        store.write(run.header.facts.id, f"{way}.notice", json.dumps(notice))


def owed(store: Store, header: RunHeader, keep_days: int, warnings: List[str]) -> List[Notice]:
    """The notices for this run's fleet and ways, oldest first. Those of a way no longer used go after `keep_days`."""
    found = []
    for match in filter(None, map(_NOTICE.fullmatch, names_in(store.directory, []))):
        run, way = match.group("run", "way")
        path = store.path(run, f"{way}.notice")
        try:
            notice = read_document(path, VERSION)
            if not notice or set(notice["fleet"].split(", ")).isdisjoint(header.facts.fleet.split(", ")):
                continue
            if way in header.ways:
                found.append(Notice(run, way, path, float(notice["at"]), notice["news"]))
            elif header.at - notice["at"] > keep_days * 86400:
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(path)
        except Failure as newer:
            warnings.append(str(newer))
        except (OSError, *DAMAGE) as error:
            store.warn_of_damage(run, f"{way}.notice", error)
    return found
