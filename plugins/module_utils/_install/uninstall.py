"""Takes the product off a host. It goes by the names of its own files, and deletes no other."""

import contextlib
import glob
import os
from typing import Iterator, List, Sequence

from .._agent import keeper
from .._agent.fixes import FIXES
from .._agent.locate import locate
from .._base.errors import Failure
from .._base.json_form import Json
from .._command import configuration
from .._settings.groups import AgentSettings, InstallSettings, StateSettings, WatcherSettings
from .._settings.task import Task
from .._state.agent_record import AgentRecord
from .._state.turn_record import TurnRecord
from .._system import systemd
from .._system.files import locked, read_document
from .._system.runner import Runner
from .._watcher.record_keeper import METRICS_FILE, other_watcher
from . import unit
from .install import UNIT_FILE, stop_watcher

# What an undo, a hold or a VM that comes for its removed row needs. Only a purge deletes these.
_UNDO_FILES = ("journal/*/[0-9]*.jsonl", "undos/*.json", "holds-*.json", "served-*.json", "rescue-*.pyz")
_STATE_FILES = (
    *(f"{stem}-*.json" for stem in ("sightings", "watcher")),
    "watcher-*.lock",
    *(f"agent/{name}" for name in ("fixes.json", "turn.json", "keep-fixed.pyz", "ovs_neutron_agent.py.*")),
    *(f"agent/package/{name}" for name in ("previous.json", "ovs_neutron_agent.py")),
)
_KEPT_PACKAGES = tuple(f"agent/package/{name}" for name in ("previous", "keeping", "new"))
_STATE_FOLDERS = ("journal/*", "journal", "undos", "agent/package", "agent", "")
_UNPATCH = "Nothing was changed. Run unpatch_agent first, or leave this host out."


def _matching(folder: str, pattern: str) -> List[str]:
    return sorted(glob.glob(os.path.join(glob.escape(folder), pattern)))


def _files(state_dir: str, patterns: Sequence[str]) -> Iterator[str]:
    """With those that were being written."""
    for pattern in patterns:
        folder, name = os.path.split(pattern)
        yield from _matching(state_dir, pattern) + _matching(state_dir, os.path.join(folder, f".{name}.new"))


def _state(state_dir: str, purge: bool) -> Iterator[str]:
    """What is to be deleted. Each folder comes after what is in it."""
    yield from _files(state_dir, (*_STATE_FILES, *_UNDO_FILES) if purge else _STATE_FILES)
    for pattern in _KEPT_PACKAGES:
        for folder, _folders, names in os.walk(os.path.join(state_dir, pattern), topdown=False):
            yield from [*(os.path.join(folder, name) for name in names), folder]


def _require_no_fix(settings: InstallSettings, state_dir: str) -> None:
    turn = TurnRecord(state_dir, []).read()
    if turn and turn.is_unfinished:
        raise Failure("A rollout stopped half-way on this host. Nothing was changed. Run it again first.")
    with contextlib.suppress(ValueError):
        replaced_by = read_document(os.path.join(state_dir, "agent", "package", "previous.json"), 1).get("replaced_by")
        if replaced_by:
            raise Failure(f"{state_dir} has the only way back from the agent's version {replaced_by}. {_UNPATCH}")
    applied = AgentRecord(state_dir, []).read_to_change().applied
    if not applied and not _matching(state_dir, "agent/ovs_neutron_agent.py.*"):
        return
    agent = locate(AgentSettings(settings.values))
    if agent and agent.site_packages:
        applied = [name for name, fix in FIXES.items() if fix.is_ours(agent.source().agent)]
    elif applied:
        raise Failure(
            f"{', '.join(applied)} was applied, and the agent is not found to see whether it still is. Nothing was "
            f"changed. Set site_packages, or delete {state_dir}/agent if the agent is gone."
        )
    if applied:
        raise Failure(f"The agent still has {', '.join(applied)}, and {state_dir} has its original source. {_UNPATCH}")


def _remove_empty(folders: Sequence[str]) -> None:
    for folder in folders:
        with contextlib.suppress(OSError):
            os.rmdir(folder)


def _remove_state(settings: WatcherSettings, purge: bool) -> None:
    with locked(settings.state_dir, settings.timeout), other_watcher(settings) as pid:
        if pid is not None:
            raise Failure(f"Process {pid} is a watcher that was started by hand. Stop it, and run again.", changed=True)
        for path in _state(settings.state_dir, purge):
            os.rmdir(path) if os.path.isdir(path) and not os.path.islink(path) else os.unlink(path)
        _remove_empty([folder for pattern in _STATE_FOLDERS for folder in _matching(settings.state_dir, pattern)])


def _installed_settings(warnings: List[str]) -> WatcherSettings:
    try:
        return WatcherSettings(configuration.read())
    except Failure:
        warnings.append(
            f"{configuration.PATH} was damaged. If it named a state_dir or a textfile_dir, run again with those."
        )
        return WatcherSettings()


def _fate_of_journals(state_dir: str, purge: bool, rehearse: bool) -> str:
    if purge:
        verb = "would be" if rehearse else "were"
        return f"The journals in {state_dir} {verb} deleted. Without them, past clean-ups cannot be undone."
    is_default = state_dir == StateSettings().state_dir
    return (
        f"The journals and holds in {state_dir} are kept. The playbook restore undoes a clean-up from them, and "
        "uninstall with -e neutron_ovs_purge=true deletes them."
        + ("" if is_default else " Give either playbook that folder as neutron_ovs_state_dir.")
    )


def _has_foreign_files(state_dir: str) -> bool:
    left = {os.path.join(folder, name) for folder, _folders, names in os.walk(state_dir) for name in names}
    return bool(left - set(_files(state_dir, _UNDO_FILES)))


def uninstall(task: Task[InstallSettings]) -> Json:
    settings, installed, purge = task.settings, _installed_settings(task.warnings), task.settings.purge
    both = (installed, settings) if os.path.exists(configuration.PATH) else (settings,)
    homes = {each.state_dir: each for each in both if os.path.isdir(each.state_dir)}
    for state_dir in homes:
        _require_no_fix(settings, state_dir)
    folders = {each.textfile_dir for each in (settings, installed)} - {""}
    metrics = [os.path.join(folder, name) for folder in sorted(folders) for name in ("neutron_ovs.prom", METRICS_FILE)]
    units = [*glob.glob(systemd.keepers_drop_in("*")), os.path.join(systemd.UNITS, keeper.UNIT), UNIT_FILE]
    # The configuration goes last, so that a run which is cut off still finds the rest.
    files = list(filter(os.path.lexists, [*units, *metrics, unit.COMMAND, configuration.PATH]))
    own = [state_dir for state_dir in homes if any(_state(state_dir, purge)) or not os.listdir(state_dir)]
    with_journals = [state_dir for state_dir in homes if any(_files(state_dir, _UNDO_FILES))]
    if not task.rehearse:
        stop_watcher()
        for state_dir in own:
            _remove_state(homes[state_dir], purge)
        for path in filter(os.path.lexists, files):
            os.unlink(path)
        _remove_empty([os.path.dirname(path) for path in files if path.endswith(".conf")])
        if systemd.is_running() and any(path.startswith(systemd.UNITS) for path in files):
            Runner(settings.timeout).run(["systemctl", "daemon-reload"])
        left = filter(_has_foreign_files, homes)
        task.warnings += [f"{folder} stays, because it has files that are not this collection's." for folder in left]
    return {
        "changed": bool(files or own),
        "watcher": "none",
        "files": [*files, *own],
        "kept": [] if purge else with_journals,
        "notes": [_fate_of_journals(state_dir, purge, task.rehearse) for state_dir in with_journals],
    }
