"""Reads OVSDB records as ovs-vsctl and ovsdb-client print them for people."""

import json
import re
from typing import Dict, List, Optional, Pattern

from .._model.snapshot import Row
from .outputs import ELISION, unescaped

Record = Dict[str, str]
Tables = Dict[str, Dict[str, Record]]  # By table and UUID.

_ATOM = r'"(?:[^"\\]|\\.)*"|[^\s,={}\[\]"]+'
_PAIR = re.compile(f"(?<=[{{, ])({_ATOM})=({_ATOM})")
_COLUMN = re.compile(r"(\w+) *: (.*)")
_NO_SUCH_DEVICE = re.compile("No ?such ?device")
_CLOSING = {"{": "}", "[": "]", '"': '"'}
# A record is known by its columns, and one that lacks any of these was cut.
COLUMNS = {
    "Open_vSwitch": {"bridges", "external_ids", "next_cfg", "other_config"},
    "Bridge": {"controller", "fail_mode", "name", "ports"},
    "Port": {"interfaces", "name", "other_config", "qos", "tag"},
    "Interface": {"external_ids", "name", "ofport", "options", "type"},
    "Controller": {"is_connected", "role"},
    "QoS": {"queues"},
    "Queue": {"dscp"},
}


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
    return {string(key): string(value) for key, value in _PAIR.findall(text)}


def members(text: str) -> List[str]:
    return [string(atom) for atom in re.findall(_ATOM, text)]


def is_open(value: str) -> bool:
    """It starts a string, a set or a map that it does not end."""
    return value[:1] in _CLOSING and not value[1:].endswith(_CLOSING[value[0]])


def unwrapped(text: str, field: Pattern[str]) -> List[str]:
    """Its lines, with each wrapped value on one. The second group of `field` is the value."""
    lines: List[List[str]] = []
    closing = ""
    for line in filter(None, map(str.strip, text.splitlines())):
        found = field.fullmatch(line)
        if closing and not found and not ELISION.match(line):
            lines[-1].append(line)
            closing = "" if line.endswith(closing) else closing
        else:
            lines.append([line])
            closing = _CLOSING[found.group(2)[0]] if found and is_open(found.group(2)) else ""
    # Only in this phrase does a space matter that a break may have taken.
    return [_NO_SUCH_DEVICE.sub("No such device", unescaped("".join(pieces))) for pieces in lines]


def _records(text: str) -> List[Record]:
    found: List[Record] = []
    record: Record = {}
    for line in unwrapped(text, _COLUMN):
        column = _COLUMN.fullmatch(line)
        name, value = column.groups() if column else ("", "")
        if name in record or name == "_uuid" or ELISION.match(line):  # What follows is another record's.
            record = {}
        if name == "_uuid":
            found.append(record)
        if name and not is_open(value):
            record[name] = value
    return [record for record in found if "_uuid" in record]


def tables(texts: List[str]) -> Tables:
    """Of a record that was listed twice, the later one counts."""
    records = [record for text in texts for record in _records(text)]
    return {
        table: {record["_uuid"]: record for record in records if record.keys() >= columns}
        for table, columns in COLUMNS.items()
    }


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
        mtu=number(interface.get("mtu", "")),
    )
