"""What a host remembers from earlier runs."""

from typing import Mapping, NamedTuple, Optional, Sequence

from .snapshot import Row


class Sighting(NamedTuple):
    at: float  # By the wall clock, for people to read.
    age: float  # By a clock that does not jump.


class RemovedRow(NamedTuple):
    run_id: str
    finding: str
    row: Row


class Memory(NamedTuple):
    # By the subject of a finding. None where rows cannot be watched over time.
    sightings: Optional[Mapping[str, Sighting]] = None
    former_ofports: Mapping[str, int] = {}  # By MAC: numbers that the running agent may still remember.
    of_findings: Mapping[str, object] = {}  # By finding id, the JSON that its kind asked to have remembered.
    removed_rows: Sequence[RemovedRow] = ()
