"""Picks the output that matters out of a sosreport or out of pasted text. Other files are passed over unread."""

import contextlib
import json
import os
import re
from typing import Dict, Iterator, List, NamedTuple, Optional

from .._base.errors import Failure
from .._base.text import listed
from . import archives, outputs, pasted
from .archives import File
from .outputs import Output

MAX_FILE_BYTES = 256 << 20
MAX_READ_BYTES = 1 << 30  # Of all the files that are needed from one report.
SAMPLE_BYTES = 1 << 20  # A file of any name is needed if output starts within this much of it.
LOOSE_FILES = "."  # As a member: a folder's own files, without its subfolders and archives.

_ROOT = re.compile(r"(.*?)(?:^|/)(?:sos_commands|sos_strings|etc|var)/")
_OF_A_SYSTEM = re.compile(r"(?:^|/)(?:sos_commands|sos_strings|boot|dev|etc|lib|proc|run|sys|usr|var)/")
_SIDE_FILE = re.compile(r"(?:^|/)(?:\.[^/]*|__MACOSX/.*)$|\.(?:md5|sha[0-9]*(?:sum)?|asc|sig)$|private_map")
_DEEPEST_LOOSE_FILE = 2
_CAN_BE_DONE_WITHOUT = (outputs.CONF_DB, outputs.CONNECTIONS)
_OF_THE_SWITCH = (outputs.FLOWS, outputs.PORTS, outputs.SHOW, outputs.RECORDS)


class Report(NamedTuple):
    path: str
    member: str
    name: str


def _is_loose(name: str) -> bool:
    return name.count("/") <= _DEEPEST_LOOSE_FILE and not _OF_A_SYSTEM.search(name) and not _SIDE_FILE.search(name)


def _text(data: bytearray) -> str:
    return re.sub("\r+\n?", "\n", data.decode(json.detect_encoding(data), "replace"))


def _within(path: str, member: str) -> Iterator[File]:
    for file in archives.files_in(path):
        if not member or (member == LOOSE_FILES and "/" not in file.name):
            yield file
        elif file.name == member:
            with file.open() as content:
                yield from archives.in_stream(content, member, file.size)
            return


class _Reader:
    """Goes through one folder or archive."""

    def __init__(self, path: str, max_bytes: int, notes: List[str]) -> None:
        self.named: List[Output] = []  # Of the files that are where sos puts them.
        self.loose: Dict[str, List[Output]] = {}  # By file.
        self.archives: List[str] = []
        self._path, self._max_bytes, self._notes = path, max_bytes, notes
        self._passed, self._read = 0, 0

    def take(self, file: File) -> None:
        by_name = None if _SIDE_FILE.search(file.name) else outputs.named(file.name)
        is_loose = file.is_alone or _is_loose(file.name)
        self._passed += file.size if file.is_packed or by_name else 0
        if self._passed > self._max_bytes:
            raise Failure(
                f"{self._path} holds more than max_bytes ({self._max_bytes}). Raise it, or give only sos_commands."
            )
        if is_loose and archives.ARCHIVE.fullmatch(file.name):
            self.archives.append(file.name)
        elif by_name and (not is_loose or by_name.kind in _CAN_BE_DONE_WITHOUT):
            text = self._content(file, is_needed=by_name.kind not in _CAN_BE_DONE_WITHOUT, is_known=True)
            self.named += [by_name._replace(text=text)] if text else []
        elif is_loose:
            text = self._content(file, is_needed=bool(by_name) or file.is_alone, is_known=bool(by_name))
            has_output = by_name or pasted.has_output(text)
            self.loose[file.name] = pasted.split(text, file.name) if has_output else []

    def _content(self, file: File, is_needed: bool, is_known: bool) -> str:
        """Empty if it is passed over. A file that is too large or damaged fails the audit only if it is needed."""
        try:
            with archives.damage_named(self._path if file.is_packed else file.name), file.open() as stored:
                content = archives.decompressed(stored)
                data = bytearray(content.read(SAMPLE_BYTES))
                if not (is_needed or is_known or pasted.has_output(_text(data))):
                    return ""
                while max(len(data), file.size) <= MAX_FILE_BYTES and content.peek(1):
                    data += content.read(SAMPLE_BYTES)
            if max(len(data), file.size) > MAX_FILE_BYTES:
                raise Failure(
                    f"{file.name} is over {MAX_FILE_BYTES >> 20} MiB. Give only the output of Open vSwitch's "
                    "commands, or audit the live host."
                )
        except Failure as error:
            if is_needed:
                raise
            self._notes.append(f"A file was passed over: {error}")
            return ""
        self._passed, self._read = self._passed + max(0, len(data) - file.size), self._read + len(data)
        if self._read > MAX_READ_BYTES:
            raise Failure(
                f"{self._path} has over {MAX_READ_BYTES >> 20} MiB of output. Keep one dump of each bridge, or audit "
                "the live host."
            )
        return _text(data)


def _has_flows(found: List[Output]) -> bool:
    return any(each.kind == outputs.FLOWS for each in found)


def _of_one_host(path: str, by_file: Dict[str, List[Output]], notes: List[str]) -> List[Output]:
    """Of loose files, some may be parts of one host's output, and some may each have a whole host's."""
    whole = [name for name, found in by_file.items() if pasted.is_whole(found)]
    parts = [each for name, found in by_file.items() if name not in whole for each in found]
    if whole and pasted.is_whole(parts):
        notes.append(f"{listed(whole)} has a whole host's output too, and was passed over. Give it by itself.")
        return parts
    if whole[1:]:
        raise Failure(f"{path} holds several hosts' output ({listed(whole)}). Give one, or use audit_sosreports.")
    return parts + (by_file[whole[0]] if whole else [])


def read_outputs(path: str, member: str, max_bytes: int, notes: List[str]) -> List[Output]:
    if not os.path.exists(path):
        raise Failure(f"{path} does not exist. Give a sosreport's folder or its archive, or pasted text.")
    reader = _Reader(path, max_bytes, notes)
    with archives.damage_named(member if member.strip(LOOSE_FILES) else path):
        for file in _within(path, member):
            reader.take(file)
    dumps = [name for name in [*(each.file_name for each in reader.named), *reader.loose] if "ovs-ofctl" in name]
    if len({root.group(1) if root else os.path.dirname(n) for n, root in zip(dumps, map(_ROOT.match, dumps))}) > 1:
        raise Failure(f"{path} holds several sosreports. Give one, or use the playbook audit_sosreports.")
    found = reader.named if _has_flows(reader.named) else reader.named + _of_one_host(path, reader.loose, notes)
    if reader.archives and not member and not _has_flows(found):
        if len(reader.archives) > 1:
            raise Failure(
                f"{path} is a bundle of several sosreports ({listed(reader.archives)}). "
                "Give one of them as member, or use the playbook audit_sosreports."
            )
        return read_outputs(path, reader.archives[0], max_bytes, notes)
    return found


def _in_bundle(path: str) -> List[Report]:
    """`sos collect` packs each host's archive into one more. Whoever reads a damaged one will say what is wrong."""
    members = []
    with contextlib.suppress(Failure, OSError), archives.damage_named(path):
        for file in archives.files_in(path):
            if _OF_A_SYSTEM.search(file.name):
                break
            members += [file.name] if _is_loose(file.name) and archives.ARCHIVE.fullmatch(file.name) else []
    names = [Report(path, member, os.path.basename(member)) for member in sorted(members)]
    return names or [Report(path, "", os.path.basename(path))]


def _loose_outputs(path: str) -> Optional[List[Output]]:
    """None if it is an archive, or if whoever audits it should say what is wrong with it."""
    notes: List[str] = []
    reader = _Reader(path, MAX_READ_BYTES, notes)
    with contextlib.suppress(Failure), archives.damage_named(path):
        for file in () if path.endswith((".gpg", ".7z", ".rar", ".zst")) else archives.files_in(path):
            if not file.is_alone:
                break
            reader.take(file._replace(is_alone=False))
            return None if notes else reader.loose.get(file.name, [])
    return None


def reports_in(path: str) -> List[Report]:
    """Each host's report. Files that have no output of Open vSwitch, such as checksums, are passed over."""
    if not os.path.isdir(path) or os.path.isdir(os.path.join(path, "sos_commands")):
        return _in_bundle(path) if os.path.isfile(path) else [Report(path, "", os.path.basename(path))]
    reports, has_parts = [], False
    for name in sorted(name for name in os.listdir(path) if not _SIDE_FILE.search(name) and name != "__MACOSX"):
        entry = os.path.join(path, name)
        if os.path.isdir(entry):
            inside = [each for each in os.listdir(entry) if archives.ARCHIVE.fullmatch(each)]
            is_bundle = inside and not os.path.isdir(os.path.join(entry, "sos_commands"))
            packed = [report for each in sorted(inside) for report in _in_bundle(os.path.join(entry, each))]
            reports += packed if is_bundle else [Report(entry, "", name)]
        elif os.path.isfile(entry):
            found = _loose_outputs(entry)
            if found is None:
                reports += _in_bundle(entry)
            elif pasted.is_whole(found):
                reports.append(Report(entry, "", name))
            else:
                has_parts = has_parts or any(each.kind in _OF_THE_SWITCH for each in found)
    return [*reports, Report(path, LOOSE_FILES, os.path.basename(path))] if has_parts else reports
