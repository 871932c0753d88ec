"""The files in a folder, a tar archive or a zip archive. None is unpacked to disk, or read before it is opened."""

import bz2
import contextlib
import functools
import gzip
import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from typing import Any, Callable, Dict, Iterator, NamedTuple

from .._base.errors import Failure

ARCHIVE = re.compile(r".*\.(?:tar(?:\.(?:xz|gz|bz2))?|tgz|txz|tbz2?|zip)", re.IGNORECASE | re.DOTALL)

_COMPRESSIONS: Dict[bytes, Callable[[Any], Any]] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open, b"BZh": bz2.open}
_TAR_MARK = slice(257, 262)
# NotImplementedError is zipfile's word for an unknown compression.
_DAMAGE = (EOFError, ValueError, NotImplementedError, tarfile.TarError, lzma.LZMAError, zlib.error, zipfile.BadZipFile)


class File(NamedTuple):
    """In an archive, it can be opened only until the next one is asked for."""

    name: str
    size: int  # As it is stored. It may be compressed by itself.
    open: Callable[[], Any]
    is_packed: bool = True
    is_alone: bool = False  # It is no archive's and no folder's, but was given by itself.


def decompressed(content: Any) -> Any:
    """tarfile can do this too, but holds in memory all that one block expands to."""
    start = content.peek(8)
    opener = next((opener for mark, opener in _COMPRESSIONS.items() if start.startswith(mark)), None)
    return io.BufferedReader(opener(content)) if opener else content


def _in_folder(folder: str) -> Iterator[File]:
    for parent, folders, names in os.walk(folder):
        folders.sort()
        for path in (os.path.join(parent, name) for name in sorted(names)):
            # A report's links may point anywhere on this machine.
            if os.path.isfile(path) and not os.path.islink(path):
                opener = functools.partial(open, path, "rb")
                yield File(os.path.relpath(path, folder), os.path.getsize(path), opener, is_packed=False)


def _in_zip(path: str) -> Iterator[File]:
    with zipfile.ZipFile(path) as archive:
        for member in (member for member in archive.infolist() if not member.filename.endswith("/")):
            if member.flag_bits & 1:
                raise Failure(f"{path} is encrypted. Unpack it first.")
            yield File(member.filename.replace("\\", "/"), member.file_size, functools.partial(archive.open, member))


def in_stream(stream: Any, name: str, size: int) -> Iterator[File]:
    """A file that is no tar archive stands for itself."""
    content = decompressed(stream)
    if not ARCHIVE.fullmatch(name) and content.peek(tarfile.BLOCKSIZE)[_TAR_MARK] != b"ustar":
        yield File(name, size, lambda: content, is_packed=False, is_alone=True)
        return
    with tarfile.open(fileobj=content, mode="r|", bufsize=1 << 16) as archive:
        for member in (member for member in archive if member.isfile()):
            size = member.size + tarfile.BLOCKSIZE
            yield File(os.path.normpath(member.name), size, functools.partial(archive.extractfile, member))


def files_in(path: str) -> Iterator[File]:
    if os.path.isdir(path):
        yield from _in_folder(path)
    elif path.lower().endswith(".zip") or (os.path.isfile(path) and zipfile.is_zipfile(path)):
        yield from _in_zip(path)
    else:
        with open(path, "rb") as stream:
            yield from in_stream(stream, os.path.basename(path), os.path.getsize(path))


@contextlib.contextmanager
def damage_named(path: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, OSError) as error:  # gzip and bz2 raise an OSError that has no number.
        if isinstance(error, OSError) and error.filename:
            raise Failure(f"{error.filename} cannot be read: {error.strerror}.") from error
        kind = "zip archive" if path.lower().endswith(".zip") else "tar archive" if ARCHIVE.fullmatch(path) else "file"
        raise Failure(f"{path} is not a whole {kind} ({error}). Fetch it again, or unpack it first.") from error
