"""Where the agent lives: its files and processes, on the host or inside a container."""

import contextlib
import errno
import glob
import hashlib
import io
import os
import stat
import tarfile
import time
from typing import Dict, List, Optional, Sequence, Tuple

from .._system import processes
from .._system.containers import Container
from .._system.files import write_atomically
from .._system.runner import CommandFailed, Runner

User = Optional[Tuple[int, int]]


def _copy_attributes(path: str, descriptor: int) -> None:
    status = os.stat(path)
    os.fchown(descriptor, status.st_uid, status.st_gid)
    os.fchmod(descriptor, stat.S_IMODE(status.st_mode))
    try:
        names = os.listxattr(path)
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        names = []
    for name in set(names) - {"security.ima", "security.evm"}:  # Those two sign the old content.
        os.setxattr(descriptor, name, os.getxattr(path, name))


class Place:
    """The host itself. With `root`, a container that no engine here manages: that is only ever read."""

    container: Optional[Container] = None

    def __init__(self, timeout: float, root: str = "") -> None:
        self.timeout = timeout
        self.root = root

    @property
    def can_run(self) -> bool:
        return not self.root

    def runner(self, user: User = None, environment: Optional[Dict[str, str]] = None) -> Runner:
        return Runner(self.timeout, environment=environment, user=user)

    def read(self, path: str) -> bytes:
        with open(path if path.startswith("/proc/") else self.root + path, "rb") as source:
            return source.read()

    def text(self, path: str) -> str:
        """Empty where it cannot be read."""
        try:
            return self.read(path).decode("utf-8", "replace")
        except (OSError, CommandFailed):
            return ""

    def glob(self, folder: str, pattern: str) -> List[str]:
        found = glob.glob(os.path.join(glob.escape(self.root + folder), pattern))
        return sorted(path[len(self.root) :] for path in found)

    def pids_naming(self, word: str) -> List[int]:
        return [pid for pid in processes.pids() if word in processes.read(pid, "cmdline")]

    def changed_at(self, path: str) -> float:
        # Packages set a file's mtime to when it was built.
        return os.stat(self.root + path).st_ctime

    def is_writable(self, path: str) -> bool:
        return not self.root and os.access(os.path.dirname(os.path.realpath(path)), os.W_OK)

    def replace(self, path: str, content: bytes) -> None:
        target = os.path.realpath(path)
        write_atomically(target, content, lambda descriptor: _copy_attributes(target, descriptor))

    def delete(self, path: str) -> None:
        os.unlink(path)


# The checksum keeps a stream that was cut short from taking the file's place.
_REPLACE = """
file=$(readlink -f "$1"); new="$(dirname "$file")/.$(basename "$file").new"; trap 'rm -f "$new"' EXIT
cp -a "$file" "$new" && cat > "$new" && echo "$2  $new" | sha256sum -c && sync "$new" && mv -f "$new" "$file"
"""


class ContainerPlace(Place):
    """Works through the engine alone, so the agent's process need not be visible from the host."""

    container: Container

    def __init__(self, timeout: float, container: Container) -> None:
        super().__init__(timeout)
        self.container = container

    @property
    def can_run(self) -> bool:
        return self.container.running

    def runner(self, user: User = None, environment: Optional[Dict[str, str]] = None) -> Runner:
        variables = [word for item in (environment or {}).items() for word in ("-e", "=".join(item))]
        name = f"{user[0]}:{user[1]}" if user else "root"
        return Runner(self.timeout, self.container.prefix("-u", name, "-w", "/", *variables))

    def _shell(self, script: str, *arguments: str) -> List[str]:
        return (self.runner().ask(["sh", "-c", script, "sh", *arguments]) or "").splitlines()

    def _copy(self, arguments: Sequence[str], stdin: bytes = b"") -> bytes:
        """Unlike exec, this works on a container that is stopped or keeps crashing."""
        return Runner(self.timeout).raw([self.container.engine, "cp", *arguments], stdin)

    def read(self, path: str) -> bytes:
        try:
            return self.runner().raw(["cat", "--", path])
        except CommandFailed as error:
            if error.timed_out or path.startswith("/proc/"):
                raise
        with tarfile.open(fileobj=io.BytesIO(self._copy([f"{self.container.name}:{path}", "-"]))) as archive:
            member = archive.getmembers()[0]
            content = archive.extractfile(member) if member.isfile() else None
            if content is None:
                raise OSError(f"{path} is not a plain file")
            return content.read()

    def glob(self, folder: str, pattern: str) -> List[str]:
        return self._shell('for path in "$1"/$2; do [ -e "$path" ] && echo "$path"; done; true', folder, pattern)

    def pids_naming(self, word: str) -> List[int]:
        paths = self._shell('grep -lsF -e "$1" /proc/[0-9]*/cmdline; true', word)
        return [int(path.split("/")[2]) for path in paths]

    def changed_at(self, path: str) -> float:
        changed = self.runner().run(["stat", "-L", "-c", "%Z %z", "--", path]).split()
        return float(changed[0] + "." + changed[2].partition(".")[2])

    def is_writable(self, path: str) -> bool:
        return self._shell('[ -w "$(dirname "$1")" ] && [ -w "$1" ] || echo no', path) != ["no"]

    def replace(self, path: str, content: bytes) -> None:
        try:
            self.runner().run(["sh", "-c", _REPLACE, "sh", path, hashlib.sha256(content).hexdigest()], content)
        except CommandFailed as error:
            # A healthy container that refuses the write, say for a full disk, must not get a riskier one.
            if error.timed_out or self._shell("sleep 2; echo alive"):
                raise
            self._replace_while_stopped(path, content)

    def _replace_while_stopped(self, path: str, content: bytes) -> None:
        with tarfile.open(fileobj=io.BytesIO(self._copy([f"{self.container.name}:{path}", "-"]))) as archive:
            member = archive.getmembers()[0]
        member.size, member.mtime = len(content), int(time.time())
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w") as archive:
            archive.addfile(member, io.BytesIO(content))
        keep_owner = ["--archive=false"] if self.container.engine == "podman" else []
        self._copy([*keep_owner, "-", f"{self.container.name}:{os.path.dirname(path)}"], packed.getvalue())

    def delete(self, path: str) -> None:
        with contextlib.suppress(CommandFailed):
            self.runner().run(["rm", "-f", "--", path])
