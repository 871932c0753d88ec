"""The settings that `install` leaves for the command and the watcher, so that they spare what the playbooks spare."""

import json
import os
from typing import Any, Dict, Mapping

from .._base.errors import BadSetting
from .._base.text import nearest
from .._settings.groups import WatcherSettings
from .._system.files import check_version, read_stored

PATH = "/etc/neutron-ovs.json"
VERSION = 1


def encoded(values: Mapping[str, object]) -> bytes:
    declared = WatcherSettings.declared()
    own = {name: value for name, value in values.items() if name in declared and value != declared[name].default}
    return json.dumps({"version": VERSION, "settings": own}, indent=2, sort_keys=True).encode() + b"\n"


def read(path: str = "") -> Dict[str, Any]:
    """A file that cannot be read may have named something to spare, so it is never passed over."""
    if not path and not os.path.lexists(PATH):
        return {}
    path, declared = path or PATH, WatcherSettings.declared()
    try:
        document = json.loads(read_stored(path))
        check_version(document, VERSION, path)
        given = dict(document["settings"])
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise BadSetting(
            f"{path} cannot be used ({error}), and may name something to spare. Mend it to read "
            '{"version": 1, "settings": {...}}, or delete it and run install with every setting that it had.'
        ) from error
    for name in sorted({*given} - declared.keys()) + sorted({*document} - {"version", "settings"}):
        meant = nearest(name, declared)
        advice = f"Write {meant} under settings" if meant else "Take it out"
        raise BadSetting(f"{path} has the unknown key {name!r}. {advice}.")
    return {name: declared[name].read(value, f"{name} in {path}") for name, value in given.items()}
