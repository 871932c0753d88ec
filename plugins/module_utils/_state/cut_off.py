"""What a run really removed, if it was cut off between its journal and the switch's answer."""

from typing import List, Optional, Sequence

from .._model.flow import parse_flows
from .._model.snapshot import Snapshot
from .journal import JournalStep
from .records import Record


def _is_still_there(record: Record, snapshot: Snapshot) -> bool:
    if record.has_rows:
        names = {row.name for row in snapshot.every_row}
        has_its_qos = any(record.finding.endswith(each.uuid) for each in snapshot.loose_qos)
        return has_its_qos or any(row.name in names for row in record.as_rows())
    present = {flow.key for flow in [*snapshot.flows.others, *snapshot.flows.matching_reg5(record.ofport or 0)[0]]}
    return all(flow.key in present for flow in parse_flows(record.flows))


def as_it_went(steps: Sequence[JournalStep], snapshot: Optional[Snapshot]) -> List[JournalStep]:
    """Of steps, oldest first, with only the records that are gone. The journal keeps all: a delete may still land."""
    told = []
    for index, step in enumerate(steps):
        if step.is_open:
            by_later_steps = {record.finding for later in steps[index + 1 :] for record in later.records}
            left = [record for record in step.records if record.finding not in by_later_steps]
            if snapshot and snapshot.bridge == step.bridge:
                left = [record for record in left if not _is_still_there(record, snapshot)]
            step = step._replace(records=left)
        told.append(step)
    return told
