"""The command neutron-ovs: parses, has the modules' own code do the work, and tells."""

import argparse
import contextlib
import json
import os
import signal
import sys
import tempfile
import time
import traceback
from typing import Any, Callable, Dict, Iterable, Iterator, List, Optional, Sequence, Type

from .._audit import auditing, offline
from .._audit.resync import resync
from .._base.errors import BadSetting, Failure
from .._base.json_form import to_json
from .._base.text import plain
from .._cleanup import undo
from .._cleanup.job import clean
from .._settings import groups
from .._settings.setting import Settings
from .._settings.task import Failed, S, Task, failed, perform, return_values
from .._sosreport.sos_files import MAX_FILE_BYTES
from .._state import origin
from .._watcher import watcher
from .._why.asking_why import why
from . import configuration, flags, parser, screens
from .screens import CANNOT_TELL, CLEAN, JobResult


def _show(lines: Iterable[str]) -> None:
    text = "".join(f"{plain(line)}\n" for line in lines)
    with contextlib.suppress(OSError), open(1, "w", errors="backslashreplace", closefd=False) as output:
        output.write(text)


@contextlib.contextmanager
def _standard_input_as_a_file(arguments: argparse.Namespace) -> Iterator[None]:
    if getattr(arguments, "path", None) != ["-"]:
        yield
        return
    content = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise Failure(f"Standard input is over {MAX_FILE_BYTES >> 20} MiB. Give a sosreport by its path.")
    with tempfile.TemporaryDirectory() as folder:
        arguments.path = [os.path.join(folder, "standard-input")]
        with open(arguments.path[0], "wb") as copy:
            copy.write(content)
        yield


def _given(arguments: argparse.Namespace, group: Type[Settings]) -> Dict[str, Any]:
    """This host's configuration says nothing about another host's recording."""
    is_live = not getattr(arguments, "path", None)
    given = flags.given(arguments, group, configuration.read(arguments.config) if is_live or arguments.config else {})
    if is_live and getattr(arguments, "member", None):
        raise BadSetting("--member names a report in a bundle. Give the bundle's path too.")
    for name in (name for name, setting in group.declared().items() if setting.required and name not in given):
        raise BadSetting(f"Give the {name.upper()}. See neutron-ovs {arguments.job} --help.")
    return {**given, "origin": {"tool": origin.COMMAND}}


def _work(arguments: argparse.Namespace, warnings: List[str]) -> JobResult:
    def performed(group: Type[S], work: Callable[[Task[S]], JobResult]) -> JobResult:
        task = Task(group(_given(arguments, group)), arguments.check, arguments.diff)
        task.warnings = warnings
        return perform(work, task)

    if arguments.job == "why":
        return performed(groups.WhySettings, why)
    if arguments.job == "audit" and arguments.path:
        return performed(groups.SosreportSettings, offline.audit_recording)
    if arguments.job == "audit":
        return performed(groups.AuditSettings, auditing.audit_and_note)
    signal.signal(signal.SIGHUP, lambda _number, _frame: None)  # A dropped login must not cut a change off its check.
    if arguments.job == "cleanup":
        return performed(groups.CleanupSettings, clean)
    if arguments.job == "resync":
        return performed(groups.ResyncSettings, resync)
    return performed(groups.UndoSettings, undo.restore)


def _run(arguments: argparse.Namespace) -> int:
    if arguments.job == "watch":
        settings = groups.WatchCommandSettings(_given(arguments, groups.WatchCommandSettings))

        def tell(text: str, result: object) -> None:
            _show([json.dumps({**to_json(result), "text": text, "time": time.time()}) if arguments.json else text])

        tell(watcher.resume(settings), {}) if settings.resume else watcher.Watcher(settings, tell).run()
        return CLEAN
    warnings: List[str] = []
    with _standard_input_as_a_file(arguments):
        result = _work(arguments, warnings)
    status, lines = screens.screen(result, arguments, warnings)
    if arguments.json:
        warned = {"warnings": list(dict.fromkeys(warnings))} if warnings else {}
        lines = json.dumps({**return_values(result), **warned}, indent=2).splitlines()
    _show(lines)
    return status


def main(words: Optional[Sequence[str]] = None) -> int:
    words = sys.argv[1:] if words is None else words
    try:
        return _run(parser.parse(words))
    except KeyboardInterrupt:
        result = Failed("Interrupted. Whatever was removed is in the journal; neutron-ovs restore lists it.")
    except Exception as error:  # Python would end with 1, which a monitoring check reads as a mere warning.
        if not isinstance(error, (Failure, OSError)):
            traceback.print_exc()
        result = failed(error)
    _show([json.dumps(to_json(result)) if "--json" in words else f"COULD NOT TELL: {result.msg}"])
    return CANNOT_TELL
