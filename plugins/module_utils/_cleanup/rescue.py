"""Gives a VM back the row that a clean-up removed just after os-vif had reused it.

os-vif changes nothing in a row that is already as it wants it, so only the VM's device or domain shows that it is
coming, and Nova can take minutes to make those. A small process waits for them after the clean-up has ended.
"""

import contextlib
import json
import os
import socket
import sys
import syslog
import time
from typing import Dict, Iterable, List, Sequence, Set, Tuple
from urllib.parse import quote

from .._base.errors import Failure
from .._findings.look import YES, Evidence
from .._model.snapshot import Row
from .._settings.groups import LookSettings
from .._state.journal import Journal, JournalStep
from .._state.records import Record
from .._state.served_rows import ServedRows, removal_id
from .._switch.switch import Switch, find_switch
from .._system import background, programs
from .._system.files import locked
from .._witnesses import devices, libvirt
from .restoration import Restoration

# Nova waits 300 seconds for a port by default, and then again for a migration's target. This leaves room.
STAND_BY_SECONDS = 1800
POLL_SECONDS = 1  # For devices, which cost nothing to read.
LIBVIRT_SECONDS = 10
LOCK_SECONDS = 3
_MAIN = f"from {programs.PACKAGE}._cleanup.rescue import main\nmain()\n"


def _is_wanted(row: Row, evidence: Evidence) -> bool:
    expected, domain = evidence.expects(row), evidence.domain_of(row)
    return bool((expected and expected.says == YES) or (domain and domain.has(row)))


def _ports(record: Record) -> List[Row]:
    return [row for row in record.as_rows() if row.port_id]


def wanted(records: Sequence[Record], evidence: Sequence[Evidence]) -> List[Record]:
    """Those for whose rows a VM has come."""
    return [record for record in records if any(_is_wanted(row, each) for row in _ports(record) for each in evidence)]


def stand_by(settings: LookSettings, step: JournalStep) -> None:
    """Starts the process before this step's rows go. It takes over from an earlier one."""
    if not any(map(_ports, step.records)):
        return
    recent = (s for s in Journal(settings.state_dir).every_step([]) if abs(step.created - s.created) < STAND_BY_SECONDS)
    runs = sorted({step.run_id, *(each.run_id for each in recent if any(map(_ports, each.records)))})
    values = {name: settings.values[name] for name, each in LookSettings.declared().items() if each.variable}
    values.update((name, os.path.abspath(values[name])) for name in ("state_dir", "ovs_run_dir") if values[name])
    path = os.path.join(settings.state_dir, f"rescue-{quote(settings.bridge, safe='')}.pyz")
    try:
        background.start(path, programs.packed(_MAIN), json.dumps([values, runs]).encode())
    except (Failure, OSError) as error:
        raise Failure(
            f"No row was removed, because the process that would put one back for a late VM did not start: {error}. "
            "Check the free space and the memory, and run again."
        ) from error


def _devices(names: Set[str]) -> Dict[str, str]:
    """A persistent tap exists all along, and gets its carrier when QEMU opens it."""
    found = {name: "" for _index, name in socket.if_nameindex() if name in names}
    for name in found:
        with contextlib.suppress(OSError), open(f"/sys/class/net/{name}/carrier") as carrier:
            found[name] = carrier.read()
    return found


class Rescuer:
    def __init__(self, switch: Switch, settings: LookSettings, runs: Sequence[str]) -> None:
        self._switch = switch
        self._settings = settings
        self._journal = Journal(settings.state_dir)
        self._runs = runs
        self._stored = ServedRows(settings.state_dir, switch.bridge, [])
        self._served: Set[str] = set()
        self.names = {row.name for _step, record in self._watched() for row in _ports(record)}

    def _watched(self) -> List[Tuple[JournalStep, Record]]:
        steps = (step for run in self._runs for step in self._journal.steps(run) if step.bridge == self._switch.bridge)
        self._served.update(self._stored.read())
        with_ports = ((step, record) for step in steps for record in step.records if _ports(record))
        return [each for each in with_ports if removal_id(*each) not in self._served]

    def _note_served(self, removals: Iterable[Tuple[JournalStep, Record]]) -> None:
        """Also for the process that takes over, and for later runs. A full disk must not stop this one."""
        ids = {removal_id(*each) for each in removals}
        self._served |= ids
        if ids:
            with contextlib.suppress(Failure, OSError):
                self._stored.add(ids)

    def serve(self) -> bool:
        """False once no row is left to wait for."""
        snapshot, watched = self._switch.look_at_rows(), self._watched()
        live = {row.name for row in snapshot.every_row if row.is_live and not row.is_closed and row.type != "patch"}
        live -= {row.name for row in snapshot.every_row if not row.mac}
        self._note_served((step, record) for step, record in watched if any(row.name in live for row in _ports(record)))
        records = [record for step, record in watched if removal_id(step, record) not in self._served]
        evidence = [witness.ask(self._settings, snapshot) for witness in (devices, libvirt)] if records else []
        if Restoration(self._switch, snapshot, wanted(records, evidence)).changes:
            self._put_back(evidence)
        return bool(records)

    def _put_back(self, evidence: Sequence[Evidence]) -> None:
        with contextlib.ExitStack() as stack:
            has_lock = False
            with contextlib.suppress(Failure):  # A VM does not wait for a rollout to end.
                stack.enter_context(locked(self._settings.state_dir, LOCK_SECONDS))
                has_lock = True
            watched = self._watched()
            latest = {row.name: record for _step, record in watched for row in _ports(record)[:1]}
            records = wanted(list(latest.values()), evidence)
            restoration = Restoration(self._switch, self._switch.look_at_rows(), records)
            restoration.apply()
            self._note_served((step, record) for step, record in watched if record.finding in restoration.rows)
            for name in sorted(restoration.change.restored_rows):
                syslog.syslog(f"A VM came for the removed row {name!a}, so it was put back.")
            for step in {step.path: step for step, _record in watched if has_lock and not step.damage}.values():
                self._journal.forget(step, set(restoration.rows))


def _wait(rescuer: Rescuer, process: background.Background) -> None:
    deadline = time.monotonic() + STAND_BY_SECONDS
    known, asked_at = _devices(rescuer.names), 0.0
    while process.is_wanted and time.monotonic() < deadline:
        seen = _devices(rescuer.names)
        if seen != known or time.monotonic() > asked_at + LIBVIRT_SECONDS:
            try:
                if not rescuer.serve():
                    return
                known, asked_at = seen, time.monotonic()
            except (Failure, OSError):  # As while Open vSwitch restarts. The next round tries again.
                asked_at = 0.0
        time.sleep(POLL_SECONDS)


def main() -> None:
    values, runs = json.load(sys.stdin)
    settings = LookSettings(values)
    switch = find_switch(settings, settings.bridge)
    if switch is None:
        raise SystemExit("Open vSwitch does not run")
    syslog.openlog("neutron-ovs")
    rescuer, process = Rescuer(switch, settings, runs), background.Background(sys.argv[0])
    _wait(rescuer, process)
    if process.is_wanted:
        with contextlib.suppress(Failure, OSError), locked(settings.state_dir, settings.timeout):
            process.end()
