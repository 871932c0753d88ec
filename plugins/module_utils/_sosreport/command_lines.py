"""Finds the command lines in pasted text, and what each says about the output under it."""

import re
from typing import Dict, List, NamedTuple, Optional

from .outputs import FLOWS, PORTS

LONGEST_COMMAND = 1000
_FULL_PROMPT = re.compile(r"(?:\([^)]*\) ?)*(?:\[[^]]*\] ?|[\w.-]+(?:@[\w.-]+)?[: ][~/][^$#%]*|[\w.-]+@[\w.-]+ ?)[$#%]")
_SHORT_PROMPT = re.compile(r"(?:\([^)]*\) ?)*[\w.-]* ?[$#%]")
_TOOL = re.compile(r"(?<![\w-])(?:ovs-vsctl|ovs-ofctl|ovsdb-client|virsh) +[-a-z]")
_REMARK = re.compile(r"\s(?:#|//|<-|<=|\().*")
_ERRORS_REDIRECTED = re.compile(r"\s2> ?(?:&1|[^\s;&|]+)")
_SEPARATOR = re.compile(r";|&&|\|\|")
_TO_FILE = re.compile(r">>? *([^\s>]+)")
_PAGER = re.compile(r"\s*(?:sudo )?(?:cat|less|more|tee|sort|view)\b")
_KEEPS_A_STRETCH = re.compile(r"\s*(?:head|tail|grep -\w*[AC] ?[0-9])")
_OPTION = re.compile(r"\s(?:(?:-O|-F|-t|--protocols|--timeout) +\S+|-\S+)")
_OF_A_BRIDGE = re.compile(r"ovs-ofctl +(dump-flows|dump-ports-desc|show) +[\"']?([^\s\"'`:,]+)\S*(.*)")
_MATCH = re.compile(r"=|^\W*(?:ip|ipv6|arp|rarp|icmp6?|tcp6?|udp6?|sctp6?|mpls)\b")


class Command(NamedTuple):
    kind: str = ""  # Only of those that name a bridge. The others' output is known by its content.
    bridge: str = ""
    is_stretch: bool = False  # Only neighbouring lines were kept, as by head.
    is_filtered: bool = False  # Any line may be missing.
    is_sorted: bool = False
    is_piped: bool = False


def has_prompt(line: str) -> bool:
    return bool(_FULL_PROMPT.match(line[:LONGEST_COMMAND]) or _SHORT_PROMPT.match(line[:LONGEST_COMMAND]))


def _command(text: str) -> Command:
    first, *pipes = text.split("|")
    filters = [pipe for pipe in pipes if not _PAGER.match(pipe)]
    of_a_bridge = _OF_A_BRIDGE.search(_OPTION.sub("", first))
    verb, bridge, rest = of_a_bridge.groups() if of_a_bridge else ("", "", "")
    is_narrowed = bool(_MATCH.search(rest)) or (verb == "dump-ports-desc" and bool(rest.strip()))
    return Command(
        kind={"": "", "dump-flows": FLOWS}.get(verb, PORTS),
        bridge="" if "$" in bridge else bridge.rstrip("."),
        is_stretch=bool(filters),
        is_filtered=is_narrowed or not all(map(_KEEPS_A_STRETCH.match, filters)),
        is_sorted="sort" in text,
        is_piped=bool(pipes),
    )


class Shell:
    """Remembers which output went to which file, for when that file is printed."""

    def __init__(self) -> None:
        self._saved: Dict[str, str] = {}

    def commands(self, line: str) -> Optional[List[Command]]:
        """Those of a command line that print to the terminal. None for any other line."""
        if len(line) > LONGEST_COMMAND:
            return None
        full = _FULL_PROMPT.match(line)
        prompt = full or _SHORT_PROMPT.match(line)
        typed = line[prompt.end() if prompt else 0 :].replace("&amp;", "&")
        # A short prompt may as well start a remark.
        is_typed = prompt and (line in ("#", "$", "%") or "|" in typed or _PAGER.match(typed))
        if not (full or is_typed or _TOOL.search(typed)):
            return None
        commands = []
        for text in _SEPARATOR.split(_ERRORS_REDIRECTED.sub("", _REMARK.sub("", typed))):
            first, pipe, pipes = text.partition("|")
            saved = [self._saved[word] for word in first.split()[1:] if word in self._saved and ">" not in first]
            to_file = _TO_FILE.search(text)
            if to_file:
                self._saved[to_file.group(1)] = text[: to_file.start()]
            elif saved:
                commands += [_command(each + pipe + pipes)._replace(is_piped=True) for each in saved]
            else:
                commands.append(_command(text))
        return commands
