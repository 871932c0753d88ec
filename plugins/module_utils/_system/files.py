"""Files that survive a crash, and the lock that keeps runs on one host apart."""

import contextlib
import fcntl
import json
import os
import stat
from pathlib import Path
from typing import Any, Callable, Dict, Iterator, Optional

from .._base.errors import Failure
from .clock import wait_until

MAX_STORED_BYTES = 256 << 20


def sync_directory(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def make_directory(path: str) -> None:
    if not os.path.isdir(path):
        parent = os.path.dirname(os.path.abspath(path))
        make_directory(parent)
        os.makedirs(path, 0o700, exist_ok=True)
        sync_directory(parent)


def write_atomically(path: str, content: bytes, prepare: Optional[Callable[[int], None]] = None) -> None:
    """`prepare` gets the new file's descriptor before it takes the old one's place. Callers hold the lock."""
    directory, name = os.path.split(os.path.abspath(path))
    make_directory(directory)
    temporary = os.path.join(directory, f".{name}.new")
    with contextlib.suppress(FileNotFoundError):
        os.unlink(temporary)
    try:
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as target:
            target.write(content)
            target.flush()
            if prepare:
                prepare(target.fileno())
            os.fsync(target.fileno())
        os.replace(temporary, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(temporary)
    sync_directory(directory)


def write_with_mode(path: str, content: bytes, mode: int) -> None:
    """For a file that others read, so that a folder made for it is open to them too."""
    os.makedirs(os.path.dirname(path), 0o755, exist_ok=True)
    write_atomically(path, content, lambda descriptor: os.fchmod(descriptor, mode))


def content_of(path: str) -> Optional[bytes]:
    with contextlib.suppress(FileNotFoundError):
        return Path(path).read_bytes()
    return None


def check_version(document: Any, known: int, path: str) -> None:
    if not isinstance(document, dict) or not isinstance(document.get("version"), int):
        raise ValueError("it has no version")
    if document["version"] > known:
        raise Failure(f"{path} has format version {document['version']}, from a newer release. Upgrade the collection.")


def read_stored(path: str) -> bytes:
    """Opening a pipe would hang, and a huge file is none of ours."""
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_STORED_BYTES:
        raise ValueError(f"it is not a plain file of at most {MAX_STORED_BYTES >> 20} MiB")
    return Path(path).read_bytes()


def read_document(path: str, version: int) -> Dict[str, Any]:
    """Empty if the file does not exist. Raises ValueError if it is damaged."""
    try:
        document: Dict[str, Any] = json.loads(read_stored(path).decode())
    except (FileNotFoundError, NotADirectoryError):
        return {}
    check_version(document, version, path)
    return document


def write_document(path: str, version: int, content: Dict[str, Any]) -> None:
    write_atomically(path, json.dumps({**content, "version": version}, sort_keys=True).encode())


@contextlib.contextmanager
def locked(state_dir: str, timeout: float, rehearse: bool = False) -> Iterator[None]:
    """The kernel drops the lock with the process, so a killed run never blocks the next. A rehearsal takes none."""
    if rehearse:
        yield
        return
    try:
        make_directory(state_dir)
        descriptor = os.open(state_dir, os.O_RDONLY)
    except OSError as error:
        raise Failure(
            f"The journal's folder {state_dir} cannot be written ({error.strerror}). Nothing was changed. "
            "Mend it, or choose another state_dir."
        ) from error
    try:
        if not wait_until(lambda: try_lock(descriptor), timeout, 0.1):
            raise Failure(f"Another run holds {state_dir} after {timeout:g} s. Nothing was changed. Run again later.")
        yield
    finally:
        os.close(descriptor)


def try_lock(descriptor: int) -> bool:
    with contextlib.suppress(BlockingIOError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False
