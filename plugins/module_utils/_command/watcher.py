"""Waits for a port to go, and runs the engine for that port. It has no rules of its own."""

import os
import select
import signal
import time
from typing import Callable, Optional, Set

from .._core import settings
from .._core.errors import Failure
from .._core.finding import listed
from .._core.outcome import HARMED, UNPROVEN
from .._engine.verdicts import UNSETTLED
from .._front import auditing, cleaning
from .._front.task import Result, Task, failed, perform
from .._host import origin
from .._host.detached import detached
from .._host.journal import new_run_id
from .._host.monitor import Monitor
from .._host.switch import run_dir_of
from .._host.watcher_record import HEARTBEAT_SECONDS, WatcherRecord
from .pace import Pace
from .screens import done_by
from .standing import Standing, other_watcher

GATHER_SECONDS = 1  # A VM's ports go together.
RECONNECT_SECONDS = 1
MAX_NAMES = 40000

Tell = Callable[[str, Result], None]


def resume(chosen: settings.Watch) -> str:
    record = WatcherRecord(chosen.state_dir, chosen.bridge, [])
    with other_watcher(chosen) as pid:
        if pid is None:
            standing = Standing(chosen, print)
            if not standing.state.halted:
                return "The watcher was not halted, and does not run."
            standing.note(halted="", alive_at=0.0)
        elif not record.read().halted:
            return "The watcher is not halted."
        elif pid:
            os.kill(pid, signal.SIGUSR1)
    deadline = time.monotonic() + chosen.timeout
    while record.read().halted:
        if time.monotonic() > deadline:
            raise Failure("The watcher is still halted. Read its log: journalctl -u neutron-ovs-watch")
        time.sleep(0.2)
    return "The watcher may clean again."


class Watcher:
    def __init__(self, chosen: settings.Watch, tell: Tell) -> None:
        self._settings = chosen
        self._tell = tell
        self._monitor = Monitor(chosen.timeout)
        self._pace = Pace(chosen.looks_per_minute)
        self._signals: Set[int] = set()
        self._waiting: Set[str] = set()  # Names of ports that went, and have not been looked at.
        self._due = 0.0
        self._open: Set[str] = set()  # Names of what they left, while that may need action.
        self._alarms: Set[str] = set()  # Finding ids.
        self._surveys_all = True  # What was there before it started is reported, and never removed.
        self._beat_at = time.monotonic() + HEARTBEAT_SECONDS

    def run(self) -> None:
        with other_watcher(self._settings) as pid:
            if pid is not None:
                raise Failure(f"Process {pid} watches {self._settings.bridge} already. Stop it first.")
            alarm_clock = self._hear_signals()
            self._standing = Standing(self._settings, self._say)
            self._standing.note(cleans=self._settings.clean, error="")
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

    def _next_look(self) -> Optional[float]:
        has_work = self._monitor.connection and (self._waiting or self._surveys_all)
        return max(self._due, self._pace.earliest) if has_work else None

    def _step(self, alarm_clock: int) -> None:
        if signal.SIGUSR1 in self._signals:
            self._signals.remove(signal.SIGUSR1)
            self._standing.note(halted="")
            self._say("Told to resume.")
            self._expect(self._open)
        if time.monotonic() >= self._beat_at:
            self._beat_at = time.monotonic() + HEARTBEAT_SECONDS
            self._standing.note()
            self._surveys_all |= bool(self._alarms - self._open)
            self._expect(self._open)
        moment = self._next_look()
        if moment is not None and moment <= time.monotonic():
            self._look()
        else:
            self._wait(alarm_clock, min(self._beat_at, moment or self._beat_at) - time.monotonic())

    def _wait(self, alarm_clock: int, seconds: float) -> None:
        path = os.path.join(run_dir_of(self._settings), "db.sock")
        try:
            if self._monitor.connection is None:
                self._monitor.connect(path)
                self._pace.forgive()
                self._note_error("")
            else:
                server = self._monitor.connection.fileno()
                ready = select.select([alarm_clock, server], [], [], max(0.0, seconds))[0]
                if alarm_clock in ready:
                    os.read(alarm_clock, 4096)
                if server in ready:
                    self._monitor.read()
        except OSError as error:
            self._monitor.close()
            self._note_error(f"OVSDB cannot be heard at {path} ({error.strerror or error}). It is tried each second.")
            time.sleep(RECONNECT_SECONDS)
        self._expect(self._monitor.take_gone())

    def _note_error(self, error: str) -> None:
        if error != self._standing.state.error:
            self._standing.note(error=error)
            self._say(error or "OVSDB is heard again.")

    def _expect(self, names: Set[str]) -> None:
        if names and not self._waiting:
            self._due = time.monotonic() + GATHER_SECONDS
        if len(self._waiting) < MAX_NAMES:
            self._waiting |= names
        else:  # Its looks have failed for long. What it drops is still reported.
            self._surveys_all = True

    def _look(self) -> None:
        about, standing, started = set() if self._surveys_all else set(self._waiting), self._standing, time.monotonic()
        wants_to_clean = bool(about) and self._settings.clean and not standing.state.halted
        # Without a record of the run, a crash in the middle of it would go unnoticed.
        cleans = wants_to_clean and standing.note(open_run=new_run_id())
        # In a process of its own, which gives the memory of a large dump back.
        result = detached(lambda: self._work(about, standing.state.open_run if cleans else ""))
        was_halted = standing.state.halted
        if result is None:
            result = failed(Failure("A look was killed. If that was for lack of memory, raise the unit's MemoryMax."))
            standing.close_unchecked_run()
        elif result.get("outcome") in (HARMED, UNPROVEN):
            standing.halt(f"Run {result['run_id']} failed its outcome check: {result.get('msg', '')}")
        error = result.get("msg") or result.get("passed_over") or ""
        self._pace.looked(started, time.monotonic(), bool(error))
        if not error:
            self._take_in(about, result)
        removed, state = result.get("removed", {"flows": 0, "rows": 0}), standing.state
        standing.note(
            open_run="",
            error=error,
            looks=state.looks + 1,
            removed_flows=state.removed_flows + removed["flows"],
            removed_rows=state.removed_rows + removed["rows"],
            needing_action=len(self._alarms),
        )
        done = done_by(result) if "removed" in result else ""
        said = [f"Run {result['run_id']} {done}: {listed(result['removed']['ids'], 20)}."] if done else []
        if said or error:
            self._tell(" ".join(said + ([f"A look failed, and is tried again: {error}"] if error else [])), result)
        if standing.state.halted != was_halted:
            self._say_if_halted()

    def _work(self, about: Set[str], run_id: str) -> Result:
        values = {**self._settings.values, "run_id": run_id, "origin": {"tool": origin.WATCHER}}
        audit, cleanup = settings.Audit(values), settings.Cleanup(values)
        audit.about = cleanup.about = sorted(about)
        try:
            return perform(cleaning.clean, Task(cleanup)) if run_id else perform(auditing.audit_and_note, Task(audit))
        except Exception as error:  # Only here can its cause still be told.
            return failed(error)

    def _take_in(self, about: Set[str], result: Result) -> None:
        last = result.get("after", result)
        described = {finding["id"]: finding for finding in [*result["findings"], *last["findings"]]}
        alarms = set(last["subjects"]["action_ids"])
        left = [described[each] for each in {*last["subjects"]["held_ids"], *alarms} if each in described]
        for finding in sorted((each for each in left if each["id"] in alarms - self._alarms), key=lambda f: f["id"]):
            self._tell(f"Needs action: {finding['id']}. {finding['reason']}", {"finding": finding})
        if not about:
            self._surveys_all, self._alarms = False, alarms
            return
        self._waiting -= about
        self._alarms = (self._alarms - about - set(result.get("removed", {}).get("ids", ()))) | alarms
        # A row comes of age, and a port's number may pass to another port, which gives its leftovers a new id.
        lasting = [each for each in left if each["needs_action"] or each["first_seen"]]
        self._open = (self._open - about) | alarms | {name for each in lasting for name in (each["id"], *each["macs"])}
        self._expect({each["id"] for each in left if each["reason_code"] == UNSETTLED.code})
