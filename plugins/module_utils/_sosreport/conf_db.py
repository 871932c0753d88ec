"""Reads conf.db, OVSDB's file: a schema, then a log of transactions. It has no ephemeral column, such as link_state."""

import json
import re
from typing import Any, Dict, NamedTuple, Optional

from .._model.ovsdb import atom, members
from .vsctl_text import COLUMNS, Record, Tables

# The length and the checksum are not compared, since `sos clean` rewrites the addresses in a record.
_HEADER = re.compile(r"^OVSDB.*", re.MULTILINE)
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, RecursionError)
_DEFAULTS = {"string": "", "integer": 0, "real": 0, "boolean": False, "uuid": ""}

Datum = Dict[Any, Any]  # A set's members are keys with no value, and a scalar is a set of one.


class Stored(NamedTuple):
    tables: Tables  # As ovs-vsctl would list them.
    is_intact: bool  # Otherwise these are the tables before a record that is torn or damaged.
    changed_at: int


class _Column(NamedTuple):
    is_map: bool
    is_single: bool
    default: Datum


def _column(declared: Any) -> _Column:
    if isinstance(declared, str):
        declared = {"key": declared}
    key = declared["key"] if isinstance(declared["key"], str) else declared["key"]["type"]
    default = {_DEFAULTS[key]: None} if declared.get("min", 1) else {}
    return _Column("value" in declared, declared.get("max", 1) == 1, default)


def _lasting_columns(declared: Any) -> Dict[str, _Column]:
    return {name: _column(column["type"]) for name, column in declared.items() if not column.get("ephemeral")}


def _datum(value: Any) -> Datum:
    if isinstance(value, list) and value[0] == "map":
        return {atom(key): atom(each) for key, each in value[1]}
    return dict.fromkeys(members(value))


def _with_difference(old: Datum, difference: Datum) -> Datum:
    """What the column has already is taken out of it, and the rest is added or replaced."""
    same = {key for key, value in difference.items() if key in old and old[key] == value}
    return {key: value for key, value in {**old, **difference}.items() if key not in same}


def _listed(datum: Datum, column: _Column) -> str:
    if column.is_map:
        return "{" + ", ".join(f"{json.dumps(key)}={json.dumps(value)}" for key, value in datum.items()) + "}"
    listed = ", ".join(map(json.dumps, datum))
    return listed if column.is_single and datum else f"[{listed}]"


class _Database:
    def __init__(self, schema: Any) -> None:
        self._columns = {table: _lasting_columns(schema["tables"][table]["columns"]) for table in COLUMNS}
        self._rows: Dict[str, Dict[str, Dict[str, Datum]]] = {table: {} for table in COLUMNS}

    def apply(self, transaction: Any) -> None:
        for table, rows in self._rows.items():
            for uuid, change in transaction.get(table, {}).items():
                if change is None:
                    rows.pop(uuid, None)
                    continue
                row = rows.setdefault(uuid, {})
                for name in change.keys() & self._columns[table].keys():
                    datum = _datum(change[name])
                    is_difference = transaction.get("_is_diff") and not self._columns[table][name].is_single
                    row[name] = _with_difference(row.get(name, {}), datum) if is_difference else datum

    def _record(self, table: str, uuid: str) -> Record:
        row, columns = self._rows[table][uuid], self._columns[table]
        return {"_uuid": uuid, **{name: _listed(row.get(name, each.default), each) for name, each in columns.items()}}

    def tables(self) -> Tables:
        whole = (table for table in COLUMNS if {"_uuid", *self._columns[table]} >= COLUMNS[table])
        tables = {table: {uuid: self._record(table, uuid) for uuid in self._rows[table]} for table in whole}
        return {table: tables.get(table, {}) for table in COLUMNS}


def read(text: str) -> Optional[Stored]:
    """None if it is not Open vSwitch's own database from its start, as when sos kept only the end."""
    records = _HEADER.split(text)[1:]
    try:
        database = _Database(json.loads(records[0]))
    except _DAMAGE:
        return None
    changed_at = 0
    for record in records[1:]:
        try:
            transaction = json.loads(record)
            database.apply(transaction)
            changed_at = int(transaction.get("_date", changed_at))
        except (*_DAMAGE, OverflowError):
            return Stored(database.tables(), False, changed_at)
    return Stored(database.tables(), True, changed_at)
