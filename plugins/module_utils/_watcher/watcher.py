"""Judges the whole host again and again, and has a clean-up remove what is new. An event only makes it look sooner."""

import contextlib
import os
import select
import signal
import time
from typing import Callable, List, Optional, Set, Union

from .._audit.verdicts import UNSETTLED
from .._base.errors import Failure
from .._base.text import listed
from .._cleanup.job import clean
from .._cleanup.outcome import HARMED, UNPROVEN
from .._results.changes import CleanupResult
from .._settings.groups import CleanupSettings, WatchCommandSettings
from .._settings.task import Failed, R, Task, failed, perform
from .._state import origin
from .._state.journal import Journal, new_run_id
from .._state.watcher_record import HEARTBEAT_SECONDS, READ_ITS_LOG, WatcherRecord, why_stuck
from .._switch.monitor import Monitor
from .._switch.switch import run_dir_of
from .._system.clock import wait_until
from .._system.detached import detached
from .._system.files import locked
from .inspection import Inspection, Overtaken, inspect
from .pace import Pace
from .record_keeper import RecordKeeper, other_watcher
from .triage import rewiring_mark

RECONNECT_SECONDS = 1
JOURNAL_POLL_SECONDS = 2

KILLED = Failed("A look was killed. If it lacked memory, raise the unit's MemoryMax.", details={"killed": True})

Tell = Callable[[str, object], None]  # Takes a line for a person, and the result that it is about.


def resume(settings: WatchCommandSettings) -> str:
    stored = WatcherRecord(settings.state_dir, settings.bridge, [])
    with other_watcher(settings) as pid:
        if pid is None:
            record = RecordKeeper(settings, print)
            if not record.state.halted:
                return "The watcher was not halted, and does not run."
            record.note(halted="", alive_at=0.0)
        elif not stored.read().halted:
            return "The watcher is not halted."
        elif pid:
            os.kill(pid, signal.SIGUSR1)
    if not wait_until(lambda: not stored.read().halted, settings.timeout):
        raise Failure(f"The watcher is still halted. {READ_ITS_LOG}")
    return "The watcher may clean again."


def _cleanup_in(result: object) -> Optional[CleanupResult]:
    """Also that of a clean-up which failed half-way."""
    result = result.partial if isinstance(result, Failed) else result
    return result if isinstance(result, CleanupResult) else None


def _error_in(result: object) -> str:
    if isinstance(result, CleanupResult):
        return result.audit.passed_over or ""
    return result.msg if isinstance(result, Failed) else ""


class Watcher:
    def __init__(self, settings: WatchCommandSettings, tell: Tell) -> None:
        self._settings = settings
        self._tell = tell
        self._monitor = Monitor(settings.timeout)
        self._pace = Pace(settings.looks_per_minute)
        self._signals: Set[int] = set()
        self._alarms: Set[str] = set()  # The ids of the findings that it has reported.
        self._journal_seen = self._journal_times()

    def run(self) -> None:
        with other_watcher(self._settings) as pid:
            if pid is not None:
                raise Failure(f"Process {pid} watches {self._settings.bridge} already. Stop it first.")
            alarm_clock = self._hear_signals()
            self._record = RecordKeeper(self._settings, self._say)
            self._record.note(cleans=self._settings.clean, error="", pid=os.getpid())
            self._say(f"Watching {self._settings.bridge}, to {'clean' if self._settings.clean else 'report'}.")
            self._say_if_halted()
            while not self._signals & {signal.SIGTERM, signal.SIGINT, signal.SIGHUP}:
                self._step(alarm_clock)
            self._record.note(alive_at=0.0)

    def _say(self, text: str) -> None:
        self._tell(text, {})

    def _say_if_halted(self) -> None:
        if self._record.state.halted:
            self._say(f"HALTED, and only reporting. {self._record.state.halted}")

    def _hear_signals(self) -> int:
        """A signal wakes the wait, but a look that has started runs to its end."""
        reading, writing = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.set_wakeup_fd(writing)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1):
            signal.signal(number, lambda heard, _frame: self._signals.add(heard))
        return reading

    def _wake(self, is_urgent: bool) -> None:
        self._pace.wake(time.monotonic(), is_urgent)

    def _step(self, alarm_clock: int) -> None:
        if signal.SIGUSR1 in self._signals:
            self._signals.remove(signal.SIGUSR1)
            self._record.note(halted="")
            self._say("Told to resume.")
            self._wake(is_urgent=True)
        self._notice_other_runs()
        self._listen(alarm_clock, min(JOURNAL_POLL_SECONDS, self._pace.due - time.monotonic()))
        if self._monitor.connection and self._pace.due <= time.monotonic() and not self._signals:
            self._take_turn()
        elif abs(time.time() - self._record.state.alive_at) > HEARTBEAT_SECONDS:
            self._record.note()

    def _journal_times(self) -> List[int]:
        journal, times = Journal(self._settings.state_dir), []
        for folder in (journal.directory, journal.undos.directory):
            with contextlib.suppress(OSError):
                times.append(os.stat(folder).st_mtime_ns)
        return times

    def _notice_other_runs(self) -> None:
        """A clean-up or an undo of flows is no event to OVSDB. Its run is over once its lock is free."""
        times = self._journal_times()
        if times != self._journal_seen:
            with contextlib.suppress(Failure), locked(self._settings.state_dir, 0):
                self._journal_seen = times
                self._wake(is_urgent=bool(self._record.state.waiting_ports))

    def _listen(self, alarm_clock: int, seconds: float) -> None:
        path = os.path.join(run_dir_of(self._settings), "db.sock")
        try:
            if self._monitor.connection is None:
                self._monitor.connect(path)
                self._pace.forgive()
                self._wake(is_urgent=True)
                self._note_error("")
                return
            server = self._monitor.connection.fileno()
            ready = select.select([alarm_clock, server], [], [], max(0.0, seconds))[0]
            if alarm_clock in ready:
                os.read(alarm_clock, 4096)
            if server in ready:
                news = self._monitor.read()
                if news.has_change:
                    self._wake(is_urgent=news.may_have_leak)
        except OSError as error:
            self._monitor.close()
            self._note_error(f"OVSDB cannot be heard at {path} ({error.strerror or error}). It is tried each second.")
            time.sleep(RECONNECT_SECONDS)

    def _note_error(self, error: str) -> None:
        if error != self._record.state.error:
            self._record.note(error=error)
            self._say(error or "OVSDB is heard again.")

    def _take_turn(self) -> None:
        record, before, started = self._record, self._record.state, time.monotonic()
        may_clean = self._settings.clean and not before.halted
        seen = self._in_own_process(lambda task: inspect(task, before.left_alone, self._alarms, may_clean))
        result: object = seen
        if isinstance(seen, Inspection):
            self._take_in(seen)
            if seen.approved is not None:
                result = self._clean(seen.approved)
        cleaned, error = _cleanup_in(result), _error_in(result)
        self._pace.looked(started, time.monotonic(), bool(error))
        if isinstance(seen, Overtaken):
            self._wake(is_urgent=True)
        elif isinstance(seen, Inspection) and cleaned and not error:
            left = cleaned.left()
            has_news = UNSETTLED.code in left.tally.held_reasons or not seen.seen.issuperset(left.subjects.action_ids)
            self._wake(is_urgent=has_news)
        record.note(open_run="", error=error, looks=before.looks + 1, needing_action=len(self._alarms))
        said = []
        if cleaned and cleaned.done:
            said.append(f"Run {cleaned.run_id} {cleaned.done}: {listed(cleaned.removed.ids, 20)}.")
        if error:
            said.append(f"A look failed, and is tried again: {error}")
        if said:
            self._tell(" ".join(said), result)
        if record.state.halted != before.halted:
            self._say_if_halted()
        elif record.state.waiting_ports > before.waiting_ports:
            self._say(why_stuck(record.state))

    def _take_in(self, seen: Inspection) -> None:
        for finding in seen.new_alarms:
            self._tell(f"Needs action: {finding.id}. {finding.reason}", {"finding": finding})
        self._alarms = seen.alarms
        self._record.change(left_alone=seen.left_alone, waiting_ports=seen.waiting_ports)

    def _clean(self, approved: List[str]) -> Union[CleanupResult, Failed]:
        record, run_id = self._record, new_run_id()
        if not record.note(open_run=run_id):  # A crash in the middle of the run would go unnoticed.
            return Failed("Its record cannot be written, so it removes nothing. Check state_dir's free space.")
        result = self._in_own_process(clean, approved=approved, run_id=run_id)
        cleaned = _cleanup_in(result)
        if result is KILLED:
            record.close_unchecked_run()
        elif cleaned and cleaned.proof.outcome in (HARMED, UNPROVEN):
            record.halt(f"Run {run_id} failed its outcome check: {_error_in(result)}")
        state = record.state
        if cleaned and state.left_alone:
            self._alarms -= set(cleaned.removed.ids)
            # A rewiring is an event itself, so one that does not help would be repeated without end.
            backlog = [*state.left_alone.backlog, *map(rewiring_mark, cleaned.proof.rewired)]
            record.change(
                removed_flows=state.removed_flows + cleaned.removed.flows,
                removed_rows=state.removed_rows + cleaned.removed.rows,
                left_alone=state.left_alone._replace(backlog=backlog),
            )
        return result

    def _in_own_process(self, work: Callable[[Task[CleanupSettings]], R], **own: object) -> Union[R, Failed]:
        """A process of its own gives the memory of a large dump back when it ends."""
        settings = CleanupSettings({**self._settings.values, **own, "origin": {"tool": origin.WATCHER}})

        def performed() -> Union[R, Failed]:
            try:
                return perform(work, Task(settings))
            except Exception as error:  # Only here can its cause still be told.
                return failed(error)

        result = detached(performed)
        return KILLED if result is None else result
