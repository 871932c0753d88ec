"""Reaches tools in a container: by its name, as Kolla's and TripleO's, or through the socket of a daemon in it."""

import contextlib
import os
import shutil
import socket
import struct
from typing import Iterable, Iterator, List, NamedTuple, Optional, Sequence

from .runner import Runner

# sudo's PATH may lack /usr/local, where images that are built from source have their tools.
_PATH = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_CREDENTIALS = struct.Struct("iII")  # pid, uid, gid
_CONNECT_SECONDS = 2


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


class Daemon(NamedTuple):
    pid: int
    socket_folder: str  # As the daemon sees it.

    def prefix(self, *variables: str) -> List[str]:
        return ["nsenter", "--target", str(self.pid), "--mount", "--root", "--wd", "--", "env", _PATH, *variables]


def contained_daemon(sockets: Iterable[str]) -> Optional[Daemon]:
    """Known by its socket and not by its name: any login can name a process so, and root would run that one's files."""
    for path in sockets:
        # A socket may be left by a daemon that has ended, or whose process this host cannot see.
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(_CONNECT_SECONDS)
            connection.connect(path)
            credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
            pid = _CREDENTIALS.unpack(credentials)[0]
            if not os.path.samefile(f"/proc/{pid}/root", "/"):
                return Daemon(pid, os.path.dirname(connection.getpeername()))
    return None
