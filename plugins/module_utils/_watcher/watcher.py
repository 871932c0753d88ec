"""Judges the whole host again and again, and has the engine remove what is new. An event only makes it look sooner."""

import contextlib
import os
import select
import signal
import time
from typing import Any, Callable, List, Set

from .._audit.verdicts import UNSETTLED
from .._base.errors import Failure
from .._base.text import listed
from .._cleanup import cleaning
from .._cleanup.change_result import done_by
from .._cleanup.outcome import HARMED, UNPROVEN
from .._settings.groups import CleanupSettings, WatchCommandSettings
from .._settings.task import Result, Task, failed, perform
from .._state import origin
from .._state.journal import Journal, new_run_id
from .._state.watcher_record import HEARTBEAT_SECONDS, READ_ITS_LOG, WatcherRecord, read_left_alone, why_stuck
from .._switch.monitor import Monitor
from .._switch.switch import run_dir_of
from .._system.detached import detached
from .._system.files import locked
from .inspection import inspect
from .pace import Pace
from .record_keeper import RecordKeeper, other_watcher
from .triage import rewiring_mark

RECONNECT_SECONDS = 1
JOURNAL_POLL_SECONDS = 2

Tell = Callable[[str, Result], None]


def resume(settings: WatchCommandSettings) -> str:
    record = WatcherRecord(settings.state_dir, settings.bridge, [])
    with other_watcher(settings) as pid:
        if pid is None:
            standing = RecordKeeper(settings, print)
            if not standing.state.halted:
                return "The watcher was not halted, and does not run."
            standing.note(halted="", alive_at=0.0)
        elif not record.read().halted:
            return "The watcher is not halted."
        elif pid:
            os.kill(pid, signal.SIGUSR1)
    deadline = time.monotonic() + settings.timeout
    while record.read().halted:
        if time.monotonic() > deadline:
            raise Failure(f"The watcher is still halted. {READ_ITS_LOG}")
        time.sleep(0.2)
    return "The watcher may clean again."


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
            self._standing = RecordKeeper(self._settings, self._say)
            self._standing.note(cleans=self._settings.clean, error="", pid=os.getpid())
            self._say(f"Watching {self._settings.bridge}, to {'clean' if self._settings.clean else 'report'}.")
            self._say_if_halted()
            while not self._signals & {signal.SIGTERM, signal.SIGINT, signal.SIGHUP}:
                self._step(alarm_clock)
            self._standing.note(alive_at=0.0)

    def _say(self, text: str) -> None:
        self._tell(text, {})

    def _say_if_halted(self) -> None:
        if self._standing.state.halted:
            self._say(f"HALTED, and only reporting. {self._standing.state.halted}")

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
            self._standing.note(halted="")
            self._say("Told to resume.")
            self._wake(is_urgent=True)
        self._notice_other_runs()
        self._listen(alarm_clock, min(JOURNAL_POLL_SECONDS, self._pace.due - time.monotonic()))
        if self._monitor.connection and self._pace.due <= time.monotonic() and not self._signals:
            self._take_turn()
        elif abs(time.time() - self._standing.state.alive_at) > HEARTBEAT_SECONDS:
            self._standing.note()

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
                self._wake(is_urgent=bool(self._standing.state.waiting_ports))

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
        if error != self._standing.state.error:
            self._standing.note(error=error)
            self._say(error or "OVSDB is heard again.")

    def _take_turn(self) -> None:
        standing, before, started = self._standing, self._standing.state, time.monotonic()
        may_clean = self._settings.clean and not before.halted
        seen = self._in_own_process(lambda task: inspect(task, before.left_alone, self._alarms, may_clean))
        if "alarms" in seen:
            self._take_in(seen)
        result = seen if seen.get("approved") is None else self._clean(seen["approved"])
        error = result.get("msg") or result.get("passed_over") or ""
        self._pace.looked(started, time.monotonic(), bool(error))
        if seen.get("overtaken"):
            self._wake(is_urgent=True)
        elif result is not seen and not error:
            last = result.get("after", result)
            has_news = UNSETTLED.code in last["held_reasons"] or {*last["subjects"]["action_ids"]} - {*seen["seen"]}
            self._wake(is_urgent=bool(has_news))
        standing.note(open_run="", error=error, looks=before.looks + 1, needing_action=len(self._alarms))
        done = done_by(result) if "removed" in result else ""
        said = [f"Run {result['run_id']} {done}: {listed(result['removed']['ids'], 20)}."] if done else []
        if said or error:
            self._tell(" ".join(said + ([f"A look failed, and is tried again: {error}"] if error else [])), result)
        if standing.state.halted != before.halted:
            self._say_if_halted()
        elif standing.state.waiting_ports > before.waiting_ports:
            self._say(why_stuck(standing.state))

    def _take_in(self, seen: Result) -> None:
        for finding in seen["new_alarms"]:
            self._tell(f"Needs action: {finding['id']}. {finding['reason']}", {"finding": finding})
        self._alarms = set(seen["alarms"])
        self._standing.change(left_alone=read_left_alone(seen["left_alone"]), waiting_ports=seen["waiting_ports"])

    def _clean(self, approved: List[str]) -> Result:
        standing, run_id = self._standing, new_run_id()
        if not standing.note(open_run=run_id):  # A crash in the middle of the run would go unnoticed.
            return failed(Failure("Its record cannot be written, so it removes nothing. Check state_dir's free space."))
        result = self._in_own_process(cleaning.clean, approved=approved, run_id=run_id)
        if result.get("killed"):
            standing.close_unchecked_run()
        elif result.get("outcome") in (HARMED, UNPROVEN):
            standing.halt(f"Run {run_id} failed its outcome check: {result.get('msg', '')}")
        removed, state = result.get("removed"), standing.state
        if removed and state.left_alone:
            self._alarms -= set(removed["ids"])
            # A rewiring is an event itself, so one that does not help would be repeated without end.
            backlog = [*state.left_alone.backlog, *map(rewiring_mark, result["rewired"])]
            standing.change(
                removed_flows=state.removed_flows + removed["flows"],
                removed_rows=state.removed_rows + removed["rows"],
                left_alone=state.left_alone._replace(backlog=backlog),
            )
        return result

    def _in_own_process(self, work: Callable[[Task[CleanupSettings]], Result], **own: Any) -> Result:
        """That gives the memory of a large dump back."""
        settings = CleanupSettings({**self._settings.values, **own, "origin": {"tool": origin.WATCHER}})

        def told() -> Result:
            try:
                return perform(work, Task(settings))
            except Exception as error:  # Only here can its cause still be told.
                return failed(error)

        killed = Failure("A look was killed. If that was for lack of memory, raise the unit's MemoryMax.", killed=True)
        return detached(told) or failed(killed)
