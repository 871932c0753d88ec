"""Reads OVSDB records as ovs-vsctl and ovsdb-client print them for people."""

import json
import re
from typing import Any, Dict, List, Optional
from uuid import NAMESPACE_OID, uuid5

from .._core.snapshot import Row

Record = Dict[str, str]

_ATOM = r'"(?:[^"\\]|\\.)*"|[^\s,={}\[\]"]+'
_COLUMN = re.compile(r"(\w+) *: (.*)")
_SHOWN = re.compile(r"(?m)^[ \t]*(Bridge|Port|Interface|tag:|type:|options:|error:) (\S+|\{.*\}|\".*\")[ \t]*$")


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


def shown_rows(show: str) -> Dict[str, Row]:
    """By name, from `ovs-vsctl show`, which has no numbers and no external_ids. Its indentation may be lost."""
    found: Dict[str, Row] = {}
    bridge, port, tag, name = "", "", None, ""
    for word, value in _SHOWN.findall(show):
        if word == "Bridge":
            bridge, name = string(value), ""
        elif word == "Port":
            port, tag, name = string(value), None, ""
        elif word == "tag:":
            tag = number(value)
        elif word == "Interface" and bridge:
            name = string(value)
            found[name] = Row(
                str(uuid5(NAMESPACE_OID, name)), name, bridge, None, {}, tag=tag, in_bond=name != port, has_ids=False
            )
        elif name:
            column: Dict[str, Any] = {word[:-1]: mapping(value) if word == "options:" else string(value)}
            found[name] = found[name]._replace(**column)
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
        options=mapping(interface.get("options", "")),
        link_state=string(interface.get("link_state", "")),
        tag=tag,
    )
