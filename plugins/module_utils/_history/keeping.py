"""Adds a run to a folder's history, and says how it differs from those before."""

from typing import List, Mapping, NamedTuple, Sequence

from .._state.state_dir import DAMAGE
from . import notices
from .records import RunRecord
from .store import Store
from .trend import HostChange, Night, Past

MAX_NIGHTS = 120


class Comparison(NamedTuple):
    hosts: Mapping[str, HostChange]
    nights: Sequence[Night]
    record: str  # The path of the run's record.
    notices: Sequence[notices.Notice]


def keep(report_dir: str, run: RunRecord, keep_days: int, warnings: List[str]) -> Comparison:
    """A run in check mode is stored, and no later run takes it into account."""
    store, past, headers = Store(report_dir, warnings), Past(), []
    for earlier in store.runs():
        headers.append(earlier.header)
        try:
            if not earlier.header.facts.check_mode:
                past.take(earlier)
        except DAMAGE as error:
            store.warn_of_damage(earlier.header.facts.id, "jsonl", error)
    changes = past.take(run, with_rates=True)
    notices.owe(store, run, changes)  # First, since the record makes it old news.
    record = store.add(run)
    store.prune([*headers, run.header], keep_days, run.header.at)
    nights = past.nights[run.header.facts.fleet][-MAX_NIGHTS:]
    return Comparison(changes, nights, record, notices.owed(store, run.header, keep_days, warnings))
