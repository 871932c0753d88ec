"""Finds the containers in which Kolla and TripleO keep their tools."""

import shutil
from typing import Iterator, List, NamedTuple, Optional, Sequence

from .runner import Runner


class Container(NamedTuple):
    engine: str
    name: str
    id: str
    running: bool

    def prefix(self, *options: str) -> List[str]:
        return [self.engine, "exec", "-i", *options, self.name]


def all_containers(runner: Runner) -> Iterator[Container]:
    for engine in filter(shutil.which, ("docker", "podman")):
        listing = runner.ask([engine, "ps", "--all", "--no-trunc", "--format", "{{.ID}} {{.Names}} {{.Status}}"])
        for line in (listing or "").splitlines():
            words = line.split()
            if len(words) > 1:
                yield Container(engine, words[1].split(",")[0], words[0], words[2:3] == ["Up"])


def find_container(runner: Runner, names: Sequence[str]) -> Optional[Container]:
    """The first of these names that exists, running or not."""
    found = {container.name: container for container in all_containers(runner) if container.name in names}
    return next((found[name] for name in names if name in found), None)
