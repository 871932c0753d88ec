"""News that people have not been told yet.

ID.WAY.notice is written with a run's record, for each way of delivery. Whoever delivers it deletes it.
"""

import contextlib
import json
import os
import re
from typing import Dict, Iterator, List

from .._base.errors import Failure
from .._base.text import listed
from .._state.state_dir import DAMAGE, names_in
from .._system.files import read_document
from .store import Json, Run, Store, damaged

VERSION = 1
_NOTICE = re.compile(r"(?P<run>[0-9][\w.-]+)\.(?P<way>[a-z]+)\.notice")


def _news(run: Run, changes: Dict[str, Json]) -> Iterator[str]:
    alarms = {name: sum(each["news"] for each in change.get("trends", {}).values()) for name, change in changes.items()}
    hosts = {
        "findings newly needed action on": [f"{name} ({count})" for name, count in alarms.items() if count],
        "newly failed:": [name for name, change in changes.items() if change.get("newly_failing")],
        "the watcher or the command cleaned": [name for name, change in changes.items() if change.get("local_runs")],
        "the watcher needed attention on": [host["name"] for host in run.hosts if host.get("watcher_trouble")],
    }
    yield from (f"{what} {listed(names)}" for what, names in hosts.items() if names)
    if run.header.get("stopped"):
        yield "the run stopped early"


def owe(store: Store, run: Run, changes: Dict[str, Json]) -> None:
    news = "; ".join(_news(run, changes))
    notice = {"version": VERSION, "fleet": run.header["fleet"], "at": run.header["at"], "news": news}
    for way in run.header.get("ways", ()) if news else ():
        store.write(run.header["id"], f"{way}.notice", json.dumps(notice))


def owed(store: Store, header: Json, keep_days: int, warnings: List[str]) -> List[Json]:
    """To this run's fleet by this run's ways, oldest first. A way that is no longer used is owed for `keep_days`."""
    found = []
    for match in filter(None, map(_NOTICE.fullmatch, names_in(store.directory, []))):
        run, way = match.group("run", "way")
        path = store.path(run, f"{way}.notice")
        try:
            notice = read_document(path, VERSION)
            if not notice or set(notice["fleet"].split(", ")).isdisjoint(header["fleet"].split(", ")):
                continue
            if way in header.get("ways", ()):
                found.append({"run": run, "way": way, "path": path, "at": float(notice["at"]), "news": notice["news"]})
            elif header["at"] - notice["at"] > keep_days * 86400:
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(path)
        except Failure as newer:
            warnings.append(str(newer))
        except (OSError, *DAMAGE) as error:
            warnings.append(damaged(path, error))
    return found
