"""A journal's runs as results describe them."""

import time
from typing import Dict, List, Optional, Sequence, Set

from .._base import names
from .._base.text import timestamp
from .._model.flow import parse_flows
from .._model.snapshot import Snapshot
from .._results.runs import JournalRun, RunVm
from . import origin
from .journal import JournalStep, by_run
from .records import Record
from .undos import Undos

MAX_VMS = 100
MAX_LOCAL_RUNS = 100
LOCAL_RUN_DAYS = 14


def _is_still_there(record: Record, snapshot: Snapshot) -> bool:
    if record.has_rows:
        present_rows = {row.name for row in snapshot.every_row}
        has_its_qos = any(record.finding.endswith(each.uuid) for each in snapshot.loose_qos)
        return has_its_qos or any(row.name in present_rows for row in record.as_rows())
    present = {flow.key for flow in [*snapshot.flows.others, *snapshot.flows.matching_reg5(record.ofport or 0)[0]]}
    return all(flow.key in present for flow in parse_flows(record.flows))


def as_it_went(steps: Sequence[JournalStep], snapshot: Optional[Snapshot]) -> List[JournalStep]:
    """Of a step that was cut off, only the records that are gone. The journal keeps all: a delete may still land."""
    told = list(steps)
    for index, step in ((index, step) for index, step in enumerate(steps) if step.is_open):
        by_later_steps = {record.finding for later in steps[index + 1 :] for record in later.records}
        left = [record for record in step.records if record.finding not in by_later_steps]
        if snapshot and snapshot.bridge == step.bridge:
            left = [record for record in left if not _is_still_there(record, snapshot)]
        told[index] = step._replace(records=left)
    return told


def _vms(records: Sequence[Record]) -> List[RunVm]:
    ids: Dict[str, Set[str]] = {}
    for record in records:
        for mac in record.macs:
            ids.setdefault(mac, set()).update(filter(names.UUID.fullmatch, record.every_name))
    return [RunVm(mac, sorted(own)) for mac, own in ids.items()]


def describe(steps: Sequence[JournalStep], undos: Undos, warnings: List[str]) -> JournalRun:
    run_id, records = steps[0].run_id, [record for step in steps for record in step.records]
    vms = _vms(records)
    undone = [{"time": timestamp(u.at), "only": u.only, **u.origin} for u in undos.of(run_id, warnings)]
    return JournalRun(
        run_id=run_id,
        time=timestamp(steps[0].created),
        created=steps[-1].created,
        flows=sum(len(record.flows) for record in records),
        rows=sum(record.has_rows for record in records),
        was_cut_off=any(step.is_open for step in steps),
        origin=dict(steps[0].origin),
        ids=list(dict.fromkeys(record.finding for record in records))[:MAX_VMS],
        vms=vms[:MAX_VMS],
        vms_omitted=len(vms[MAX_VMS:]),
        undos=undone,
    )


def made_on_the_host(steps: Sequence[JournalStep], undos: Undos) -> List[JournalRun]:
    """The recent runs of the command and the watcher, of which no controller knows."""
    recent = (step for step in steps if time.time() - step.created < LOCAL_RUN_DAYS * 86400 and step.records)
    runs = by_run([step for step in recent if step.origin.get("tool") in (origin.COMMAND, origin.WATCHER)])
    return [describe(own, undos, []) for own in list(runs.values())[-MAX_LOCAL_RUNS:]]
