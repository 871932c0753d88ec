"""Adds a run to a folder's history, and says how it differs from those before."""

from typing import List

from .._state.state_dir import DAMAGE
from . import notices
from .store import Json, Run, Store, damaged
from .trend import Past

MAX_NIGHTS = 120


def keep(report_dir: str, run: Run, keep_days: int, warnings: List[str]) -> Json:
    """A rehearsal is stored, and no later run takes it into account."""
    store, past, headers = Store(report_dir, warnings), Past(), []
    for earlier in store.runs():
        headers.append(earlier.header)
        try:
            if not earlier.header.get("check_mode"):
                past.take(earlier.header, iter(earlier.hosts))
        except DAMAGE as error:
            warnings.append(damaged(store.path(earlier.header["id"], "jsonl"), error))
    changes = past.take(run.header, iter(run.hosts), with_rates=True)
    notices.owe(store, run, changes)  # First, since the record makes it old news.
    record = store.add(run)
    store.prune([*headers, run.header], keep_days, run.header["at"])
    return {
        "hosts": changes,
        "nights": past.nights(run.header["fleet"])[-MAX_NIGHTS:],
        "record": record,
        "notices": notices.owed(store, run.header, keep_days, warnings),
    }
