"""Reads OVSDB records as ovs-vsctl and ovsdb-client print them for people."""

import json
import re
from typing import Dict, List, Optional, Tuple

from .._core.snapshot import Row

Record = Dict[str, str]

_ATOM = r'"(?:[^"\\]|\\.)*"|[^\s,={}\[\]"]+'
_COLUMN = re.compile(r"(\w+) *: (.*)")


def string(text: str) -> str:
    if not text.startswith('"'):
        return "" if text == "[]" else text
    try:
        return str(json.loads(text))
    except ValueError:
        return text.strip('"')


def number(text: str) -> Optional[int]:
    return int(text) if re.fullmatch(r"-?[0-9]{1,18}", text) else None


def mapping(text: str) -> Dict[str, str]:
    return {string(key): string(value) for key, value in re.findall(f"({_ATOM})=({_ATOM})", text)}


def members(text: str) -> List[str]:
    return [string(atom) for atom in re.findall(_ATOM, text)]


def records(text: str) -> List[Record]:
    found: List[Record] = []
    for line in text.splitlines():
        column = _COLUMN.match(line.strip())
        if column and column.group(1) == "_uuid":
            found.append({})
        if column and found:
            found[-1][column.group(1)] = column.group(2)
    return found


def tables(dump: str) -> Dict[str, List[Record]]:
    parts = re.split(r"(?m)^(\w+) table *$", dump)
    return {name: records(text) for name, text in zip(parts[1::2], parts[2::2])}


def placements(show: str) -> Dict[str, Tuple[str, Optional[int]]]:
    """Each interface's bridge and tag, from `ovs-vsctl show`."""
    found: Dict[str, Tuple[str, Optional[int]]] = {}
    bridge, tag = "", None
    for word, value in re.findall(r"(?m)^\s+(Bridge|Port|Interface|tag:) (.*?)\s*$", show):
        if word == "Bridge":
            bridge = string(value)
        elif word == "Interface":
            found[string(value)] = (bridge, tag)
        else:
            tag = number(value) if word == "tag:" else None
    return found


def is_whole_interface(record: Record) -> bool:
    return {"name", "ofport", "external_ids", "type"} <= record.keys()


def row(interface: Record, bridge: str, tag: Optional[int]) -> Row:
    return Row(
        uuid=interface["_uuid"],
        name=string(interface["name"]),
        bridge=bridge,
        ofport=number(interface["ofport"]),
        external_ids=mapping(interface["external_ids"]),
        type=string(interface["type"]),
        error=string(interface.get("error", "")),
        ofport_request=number(interface.get("ofport_request", "")),
        peer=mapping(interface.get("options", "")).get("peer", ""),
        tag=tag,
    )
