"""A flow dump that was saved as text: its ports may be named, and it may be cut."""

import itertools
import re
from typing import AbstractSet, Dict, List, Mapping, Match, NamedTuple, Sequence, Set, Tuple

from .._model import tables
from .._model.flow import Flow, jumps, parse_flow, parse_flows
from .flow_lines import HEADER, is_broken, is_finished
from .outputs import ELISION
from .vsctl_text import string

FIRST_MADE_UP_NUMBER = 0xC000  # Open vSwitch itself stays under 0x8000.

_NAME = r'"(?:[^"\\\n]|\\.)*"|[A-Za-z][\w.-]*(?![\w.\[-])'
_PORT_NAME = re.compile(f"(in_port=|output:)({_NAME})")
_RESERVED_PORTS = {"LOCAL", "CONTROLLER", "ANY", "NONE", "NORMAL", "FLOOD", "ALL", "IN_PORT", "TABLE"}
_REG5 = re.compile(r"(?<![a-z])reg5=0x([0-9a-f]+)\b(?!/)|:0x([0-9a-f]+)->(?:reg5\b|NXM_NX_REG5)")
_BARE_NUMBER = re.compile(r"(?:in_port=|output:)([0-9]+)\b")
_QUOTED = re.compile(r'"[^"]*"')
_NEVER_PRINTED = re.compile(r"[^ -~]|(?:in_port=|output:|priority=|table=)[0-9]{11}|(?<![0-9a-f])[0-9a-f]{300}")
# The tables in which the agent writes a default flow.
_INTEGRATION_TABLES = {
    tables.LOCAL_SWITCHING, tables.DVR_TO_SRC_MAC, tables.DVR_TO_SRC_MAC_PHYSICAL, tables.CANARY, tables.ARP_SPOOF,
    tables.LOCAL_EGRESS, tables.LOCAL_IP, tables.PACKET_RATE_LIMIT, tables.BANDWIDTH_RATE_LIMIT,
    tables.TRANSIENT, tables.LOCAL_MAC_DIRECT, tables.TRANSIENT_EGRESS,
    *tables.OF_FIREWALL, tables.ACCEPTED_EGRESS_TRAFFIC_NORMAL,
}  # fmt: skip
_OTHER_TABLES = {*tables.OF_TUNNEL_BRIDGE, *tables.OF_PROVIDER_BRIDGE}
# By release and firewall, the integration bridge has no later one.
_FINAL_TABLES = {tables.TRANSIENT, tables.TRANSIENT_EGRESS, tables.ACCEPTED_EGRESS_TRAFFIC_NORMAL}


class Dump(NamedTuple):
    lines: List[str]  # The flows that can be believed.
    has_names: bool  # On a terminal, ovs-ofctl names the ports that exist, so a bare number is a dead one.
    cut: str = ""  # How it shows.
    open_end: str = ""  # Why its last table may be cut, though all others are whole.

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


def is_dump(text: str) -> bool:
    return any(" actions=" in line or HEADER.match(line) or line.startswith("cookie=") for line in text.splitlines())


def with_numbers(dump: Dump, numbers: Mapping[str, int]) -> List[str]:
    def numbered(found: Match[str]) -> str:
        return found.group(1) + str(numbers.get(string(found.group(2)), found.group(2)))

    return _PORT_NAME.sub(numbered, dump.text).splitlines()


def names_in(text: str) -> Set[str]:
    return {string(name) for _field, name in set(_PORT_NAME.findall(text))} - _RESERVED_PORTS


def reg5_values(text: str) -> Set[int]:
    return {int(matched or written, 16) for matched, written in set(_REG5.findall(text))}


def bare_numbers(text: str) -> Set[int]:
    return set(map(int, _BARE_NUMBER.findall(text)))


def numbers_from_flows(dump: Dump, ports: AbstractSet[str]) -> Dict[str, int]:
    """Where no list has the numbers. A firewall flow ties a port's name to reg5; for other ports any number will do."""
    numbers: Dict[str, int] = {}
    for line in (line for line in dump.lines if "reg5" in line.lower()) if ports else ():
        named, values = names_in(line), reg5_values(line)
        if len(named) == len(values) == 1:
            numbers.setdefault(named.pop(), values.pop())
    made_up = itertools.count(FIRST_MADE_UP_NUMBER)
    return {name: numbers.get(name) or next(made_up) for name in sorted(ports)}


def _without_names(line: str) -> str:
    return _QUOTED.sub("1", line) if '"' in line else line


def _is_damaged(line: str, may_be_cut: bool, has_ages: bool) -> bool:
    bare = _without_names(line)
    flow = None if _NEVER_PRINTED.search(bare) else parse_flow(bare)
    if flow is None or is_broken(flow.actions) or (has_ages and not line.startswith("cookie=")):
        return True
    return may_be_cut and bool(flow.cookie) and not is_finished(flow.actions)


def _damaged(lines: Sequence[str]) -> List[str]:
    """A pager cuts the longest lines, and the end of a paste cuts the last one. Either may leave a valid flow."""
    width, has_ages = max(map(len, lines)), lines[-1].startswith("cookie=") and "duration=" in lines[-1]
    return [line for line in lines if _is_damaged(line, len(line) >= width - 1 or line is lines[-1], has_ages)]


def _lacks_its_start(flows: Sequence[Flow]) -> bool:
    first = [flow for flow in flows if flow.table == tables.LOCAL_SWITCHING]
    has_marker = any(flow.table == tables.CANARY for flow in flows)
    # Before its first port, the agent writes a default and the drop of VLAN 4095.
    return not first or (has_marker and not any(flow.priority == 65535 and "drop" in flow.actions for flow in first))


def _ending(flows: Sequence[Flow], is_integration: bool) -> Tuple[str, str]:
    """How it is cut, and why it may be. Only the agent's tables tell: anybody may write others, in any way."""
    known = _INTEGRATION_TABLES if is_integration else _OTHER_TABLES
    last = max(flow.table for flow in flows)
    entered = jumps(flow for flow in flows if flow.table in known) & known
    if max(entered, default=0) > last:
        return f"it ends in table {last}", ""
    if not is_integration and last not in {tables.LOCAL_SWITCHING, *entered}:
        return "", ""  # The agent gives a default only to a table that packets are sent to.
    in_last = [flow for flow in flows if flow.table == last]
    if last not in known or not all(flow.match for flow in in_last) or not any(flow.cookie for flow in in_last):
        return "", ""
    sign = f"it ends in table {last}, without that table's default flow"
    return ("", sign) if last in _FINAL_TABLES else (sign, "")


def read(text: str, is_partial: bool, is_integration: bool) -> Dump:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    headers = [line for line in lines if HEADER.match(line)]
    body = [line for line in lines if not HEADER.match(line) and not ELISION.match(line)]
    damaged = _damaged(body) if body else []
    # A line that is as long as one which was cut off may have been cut too.
    lengths = {len(line) + near for line in damaged for near in range(-2, 3)}
    dump = Dump([line for line in body if len(line) not in lengths], bool(names_in(text)))
    if is_partial:
        return dump._replace(cut="only a part of it was kept")
    if len(headers) + len(body) < len(lines):
        return dump._replace(cut="lines were left out")
    if damaged:
        count = "one line is" if len(damaged) == 1 else f"{len(damaged)} lines are"
        return dump._replace(cut=f"{count} broken off or cannot be read, such as {damaged[0][:200]!a}")
    if not body:
        return dump
    # Nearly all of a large dump matches reg5, and those flows show nothing that the others do not.
    flows = parse_flows(map(_without_names, [*(line for line in body[:-1] if "reg5=" not in line), body[-1]]))
    if not HEADER.match(lines[0]) and _lacks_its_start(flows):
        return dump._replace(cut="its start is missing")
    if headers and "[more]" in headers[-1]:
        return dump._replace(cut=f"it ends in table {flows[-1].table}")
    cut, open_end = _ending(flows, is_integration)
    return dump._replace(cut=cut, open_end=open_end)
