"""Puts the command on a host, and the watcher if it is asked for."""

import os
import sys
from typing import Dict, Mapping, Optional, Tuple

from .._audit.presence import NotConcerned, switch_of
from .._base.errors import BadSetting, Failure
from .._base.json_form import Json
from .._command import configuration
from .._command.program import program
from .._settings.groups import InstallSettings, WatcherSettings
from .._settings.task import Task
from .._state.watcher_record import READ_ITS_LOG, WatcherRecord, why_stuck
from .._system import systemd
from .._system.clock import wait_until
from .._system.files import content_of, make_directory, write_with_mode
from .._system.runner import Runner
from .._watcher.record_keeper import METRICS_FILE
from . import unit

UNIT_FILE = os.path.join(systemd.UNITS, unit.NAME)
STOP_SECONDS = 200


def stop_watcher() -> None:
    if os.path.exists(UNIT_FILE) and systemd.is_running():
        for verb in ("stop", "disable"):
            Runner(STOP_SECONDS).run(["systemctl", verb, unit.NAME])
        Runner(STOP_SECONDS).ask(["systemctl", "reset-failed", unit.NAME])


def _files(values: Mapping[str, object], before: WatcherSettings) -> Dict[str, Tuple[Optional[bytes], int]]:
    """With None for a file that must not be there."""
    settings = InstallSettings(values)
    has_watcher = settings.watcher != "none"
    files = {
        unit.COMMAND: (program(f"{os.path.realpath(sys.executable)} -I"), 0o755),
        configuration.PATH: (configuration.encoded(values), 0o644),
        UNIT_FILE: (unit.text(settings) if has_watcher else None, 0o644),
    }
    leaves_its_metrics = not has_watcher or before.textfile_dir != settings.textfile_dir
    if before.textfile_dir and os.path.exists(UNIT_FILE) and leaves_its_metrics:
        files[os.path.join(before.textfile_dir, METRICS_FILE)] = (None, 0)
    return files


def _start_watcher(settings: InstallSettings) -> None:
    record, runner = WatcherRecord(settings.state_dir, settings.bridge, []), Runner(STOP_SECONDS)
    make_directory(settings.state_dir)
    if settings.textfile_dir:
        os.makedirs(settings.textfile_dir, 0o755, exist_ok=True)
    runner.run(["systemctl", "enable", unit.NAME])
    runner.run(["systemctl", "stop", unit.NAME])
    # Its first turn may be a clean-up of what leaked while it was stopped.
    patience = 4 * settings.timeout + settings.settle_seconds + settings.rescue_seconds
    looks = record.read().looks
    runner.run(["systemctl", "start", unit.NAME])
    has_looked = wait_until(lambda: record.read().looks != looks, patience)
    error = record.read().error or ("" if has_looked else "it has not looked at the switch.")
    if error:
        raise Failure(f"The watcher is installed, but does not work: {error} {READ_ITS_LOG}", changed=True)


def _watcher_works(settings: InstallSettings) -> bool:
    shown = systemd.properties(Runner(settings.timeout), unit.NAME, "ActiveState", "UnitFileState")
    state = WatcherRecord(settings.state_dir, settings.bridge, []).read()
    is_up = shown == {"ActiveState": "active", "UnitFileState": "enabled"}
    return is_up and state.cleans == (settings.watcher == "clean") and not state.error


def install(task: Task[InstallSettings]) -> Json:
    installed = {**configuration.read(), "watcher": unit.mode_of(content_of(UNIT_FILE))}
    # What is named replaces what is installed, also if it is a default or empty. All else stays.
    values = {**installed, **{name: task.settings.values[name] for name in task.named}}
    settings = InstallSettings(values)
    has_watcher = settings.watcher != "none"
    for name in ("state_dir", "textfile_dir", "ovs_run_dir"):
        if settings.values[name] and not os.path.isabs(settings.values[name]):
            raise BadSetting(f"{name} is {settings.values[name]!r}, but the command runs anywhere. Give a path from /.")
    try:
        with switch_of(settings) as switch:
            switch.require_bridge()
    except NotConcerned as why:
        return {"passed_over": str(why), "watcher": "none", "files": []}
    if has_watcher and not systemd.is_running():
        raise Failure("The watcher needs systemd, which does not run here. Set watcher to none, and start it yourself.")
    files = _files(values, WatcherSettings(installed))
    changes = {path: wanted for path, wanted in files.items() if content_of(path) != wanted[0]}
    starts = has_watcher and (bool(changes) or not _watcher_works(settings))
    if not task.rehearse:
        if changes:  # It reads its settings once, and must never run on with a spare list that is out of date.
            stop_watcher()
        for path, (content, mode) in changes.items():
            os.unlink(path) if content is None else write_with_mode(path, content, mode)
        if UNIT_FILE in changes and systemd.is_running():
            Runner(settings.timeout).run(["systemctl", "daemon-reload"])
        if starts:
            _start_watcher(settings)
    stuck = why_stuck(WatcherRecord(settings.state_dir, settings.bridge, []).read())
    task.warnings += [stuck] if stuck and has_watcher else []
    return {"changed": bool(changes) or starts, "watcher": settings.watcher, "files": list(changes)}
