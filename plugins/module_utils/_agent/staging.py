"""Kolla's images, which TripleO uses too, copy a staged configuration into place each time that they start."""

import fnmatch
import json
import os
from typing import List, NamedTuple, Optional, Tuple

from .._base.errors import Failure
from .._system.runner import Runner
from .places import Place

MANIFEST = "/var/lib/kolla/config_files/config.json"
STRATEGY = "KOLLA_CONFIG_STRATEGY=COPY_ALWAYS"


class WouldNotStart(Failure):
    pass


class Copy(NamedTuple):
    source: str
    target: str
    merges: bool

    def source_of(self, path: str) -> Optional[str]:
        inside = path == self.target or path.startswith(self.target.rstrip("/") + "/")
        return os.path.normpath(os.path.join(self.source, os.path.relpath(path, self.target))) if inside else None


class Staging(NamedTuple):
    """With no copies, the files as they are."""

    place: Place
    command: Tuple[str, ...] = ()
    copies: Tuple[Copy, ...] = ()

    def _layers(self, path: str) -> List[str]:
        """What will lie at this path, topmost first."""
        layers = []
        for copy in reversed(self.copies):
            source = copy.source_of(os.path.normpath(path))
            if source:
                layers.append(source)
                if not copy.merges:
                    return layers
        return [*layers, path]

    def text(self, path: str) -> str:
        *upper, lowest = self._layers(path)
        return self.place.text(next((each for each in upper if self.place.glob(*os.path.split(each))), lowest))

    def names_in(self, folder: str, pattern: str) -> List[str]:
        names = {os.path.basename(path) for layer in self._layers(folder) for path in self.place.glob(layer, pattern)}
        staged = (os.path.relpath(each.target, folder).split("/")[0] for each in self.copies)
        return sorted(names.union(fnmatch.filter((name for name in staged if not name.startswith(".")), pattern)))


def container_environment(place: Place) -> List[str]:
    """Not from /proc: an agent that renames itself overwrites its environment there."""
    if place.container is None:
        return []
    inspect = [place.container.engine, "inspect", "--format", "{{json .Config.Env}}", place.container.id]
    return list(json.loads(Runner(place.timeout).ask(inspect) or "null") or ())


def next_start(place: Place) -> Staging:
    if not place.can_run or STRATEGY not in container_environment(place):
        return Staging(place)
    copies = []
    try:
        manifest = json.loads(place.text(MANIFEST))
        for entry in manifest.get("config_files", ()):
            sources, target = place.glob("/", entry["source"].lstrip("/")), entry["dest"]
            if not sources and not entry.get("optional"):
                raise WouldNotStart(f"{MANIFEST} names {entry['source']}, which is missing")
            for source in map(os.path.normpath, sources):
                path = target + os.path.basename(source) if target.endswith("/") else target
                copies.append(Copy("/" + source.lstrip("/"), os.path.normpath(path), bool(entry.get("merge"))))
        return Staging(place, tuple(manifest["command"].split()), tuple(copies))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise WouldNotStart(f"{MANIFEST} cannot be read: {error!r}") from error
