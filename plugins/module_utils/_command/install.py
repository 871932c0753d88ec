"""Puts the command on a host, and the watcher if it is asked for."""

import os
import sys
import time
from typing import Any, Dict, Mapping, Optional, Tuple

from .._agent import systemd
from .._core import settings
from .._core.errors import BadSetting, Failure
from .._engine.presence import NotConcerned, switch_of
from .._front.task import Result, Task
from .._host.files import content_of, make_directory, write_with_mode
from .._host.runner import Runner
from .._host.watcher_record import READ_ITS_LOG, WatcherRecord, why_stuck
from . import configuration, unit
from .program import program
from .standing import METRICS_FILE

UNIT_FILE = os.path.join(systemd.UNITS, unit.NAME)
STOP_SECONDS = 200


def stop_watcher() -> None:
    if os.path.exists(UNIT_FILE) and systemd.is_running():
        for verb in ("stop", "disable"):
            Runner(STOP_SECONDS).run(["systemctl", verb, unit.NAME])
        Runner(STOP_SECONDS).ask(["systemctl", "reset-failed", unit.NAME])


def _files(values: Mapping[str, Any], before: settings.Watching) -> Dict[str, Tuple[Optional[bytes], int]]:
    """With None for a file that must not be there."""
    chosen = settings.Install(values)
    has_watcher = chosen.watcher != "none"
    files = {
        unit.COMMAND: (program(f"{os.path.realpath(sys.executable)} -I"), 0o755),
        configuration.PATH: (configuration.encoded(values), 0o644),
        UNIT_FILE: (unit.text(chosen) if has_watcher else None, 0o644),
    }
    if (
        before.textfile_dir
        and os.path.exists(UNIT_FILE)
        and (not has_watcher or before.textfile_dir != chosen.textfile_dir)
    ):
        files[os.path.join(before.textfile_dir, METRICS_FILE)] = (None, 0)
    return files


def _start_watcher(chosen: settings.Install) -> None:
    record, runner = WatcherRecord(chosen.state_dir, chosen.bridge, []), Runner(STOP_SECONDS)
    make_directory(chosen.state_dir)
    if chosen.textfile_dir:
        os.makedirs(chosen.textfile_dir, 0o755, exist_ok=True)
    runner.run(["systemctl", "enable", unit.NAME])
    runner.run(["systemctl", "stop", unit.NAME])
    # Its first turn may be a clean-up of what leaked while it was stopped.
    patience = 4 * chosen.timeout + chosen.settle_seconds + chosen.rescue_seconds
    looks, deadline = record.read().looks, time.monotonic() + patience
    runner.run(["systemctl", "start", unit.NAME])
    while record.read().looks == looks and time.monotonic() < deadline:
        time.sleep(0.2)
    state = record.read()
    if state.looks == looks or state.error:
        raise Failure(
            f"The watcher is installed, but does not work: {state.error or 'it has not looked at the switch.'} "
            f"{READ_ITS_LOG}",
            changed=True,
        )


def _watcher_works(chosen: settings.Install) -> bool:
    shown = systemd.properties(Runner(chosen.timeout), unit.NAME, "ActiveState", "UnitFileState")
    state = WatcherRecord(chosen.state_dir, chosen.bridge, []).read()
    started_after_its_files = state.cleans == (chosen.watcher == "clean")
    return (
        shown == {"ActiveState": "active", "UnitFileState": "enabled"} and started_after_its_files and not state.error
    )


def install(task: Task[settings.Install]) -> Result:
    installed = {**configuration.read(), "watcher": unit.mode_of(content_of(UNIT_FILE))}
    # What is named replaces what is installed, also if it is a default or empty. All else stays.
    values = {**installed, **{name: task.settings.values[name] for name in task.named}}
    chosen = settings.Install(values)
    has_watcher = chosen.watcher != "none"
    for name in ("state_dir", "textfile_dir", "ovs_run_dir"):
        if chosen.values[name] and not os.path.isabs(chosen.values[name]):
            raise BadSetting(f"{name} is {chosen.values[name]!r}, but the command runs anywhere. Give a path from /.")
    try:
        with switch_of(chosen) as switch:
            switch.require_bridge()
    except NotConcerned as why:
        return {"passed_over": str(why), "watcher": "none", "files": []}
    if has_watcher and not systemd.is_running():
        raise Failure("The watcher needs systemd, which does not run here. Set watcher to none, and start it yourself.")
    files = _files(values, settings.Watching(installed))
    changes = {path: wanted for path, wanted in files.items() if content_of(path) != wanted[0]}
    starts = has_watcher and (bool(changes) or not _watcher_works(chosen))
    if not task.rehearse:
        if changes:  # It reads its settings once, and must never run on with a spare list that is out of date.
            stop_watcher()
        for path, (content, mode) in changes.items():
            os.unlink(path) if content is None else write_with_mode(path, content, mode)
        if UNIT_FILE in changes and systemd.is_running():
            Runner(chosen.timeout).run(["systemctl", "daemon-reload"])
        if starts:
            _start_watcher(chosen)
    stuck = why_stuck(WatcherRecord(chosen.state_dir, chosen.bridge, []).read())
    task.warnings += [stuck] if stuck and has_watcher else []
    return {"changed": bool(changes) or starts, "watcher": chosen.watcher, "files": list(changes)}
