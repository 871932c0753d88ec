"""Splits text that was copied from a terminal into each command's output."""

import os
import re
from collections import deque
from typing import Iterator, List, NamedTuple, Optional, Sequence

from .._base.errors import Failure
from . import flow_lines, outputs, show_text
from .command_lines import LONGEST_COMMAND, Command, Shell, has_prompt
from .outputs import Output

_DECORATION = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x1b\][^\x07\x1b]*\x07|^[ \t>]*```.*|[\u200b\ufeff]", re.MULTILINE)
_TYPOGRAPHY = str.maketrans({"\u00a0": " ", "\t": " ", "\u201c": '"', "\u201d": '"'})
_MARGIN = " >"  # Indentation, and a mail's quote marks.
_NARROWEST = 50  # No terminal or mail wraps a shorter line.
_SIGNS = {
    outputs.SHOW: r"(?:Bridge|Interface) \S+ *$",
    outputs.RECORDS: r"_uuid +: ",
    outputs.DOMAIN_LIST: r"Id +Name +State",
    outputs.DOMAINS: r"<domain(?: type=|>)",
    outputs.DEVICES: r"1: lo: <",
    outputs.PORTS: r"(?:[0-9]+|LOCAL)\(\S+\): addr:",
    outputs.FLOWS: r"(?:OFPST|NXST)_FLOW reply|(?:cookie|table)=\w+, |priority=\S+ actions=",
}
_STARTS = {kind: re.compile(f"^[{_MARGIN}]*(?:{sign})", re.MULTILINE) for kind, sign in _SIGNS.items()}
_OTHER_START = re.compile(r"OFP|ovs-\w+: |[0-9a-f-]{36}$|\w+ table$")
_WORDS = re.compile(
    r"ovs-\w+ctl|dump-(?:flows|ports-desc)|show|br-(?:int|tun|ex)|--no-stats|2>&1|2>/dev/null|less|tee|cat|&&"
)
_OWN_PORT = re.compile(r"^LOCAL\((\S+)\): addr:.*", re.MULTILINE)


class _Section(NamedTuple):
    """A command line, and what stands under it."""

    line: str
    commands: Sequence[Command]
    lines: List[str]


def _plain(text: str) -> str:
    return outputs.unescaped(_DECORATION.sub("", text)).translate(_TYPOGRAPHY)


def has_output(text: str) -> bool:
    text = _plain(text)
    return any(start.search(text) for start in _STARTS.values())


def _goes_on(command: str, line: str, following: str) -> bool:
    """Whether a command that has come as far as this line was wrapped onto the following one."""
    if not following or (len(line) < _NARROWEST and not line.endswith(("\\", "|"))):
        return False
    is_output = has_output(following) or _OTHER_START.match(following) or outputs.ELISION.match(following)
    is_command = has_prompt(following) if has_prompt(command) else Shell().commands(following) is not None
    return not (is_output or is_command or "actions=" in following)


def _joined(command: str, line: str) -> str:
    """The break took a space, unless it fell within a word that matters."""
    is_in_a_word = any(word.start() < len(command) < word.end() for word in _WORDS.finditer(command + line))
    return command + line if is_in_a_word else f"{command} {line}"


def _sections(lines: List[str], first: Sequence[Command]) -> List[_Section]:
    sections, shell = [_Section("", first, [])], Shell()
    waiting = deque(lines)
    while waiting:
        line = command = waiting.popleft()
        if line.startswith("cookie=") or Shell().commands(line) is None:
            sections[-1].lines.append(line)
            continue
        while waiting and len(command) < LONGEST_COMMAND and _goes_on(command, line, waiting[0]):
            line = waiting.popleft()
            command = _joined(command.rstrip("\\"), line)
        sections.append(_Section(command, shell.commands(command) or [], []))
    return sections


def _dumps(section: _Section, dumped: List[str], file_name: str) -> Iterator[Output]:
    asked = [command for command in section.commands if command.kind == outputs.FLOWS]
    lines = [flow_lines.without_remark(line) for line in dumped]
    is_sorted = any(command.is_sorted for command in section.commands)
    dumps = [lines] if is_sorted and lines else flow_lines.dumps(lines, len(asked))
    # With lines left out, nothing shows where one of several dumps ends.
    is_paired = len(asked) == len(dumps) and not (asked[1:] and any(map(outputs.ELISION.match, lines)))
    for index, dump in enumerate(dumps):
        own = [asked[index]] if is_paired else section.commands
        bridge = own[0].bridge if is_paired else ""
        is_partial = any(command.is_stretch or command.is_filtered for command in own)
        yield Output(outputs.FLOWS, "\n".join(dump), file_name, bridge, is_partial)


def _without_flows(section: _Section, following: Optional[_Section], file_name: str) -> Iterator[Output]:
    """On a terminal, an empty bridge prints nothing before the next prompt. Anything else is an error's text."""
    command, text = section.commands[0], "\n".join(section.lines).strip()
    is_shown = not (command.is_piped or command.is_filtered) and has_prompt(section.line)
    if not text and is_shown and following and has_prompt(following.line):
        text = "OFPST_FLOW reply:"
    yield Output(outputs.FLOWS, text, file_name, command.bridge)


def _port_lists(section: _Section, text: str, file_name: str) -> Iterator[Output]:
    asked = [command for command in section.commands if command.kind == outputs.PORTS]
    is_partial = any(each.is_stretch or each.is_filtered for each in asked or section.commands)
    start, own_ports = 0, list(_OWN_PORT.finditer(text))
    if len(asked) == 1 and not own_ports:
        yield Output(outputs.PORTS, text, file_name, asked[0].bridge, is_partial)
    for own in own_ports:  # A bridge's own port is listed last.
        end = own.end() if own_ports[1:] or asked[1:] else len(text)
        yield Output(outputs.PORTS, text[start:end], file_name, own.group(1), is_partial)
        start = end


def _other_outputs(section: _Section, text: str, is_last: bool, file_name: str) -> Iterator[Output]:
    commands = [command for command in section.commands if not command.kind]
    for kind in (kind for kind, start in _STARTS.items() if kind != outputs.FLOWS and start.search(text)):
        if kind == outputs.PORTS:
            yield from _port_lists(section, text, file_name)
        elif not any(command.is_filtered for command in commands):
            # A list of devices has no last line of its own, so only the next prompt shows that it is over.
            is_open = kind == outputs.DEVICES and is_last and bool(section.line)
            yield Output(kind, text, file_name, "", is_open or any(command.is_stretch for command in commands))


def split(text: str, file_name: str) -> List[Output]:
    """In the order of the text. Output is known by its content, and its command adds the bridge and any filter."""
    by_name = outputs.named(file_name)
    first = [Command(by_name.kind, by_name.bridge, by_name.is_partial)] if by_name else []
    first = [each if each.kind in (outputs.FLOWS, outputs.PORTS) else each._replace(kind="") for each in first]
    sections = _sections([line.lstrip(_MARGIN).rstrip() for line in _plain(text).splitlines()], first)
    found: List[Output] = []
    for section, following in zip(sections, [*sections[1:], None]):
        dumped, others = flow_lines.sorted_out(section.lines)
        found += _dumps(section, dumped, file_name)
        if not dumped and [command.kind for command in section.commands] == [outputs.FLOWS]:
            found += _without_flows(section, following, file_name)
        found += _other_outputs(section, "".join(line + "\n" for line in others), following is None, file_name)
    switches = {uuid for each in found if each.kind == outputs.SHOW for uuid in show_text.switches(each.text)}
    if len(switches) > 1:
        name = os.path.basename(file_name)
        raise Failure(f"{name} has the output of {len(switches)} hosts. Save each host's in a file of its own.")
    return found


def is_whole(found: Sequence[Output]) -> bool:
    """It has flows, and a list of ports to judge them by."""
    kinds = {each.kind for each in found}
    return outputs.FLOWS in kinds and not kinds.isdisjoint((outputs.SHOW, outputs.PORTS, outputs.RECORDS))
