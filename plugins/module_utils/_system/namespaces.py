"""Runs a daemon's own tools in the daemon's mount namespace, whatever its container and engine are called."""

import os
import socket
import struct
from typing import Iterable, List, NamedTuple, Optional

# sudo's PATH may lack /usr/local, where images that are built from source have their tools.
_PATH = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_CREDENTIALS = struct.Struct("iII")  # pid, uid, gid
_CONNECT_SECONDS = 2


class Daemon(NamedTuple):
    pid: int
    socket_folder: str  # As the daemon sees it.

    def prefix(self, *variables: str) -> List[str]:
        return ["nsenter", "--target", str(self.pid), "--mount", "--root", "--wd", "--", "env", _PATH, *variables]


def _listener(path: str) -> Optional[Daemon]:
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(_CONNECT_SECONDS)
            connection.connect(path)
            credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
            pid = _CREDENTIALS.unpack(credentials)[0]
            is_contained = not os.path.samefile(f"/proc/{pid}/root", "/")
            return Daemon(pid, os.path.dirname(connection.getpeername())) if is_contained else None
    except OSError:  # Left by a daemon that has ended, or whose process this host cannot see.
        return None


def contained_daemon(sockets: Iterable[str]) -> Optional[Daemon]:
    """Known by its socket and not by its name: any login can name a process so, and root would run that one's files."""
    return next(filter(None, map(_listener, sockets)), None)
