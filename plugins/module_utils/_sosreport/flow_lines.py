"""Puts flows back on one line each, after a terminal or a mail has wrapped them, and tells dumps apart."""

import re
from typing import Iterable, List, Tuple

from .outputs import ELISION, unescaped

HEADER = re.compile(r"(?:OFPST|NXST)_FLOW reply")

_FLAGS = "send_flow_rem|check_overlap|reset_counts|no_packet_counts|no_byte_counts"
_FIRST_FIELD = re.compile(r"cookie=\w+, ")
_OF_A_FLOW = re.compile(rf"(?:cookie|duration|table|priority|actions)=|(?:{_FLAGS}) |\S+ actions=|.*\bn_bytes=")
_BEFORE_A_SPACE = re.compile(
    rf"(?:^| )(?:(?:cookie|duration|table|importance|n_[a-z]+|[a-z]+_age|[a-z]+_timeout)=[\w.?]+,|{_FLAGS})$"
)
_BEFORE_AN_ARROWS_HEAD = re.compile(r"(?:load|move|set_field):[^,>]*-$")
_ACTIONS = re.compile(r'(?:"[^"]*"|\S)*')
_LAST_ACTION = re.compile(
    r"(?:^|,)(?:drop|NORMAL|FLOOD|ALL|LOCAL|IN_PORT|TABLE|exit|ct_clear|pop_queue"
    r"|(?:output|goto_table|resubmit|group|enqueue|note|CONTROLLER):[^,]+)$|\)$"
)
_ENDS_IN_A_NAME = re.compile(r"output:[A-Za-z]\w*$")
_TABLE = re.compile(r"(?:^| )table=([0-9]{1,3}), ")
_LONGEST_FLOW = 1 << 16  # As an OpenFlow message is.
_MOST_DUMPS = 8  # More returns to table 0 than this mean one dump that is sorted by priority.


def is_broken(actions: str) -> bool:
    """Open vSwitch prints no such list of actions."""
    is_balanced = actions.count("(") == actions.count(")") and actions.count("[") == actions.count("]")
    return not is_balanced or bool(actions.count('"') % 2) or "&" in actions or actions[-1:] in ",:=->"


def is_finished(actions: str) -> bool:
    """Its last action does something with the packet, as that of nearly every flow does."""
    return not is_broken(actions) and bool(_LAST_ACTION.search(actions))


def _continues(flow: str, line: str, after_a_full_line: bool) -> bool:
    if _FIRST_FIELD.match(line) or len(flow) > _LONGEST_FLOW:
        return False
    head, has_actions, actions = flow.partition("actions=")
    if not has_actions:
        field = line.partition("=")[0] + "="
        return not (field in ("table=", "priority=") and (field in head or "priority=" in head))
    if "actions=" in line or " " in actions:  # The space is before a remark.
        return False
    if not is_finished(actions):
        return True
    is_rest_of_number = actions[-1].isdigit() and re.match(r"[0-9]+(?:$|,| [#<(])", line)
    is_rest_of_name = after_a_full_line and _ENDS_IN_A_NAME.search(actions)
    return bool(line.startswith(",") or is_rest_of_number or is_rest_of_name)


def _joined(flow: str, line: str) -> str:
    """The break may have taken a space. A `>` at the start of a line was taken for a mail's quote mark."""
    if "actions=" in flow:
        return flow + (">" if _BEFORE_AN_ARROWS_HEAD.search(flow[-200:]) else "") + line
    return f"{flow} {line}" if _BEFORE_A_SPACE.search(flow) or line.startswith("actions=") else flow + line


def without_remark(line: str) -> str:
    head, has_actions, actions = line.partition("actions=")
    found = _ACTIONS.match(actions) if " " in actions else None
    return head + has_actions + found.group() if found else line


def sorted_out(lines: List[str]) -> Tuple[List[str], List[str]]:
    """The lines of dumps, with a whole flow on each, and all other lines. They come without indentation."""
    dumped: List[str] = []
    others: List[str] = []
    width, before, is_open, in_dump = max(map(len, lines), default=0), "", False, False
    for line in lines:
        if not line:
            others.append(line)
            continue
        if HEADER.match(line):
            dumped.append(line)
            is_open, in_dump = False, True
        elif ELISION.match(line) and not (is_open and is_broken(dumped[-1].partition("actions=")[2] or "none")):
            (dumped if in_dump else others).append(line)
            is_open = False
        elif is_open and _continues(dumped[-1], line, len(before) > width - 10):
            dumped[-1] = unescaped(_joined(dumped[-1], line))
        elif _OF_A_FLOW.match(line):
            dumped += [before] if not dumped and ELISION.match(before) else []
            dumped.append(line)
            is_open = in_dump = True
        else:
            others.append(line)
            is_open, in_dump = False, in_dump and not line.startswith(("Bridge ", "Port ", "_uuid ", "OFP"))
        before = line
    return dumped, others


def _table(line: str) -> int:
    found = _TABLE.search(line)
    return int(found.group(1)) if found else 0


def dumps(lines: Iterable[str], expected: int) -> List[List[str]]:
    """A dump goes through its tables in order, so the next one starts where table 0 comes again."""
    found: List[List[str]] = []
    has_more, has_header, is_provider, before, gap = False, False, False, "", ""
    for line in lines:
        if HEADER.match(line):
            is_new, has_more, has_header = not has_more, "[more]" in line, True
        elif ELISION.match(line):
            is_new = False
        elif gap:  # It may hide the end of one dump and the start of the next.
            is_new = expected > 1 or _table(line) < _table(before)
        else:
            # A provider bridge may have only table 0, whose last flow is its default.
            is_over = _table(before) > 0 or ((expected > 1 or is_provider) and " priority=0 actions=" in before)
            is_new = is_over and not has_header and _table(line) == 0
        if is_new or not found:
            found.append([gap] if gap and not HEADER.match(line) else [])
            is_provider = False
        found[-1].append(line)
        is_provider = is_provider or 'in_port="phy-' in line
        before, gap = (before, line) if ELISION.match(line) else (line, "")
    is_sorted = len(found) > max(_MOST_DUMPS, expected) and not has_header
    return [[line for dump in found for line in dump]] if is_sorted else found
