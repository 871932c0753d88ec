"""A flow dump that was saved as text: its ports may be named, and it may be cut."""

import itertools
import re
from typing import Dict, List, Mapping, Match, Sequence, Set

from .._core.flow import MARKER_TABLE, Flow, jumps, parse_flow, parse_flows
from .vsctl_text import string

_NAME = r'"(?:[^"\\]|\\.)*"|[A-Za-z][\w.-]*(?![\w.\[-])'
_PORT_NAME = re.compile(f"(in_port=|output:)({_NAME})")
_REG5 = re.compile(r"(?<![a-z])reg5=0x([0-9a-f]+)\b(?!/)|:0x([0-9a-f]+)->(?:reg5\b|NXM_NX_REG5)")
_BARE_NUMBER = re.compile(r"(?:in_port=|output:)([0-9]+)\b")
_HEADER = re.compile(r"\s*(?:OFPST|NXST)_FLOW reply")
_ELISION = re.compile(r"\W*(?:\.\.\.|\u2026|snip)")
_FIRST_MADE_UP_NUMBER = 0xC000  # Open vSwitch itself stays under 0x8000.


def is_dump(text: str) -> bool:
    lines = text.splitlines()
    return any(" actions=" in line or _HEADER.match(line) for line in lines)


def with_numbers(text: str, numbers: Mapping[str, int]) -> List[str]:
    def numbered(found: Match[str]) -> str:
        return found.group(1) + str(numbers.get(string(found.group(2)), found.group(2)))

    return [line for line in _PORT_NAME.sub(numbered, text).splitlines() if line.strip()]


def names_in(text: str) -> Set[str]:
    return {string(name) for _field, name in _PORT_NAME.findall(text)}


def _reg5_values(text: str) -> Set[int]:
    return {int(matched or written, 16) for matched, written in _REG5.findall(text)}


def numbers_from_flows(text: str, ports: Sequence[str]) -> Dict[str, int]:
    """Where no list has the numbers. A firewall flow ties a port's name to reg5; for other ports any number will do."""
    numbers: Dict[str, int] = {}
    for line in (line for line in text.splitlines() if "reg5" in line.lower()):
        named, values = names_in(line), _reg5_values(line)
        if len(named) == len(values) == 1:
            numbers.setdefault(named.pop(), values.pop())
    made_up = itertools.count(_FIRST_MADE_UP_NUMBER)
    return {name: numbers.get(name) or next(made_up) for name in ports}


def could_be_live(text: str, numbers: Mapping[str, int], tagged: Sequence[str]) -> bool:
    """Whether a value of reg5 that is tied to no name could be that of a port whose number is made up."""
    untied = _reg5_values(text) - set(numbers.values()) - set(map(int, _BARE_NUMBER.findall(text)))
    return bool(untied) and any(numbers[name] >= _FIRST_MADE_UP_NUMBER for name in tagged)


def _lacks_its_start(flows: Sequence[Flow]) -> bool:
    first = [flow for flow in flows if flow.table == 0]
    has_marker = any(flow.table == MARKER_TABLE for flow in flows)
    # Before its first port, the agent writes a default and the drop of VLAN 4095.
    return not first or (has_marker and not any(flow.priority == 65535 and "drop" in flow.actions for flow in first))


def how_it_is_cut(lines: Sequence[str]) -> str:
    """Empty if it looks whole."""
    headers = [line for line in lines if _HEADER.match(line)]
    body = [line for line in lines if not _HEADER.match(line)]
    if not body:
        return ""
    # Nearly all of a large dump matches reg5, and those flows show nothing that the others do not.
    flows = parse_flows([body[0], *(line for line in body[1:-1] if "reg5=" not in line), body[-1]])
    if any(map(_ELISION.match, body)):
        return "lines were left out"
    if not parse_flow(body[0]) or (not _HEADER.match(lines[0]) and _lacks_its_start(flows)):
        return "its start is missing"
    if not parse_flow(body[-1]) or body[-1].count("(") != body[-1].count(")"):
        return "it ends in the middle of a line"
    last = max(flow.table for flow in flows)
    if max(jumps(flows), default=0) > last or (headers and "[more]" in headers[-1]):
        return f"it ends in table {last}"
    if not any(flow.table == last and not flow.match for flow in flows) and any(
        f.cookie for f in flows if f.table == last
    ):
        return f"it ends in table {last}, without that table's default flow"
    return ""
