"""Picks the output that matters out of a sosreport or out of pasted text, under the names that sos gives it."""

import contextlib
import json
import os
import re
from typing import Dict, Iterable, Iterator, List, NamedTuple, Pattern, Tuple

from .._core.errors import Failure
from .._core.finding import listed
from . import archives, pasted
from .archives import File

MAX_FILE_BYTES = 256 << 20
LOOSE_FILES = "."  # As a member: a folder's own files, without its subfolders and archives.

_ROOT = re.compile(r"(.*?)(?:^|/)(?:sos_commands|sos_strings|etc|var)/")
_OF_A_SYSTEM = re.compile(r"(?:^|/)(?:sos_commands|sos_strings|boot|dev|etc|lib|proc|run|sys|usr|var)/")
_SIDE_FILE = re.compile(r"(?:^|/)(?:\.[^/]*|__MACOSX/.*)$|\.(?:md5|sha[0-9]*(?:sum)?|asc|sig)$|private_map")
_DEEPEST_LOOSE_FILE = 2


class Report(NamedTuple):
    path: str
    member: str
    name: str


def _text(file: File, path: str) -> str:
    if file.size > MAX_FILE_BYTES:
        raise Failure(f"{file.name} in {path} is over {MAX_FILE_BYTES >> 20} MiB. Audit the live host instead.")
    with file.open() as content:
        data = content.read()
    return "\n".join(data.decode(json.detect_encoding(data), "replace").splitlines()) + "\n"


def _is_loose(name: str) -> bool:
    return name.count("/") <= _DEEPEST_LOOSE_FILE and not _OF_A_SYSTEM.search(name) and not _SIDE_FILE.search(name)


def _within(path: str, member: str) -> Iterator[File]:
    for file in archives.files_in(path):
        if not member or (member == LOOSE_FILES and "/" not in file.name):
            yield file
        elif file.name == member:
            with file.open() as content:
                yield from archives.in_tar(content)
            return


def _of_one_host(path: str, texts: Dict[str, str], notes: List[str]) -> Dict[str, str]:
    """Of loose files, some may be parts of one host's output, and some may each have a whole host's."""
    split = {name: pasted.sections(text, name) for name, text in texts.items()}
    whole = [name for name, sections in split.items() if pasted.is_whole(sections)]
    parts = {key: text for name in split if name not in whole for key, text in split[name].items()}
    if whole and pasted.is_whole(parts):
        notes.append(f"{listed(whole)} has a whole host's output too, and was passed over. Give it by itself.")
        return parts
    if whole[1:]:
        raise Failure(f"{path} holds several hosts' output ({listed(whole)}). Give one, or use audit_sosreports.")
    return {**parts, **(split[whole[0]] if whole else {})}


def _sorted_out(files: Iterable[File], path: str, wanted: Pattern[str], most: int) -> Tuple[Dict[str, str], ...]:
    """The texts of the files that sos named and of loose ones, and the names of archives."""
    named, loose, packed, total = {}, {}, {}, 0
    for file in files:
        name = pasted.ADDED_SUFFIX.sub("", file.name)
        is_named = bool(wanted.search(name.replace(pasted.CUT, ""))) and not _SIDE_FILE.search(name)
        total += file.size if file.is_packed or is_named or _is_loose(name) else 0
        if total > most:
            raise Failure(f"{path} holds more than max_bytes ({most}). Raise it, or give only sos_commands.")
        if _is_loose(name) and archives.ARCHIVE.fullmatch(name):
            packed[file.name] = ""
        elif is_named and not _is_loose(name):
            named[name] = _text(file, path)
        elif is_named or (_is_loose(name) and (file.size <= MAX_FILE_BYTES or not os.path.isdir(path))):
            loose[file.name] = _text(file, path)
    return named, loose, packed


def read_files(path: str, member: str, wanted: Pattern[str], max_bytes: int, notes: List[str]) -> Dict[str, str]:
    if not os.path.exists(path):
        raise Failure(f"{path} does not exist. Give a sosreport's folder or its archive, or pasted text.")
    with archives.damage_named(member if member.strip(LOOSE_FILES) else path):
        files, loose, packed = _sorted_out(_within(path, member), path, wanted, max_bytes)
    dumps = [name for name in [*files, *loose] if "ovs-ofctl" in name]
    if len({root.group(1) if root else os.path.dirname(n) for n, root in zip(dumps, map(_ROOT.match, dumps))}) > 1:
        raise Failure(f"{path} holds several sosreports. Give one, or use the playbook audit_sosreports.")
    if not any("ovs-ofctl" in name for name in files):
        files.update(_of_one_host(path, loose, notes))
    if packed and not member and not any("ovs-ofctl" in name for name in files):
        if len(packed) > 1:
            raise Failure(
                f"{path} is a bundle of several sosreports ({listed(packed)}). "
                "Give one of them as member, or use the playbook audit_sosreports."
            )
        return read_files(path, next(iter(packed)), wanted, max_bytes, notes)
    return files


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


def _is_packed(path: str) -> bool:
    try:
        return archives.is_archive(path) or path.endswith((".gpg", ".7z", ".rar", ".zst", ".xz", ".gz"))
    except (Failure, OSError):
        return True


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
        elif _is_packed(entry):
            reports += _in_bundle(entry)
        else:
            try:
                sections = pasted.sections(_text(next(archives.files_in(entry)), path), name)
            except (Failure, OSError):
                reports.append(Report(entry, "", name))
                continue
            reports += [Report(entry, "", name)] if pasted.is_whole(sections) else []
            has_parts = has_parts or (not pasted.is_whole(sections) and any("ovs" in key for key in sections))
    return reports + [Report(path, LOOSE_FILES, os.path.basename(path))] * has_parts
