"""Splits text that was copied from a terminal into each command's output, under the name that sos would give it."""

import os
import re
from typing import Dict, Iterator, List, Mapping, Optional, Tuple

from .._core.errors import Failure

CUT = ".tailed"  # sos ends the name of an output so if it kept only a part.
UNNAMED = "unnamed/"  # Starts the name of output that is known only by its content.
ADDED_SUFFIX = re.compile(r"\.(?:txt|log|out)$", re.IGNORECASE)

_DECORATION = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x1b\][^\x07]*\x07|^(?:> ?)+|^```.*", re.MULTILINE)
_TYPOGRAPHY = str.maketrans({"\u00a0": " ", "\u201c": '"', "\u201d": '"'})
_PROMPT = re.compile(r"(?:\([^)]*\) ?)*(?:\[[^]]*\] ?|[\w.-]+(?:@[\w.-]+)?[: ][~/][^$#%]*|[\w@.-]* ?)[$#%](?: |$)")
_TOOL = re.compile(r"(?:^|[ /])(ovs-vsctl|ovs-ofctl|ovsdb-client|virsh|ip) ([^|>;&]*)(.*)")
_BARE_COMMAND = re.compile(r"\s*(?:\+ )?(?:sudo )?(?:(?:docker|podman) exec .*)?(?:ovs-vsctl|ovs-ofctl|virsh) [-a-z]")
_FILTER = re.compile(r"\|\s*(?:sudo )?(?!cat|less|more|tee|sort)\w")
_DUMPED = re.compile(r"dump-flows(?: -O ?\S+| --\S+)* (\S+)(?: -O ?\S+| --\S+)*(.*)")
_SOS_NAME = re.compile(r"ovs-vsctl_|ovs-ofctl_|ovsdb-client_|virsh_|^ip_|\.xml$")
_OF_A_DUMP = re.compile(r"cookie=0|actions=|_FLOW reply|^\W*(?:\.\.\.|\u2026|snip)")
_BEFORE_A_SPACE = re.compile(r"(?:(?:^| )(?:cookie|duration|table|n_\w+|\w+_age|\w+_timeout)=[\w.]+,|reset_counts)$")
_SWITCH_UUID = re.compile(r"^\s*([0-9a-f-]{36})\s*$", re.MULTILINE)
# For output with no command above it.
_SIGNS = {
    "ovs-vsctl_show": re.compile(r"^\s*Bridge \S+\s*$", re.MULTILINE),
    "ovs-vsctl_list_interface": re.compile(r"^\s*ofport +: ", re.MULTILINE),
    "ovs-vsctl_list_Open_vSwitch": re.compile(r"^\s*next_cfg +: ", re.MULTILINE),
    "virsh_list": re.compile(r"^\s*Id +Name +State", re.MULTILINE),
    "virsh_dumpxml": re.compile(r"^<domain\b", re.MULTILINE),
    "ip_address": re.compile(r"^1: lo: <", re.MULTILINE),
}
_OWN_PORT = re.compile(r"LOCAL\((.+)\): addr:")


def _name_of(line: str) -> Optional[str]:
    """For a command line. It is empty for a command of no interest."""
    prompt = _PROMPT.match(line)
    if not prompt and not _BARE_COMMAND.match(line):
        return None
    command = _TOOL.search(line[prompt.end() if prompt else 0 :])
    if not command:
        return ""
    tool, words, rest = command.group(1), " ".join(command.group(2).split()), command.group(3)
    dumped, is_filtered = _DUMPED.search(words), bool(_FILTER.search(rest))
    if dumped:
        return f"{tool}_dump-flows_{dumped.group(1)}" + CUT * (is_filtered or bool(dumped.group(2)))
    return "filtered" if is_filtered or rest.startswith(">") else "_".join([tool, *words.split()]).replace("/", ".")


def _unwrapped(lines: List[str]) -> List[str]:
    """A terminal breaks long lines at its width, and may drop a space there."""
    width = max(map(len, lines), default=0)
    if sum(len(line) == width for line in lines) < 3 or not any("cookie=" in line for line in lines[:3]):
        return lines
    joined: List[str] = []
    for before, line in zip(["", *lines], lines):
        if len(before) >= width - 1 and not line.lstrip().startswith(("cookie=", "OFPST_", "NXST_")):
            start = joined.pop()
            line = f"{start} {line}" if _BEFORE_A_SPACE.search(start) or line.startswith("actions=") else start + line
        joined.append(line)
    return joined


def _flows(lines: List[str]) -> str:
    """Without the words that people write around a dump."""
    first = next((index for index, line in enumerate(lines) if _OF_A_DUMP.search(line)), len(lines))
    kept = [line for line in _unwrapped(lines[first:]) if _OF_A_DUMP.search(line) or "ovs-ofctl:" in line]
    return "".join(line + "\n" for line in kept or lines)


def _by_content(lines: List[str], file_name: str) -> Iterator[Tuple[str, str]]:
    text = "\n".join(line for line in lines if "actions=" not in line) + "\n"
    yield from ((f"{UNNAMED}{file_name}.{name}", text) for name, sign in _SIGNS.items() if sign.search(text))
    yield from ((f"{UNNAMED}ovs-ofctl_show_{bridge}", text) for bridge in _OWN_PORT.findall(text)[:1])
    if any(" actions=" in line or "_FLOW reply" in line for line in lines):
        yield f"{UNNAMED}{file_name}.ovs-ofctl_dump-flows", _flows(lines)


def sections(text: str, file_name: str) -> Dict[str, str]:
    """Of a command that was run twice, the later output counts."""
    file_name = os.path.basename(file_name)
    sos_name = ADDED_SUFFIX.sub("", file_name)
    outputs: List[Tuple[str, List[str]]] = [(sos_name if _SOS_NAME.search(sos_name) else "", [])]
    for line in _DECORATION.sub("", text).translate(_TYPOGRAPHY).splitlines():
        name = None if " actions=" in line else _name_of(line)
        if name is None:
            outputs[-1][1].append(line)
        else:
            outputs.append((name, []))
    found: Dict[str, str] = {}
    for index, (name, lines) in enumerate(outputs):
        if not name:
            found.update(_by_content(lines, file_name))
        elif "dump-flows" in name and index:
            # On a terminal, an empty bridge prints nothing before the next prompt.
            is_empty = index < len(outputs) - 1 and not any(map(str.strip, lines))
            found[name] = "OFPST_FLOW reply:\n" if is_empty else _flows(lines)
        elif lines:
            found[name] = "\n".join(lines) + "\n"
    switches = {
        uuid for name, lines in outputs if name.endswith("show") for uuid in _SWITCH_UUID.findall("\n".join(lines))
    }
    if len(switches) > 1:
        raise Failure(f"{file_name} has the output of {len(switches)} hosts. Save each host's in a file of its own.")
    return found


def is_whole(found: Mapping[str, str]) -> bool:
    """It has flows, and a list of ports to judge them by."""
    has_ports = any(name.endswith("show") or "ovsdb-client" in name for name in found if "ovs" in name)
    return has_ports and any("dump-flows" in name for name in found)
