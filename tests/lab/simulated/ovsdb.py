"""Open vSwitch's database, with the operations of RFC 7047 that the product uses. Values are in its notation."""

import itertools
import uuid

NOTHING = ["set", []]
_TABLES = ("Open_vSwitch", "Bridge", "Controller", "Port", "Interface", "QoS", "Queue")
_MAPS = {column: ["map", []] for column in ("external_ids", "other_config", "options", "queues", "status")}
_DEFAULTS = {**_MAPS, "type": ""}
# A row lives only while a row of the table before it refers to it.
_OWNERS = [("Open_vSwitch", "bridges", "Bridge"), ("Bridge", "ports", "Port"), ("Port", "interfaces", "Interface")]
_TESTS = {
    "==": lambda ours, theirs: ours == theirs,
    "!=": lambda ours, theirs: ours != theirs,
    "includes": set.issuperset,
    "excludes": set.isdisjoint,
}


class _Failed(Exception):
    pass


def as_map(pairs):
    return ["map", [list(pair) for pair in pairs.items()]]


def members(value):
    return value[1] if isinstance(value, list) and value[0] in ("set", "map") else [value]


def _comparable(value):
    return set(map(repr, members(value)))


def _cell(row, column):
    return row.get(column, _DEFAULTS.get(column, NOTHING))


def _resolved(value, names):
    if isinstance(value, dict):
        return {key: _resolved(each, names) for key, each in value.items()}
    if isinstance(value, list):
        return names[value[1]] if value[:1] == ["named-uuid"] else [_resolved(each, names) for each in value]
    return value


def _mutated(value, verb, operand):
    if verb == "+=":
        return value + operand
    if value[0] == "map":
        pairs = dict(value[1])
        pairs = {**dict(operand[1]), **pairs} if verb == "insert" else {k: pairs[k] for k in pairs if k != operand}
        return as_map(pairs)
    kept = [each for each in members(value) if each not in members(operand)]
    return ["set", kept + members(operand) if verb == "insert" else kept]


class Database:
    def __init__(self):
        self.tables = {name: [] for name in _TABLES}
        self.write_error = ""  # As from a full disk.
        self._serials = itertools.count(1)

    def _new_uuid(self):
        return ["uuid", str(uuid.UUID(int=next(self._serials) << 96))]

    def insert(self, table, **columns):
        row = {"_uuid": self._new_uuid(), "_version": self._new_uuid(), **columns}
        self.tables[table].append(row)
        return row

    def update(self, row, **columns):
        row.update(columns, _version=self._new_uuid())

    def mutate(self, row, column, verb, operand):
        self.update(row, **{column: _mutated(_cell(row, column), verb, operand)})

    def named(self, table, name):
        return next((row for row in self.tables[table] if row["name"] == name), None)

    def referred_to(self, row, column, table):
        wanted = members(_cell(row, column))
        return [other for other in self.tables[table] if other["_uuid"] in wanted]

    def collect_garbage(self):
        for owner, column, table in _OWNERS:
            kept = [each for row in self.tables[owner] for each in members(_cell(row, column))]
            self.tables[table] = [row for row in self.tables[table] if row["_uuid"] in kept]

    def transact(self, operations):
        if all(each["op"] == "select" for each in operations):
            return list(map(self._perform, operations))
        before = {name: list(map(dict, rows)) for name, rows in self.tables.items()}
        names = {each["uuid-name"]: self._new_uuid() for each in operations if "uuid-name" in each}
        results = []
        try:
            for operation in _resolved(operations, names):
                results.append(self._perform(operation, names))
            self._commit()
        except _Failed as error:
            self.tables = before
            return [*results, {"error": str(error)}, *[None] * (len(operations) - len(results) - 1)]
        return results

    def _commit(self):
        self.collect_garbage()
        if self.write_error:
            raise _Failed(self.write_error)
        for rows in (self.tables[table] for _owner, _column, table in _OWNERS):
            if len({row["name"] for row in rows}) < len(rows):
                raise _Failed("constraint violation")

    def _perform(self, operation, names=None):
        verb, table = operation["op"], operation["table"]
        if verb == "insert":
            return {"uuid": self.insert(table, **operation["row"], _uuid=names[operation["uuid-name"]])["_uuid"]}
        rows = self.tables[table]
        for column, test, value in operation["where"]:
            rows = [row for row in rows if _TESTS[test](_comparable(_cell(row, column)), _comparable(value))]
        if verb == "select":
            return {"rows": [{name: _cell(row, name) for name in operation.get("columns", row)} for row in rows]}
        if verb == "wait" and bool(rows) != (operation["until"] == "!="):
            raise _Failed("timed out")
        if verb == "delete":
            self.tables[table] = [row for row in self.tables[table] if row not in rows]
        for row in rows:
            if verb == "update":
                self.update(row, **operation["row"])
            for mutation in operation.get("mutations", ()):
                self.mutate(row, *mutation)
        return {"count": len(rows)}
