"""Picks the files that matter out of a sosreport, be it a folder or an archive. Nothing is unpacked to disk."""

import lzma
import os
import re
import tarfile
import zlib
from typing import IO, Dict, Iterator, Optional, Pattern, Tuple

from .._core.errors import Failure

MAX_FILE_BYTES = 256 << 20
_ROOT = re.compile(r"(.*?)(?:^|/)(?:sos_commands|etc|var)/")

Member = Tuple[str, int, Optional[IO[bytes]]]


def _in_folder(folder: str, wanted: Pattern[str]) -> Iterator[Member]:
    for parent, _folders, names in os.walk(folder):
        for path in (os.path.join(parent, name) for name in names):
            # A report's links may point anywhere on this machine.
            if wanted.search(path) and os.path.isfile(path) and not os.path.islink(path):
                with open(path, "rb") as content:
                    yield os.path.relpath(path, folder), os.path.getsize(path), content


def _in_archive(path: str, wanted: Pattern[str]) -> Iterator[Member]:
    try:
        with tarfile.open(path, "r|*") as archive:
            for member in archive:
                is_wanted = member.isfile() and wanted.search("/" + member.name)
                yield member.name, member.size + tarfile.BLOCKSIZE, archive.extractfile(member) if is_wanted else None
    except tarfile.TarError as error:
        raise EOFError(error) from error


def read_files(path: str, wanted: Pattern[str], max_bytes: int) -> Dict[str, str]:
    if not os.path.exists(path):
        raise Failure(f"{path} does not exist. Give a sosreport's folder or its archive.")
    files, total = {}, 0
    try:
        for name, size, content in (_in_folder if os.path.isdir(path) else _in_archive)(path, wanted):
            total += size
            if total > max_bytes:
                raise Failure(f"{path} holds more than max_bytes ({max_bytes}). Raise it, or give only sos_commands.")
            if content and size > MAX_FILE_BYTES:
                raise Failure(f"{name} in {path} is over {MAX_FILE_BYTES >> 20} MiB. Audit the live host instead.")
            if content:
                files[name] = "\n".join(content.read().decode("utf-8-sig", "replace").splitlines()) + "\n"
    except (EOFError, tarfile.TarError, lzma.LZMAError, zlib.error) as error:
        raise Failure(f"{path} is not a whole tar archive ({error}). Fetch it again, or unpack it first.") from error
    commands = [name for name in files if "ovs-ofctl" in name]
    if (
        len(
            {
                root.group(1) if root else os.path.dirname(name)
                for name, root in zip(commands, map(_ROOT.match, commands))
            }
        )
        > 1
    ):
        raise Failure(f"{path} holds several sosreports. Give one, or use the playbook audit_sosreports.")
    return files
