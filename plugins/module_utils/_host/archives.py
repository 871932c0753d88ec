"""The files in a folder, a tar archive or a zip archive. Nothing is unpacked to disk."""

import contextlib
import functools
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from typing import IO, Any, Callable, Iterator, NamedTuple, Optional

from .._core.errors import Failure

ARCHIVE = re.compile(r".*\.(?:tar(?:\.(?:xz|gz|bz2))?|tgz|txz|tbz2?|zip)", re.IGNORECASE | re.DOTALL)
_DAMAGE = (EOFError, tarfile.TarError, lzma.LZMAError, zlib.error, zipfile.BadZipFile)


class File(NamedTuple):
    """In an archive, it can be opened only until the next one is asked for."""

    name: str
    size: int
    open: Callable[[], Any]
    is_packed: bool = True


def _in_folder(folder: str) -> Iterator[File]:
    for parent, _folders, names in os.walk(folder):
        for path in (os.path.join(parent, name) for name in sorted(names)):
            # A report's links may point anywhere on this machine.
            if os.path.isfile(path) and not os.path.islink(path):
                yield File(
                    os.path.relpath(path, folder), os.path.getsize(path), functools.partial(open, path, "rb"), False
                )


def in_tar(content: IO[bytes]) -> Iterator[File]:
    with tarfile.open(fileobj=content, mode="r|*") as archive:
        for member in (member for member in archive if member.isfile()):
            size = member.size + tarfile.BLOCKSIZE
            yield File(os.path.normpath(member.name), size, functools.partial(archive.extractfile, member))


def _in_zip(path: str) -> Iterator[File]:
    with zipfile.ZipFile(path) as archive:
        for member in (member for member in archive.infolist() if not member.is_dir()):
            if member.flag_bits & 1:
                raise Failure(f"{path} is encrypted. Unpack it first.")
            yield File(member.filename.replace("\\", "/"), member.file_size, functools.partial(archive.open, member))


def _format(path: str) -> Optional[str]:
    if path.lower().endswith(".zip") or zipfile.is_zipfile(path):
        return "zip"
    return "tar" if ARCHIVE.fullmatch(path) or (os.path.getsize(path) and tarfile.is_tarfile(path)) else None


def is_archive(path: str) -> bool:
    with damage_named(path):
        return os.path.isfile(path) and _format(path) is not None


def files_in(path: str) -> Iterator[File]:
    """A file that is no archive stands for itself."""
    if os.path.isdir(path):
        yield from _in_folder(path)
    elif not is_archive(path):
        yield File(os.path.basename(path), os.path.getsize(path), functools.partial(open, path, "rb"), False)
    elif _format(path) == "zip":
        yield from _in_zip(path)
    else:
        with open(path, "rb") as content:
            yield from in_tar(content)


@contextlib.contextmanager
def damage_named(path: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, NotImplementedError) as error:  # The last is zipfile's word for an unknown compression.
        kind = "zip" if path.lower().endswith(".zip") else "tar"
        raise Failure(f"{path} is not a whole {kind} archive ({error}). Fetch it again, or unpack it first.") from error
