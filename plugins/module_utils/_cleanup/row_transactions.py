"""Compare-and-delete, restore and replace OVSDB rows."""

import contextlib
import itertools
import json
from typing import Any, Dict, Iterator, List, Mapping, NamedTuple, Optional, Sequence

from .._base.errors import Failure
from .._findings.finding import Finding, Remedy
from .._model import ovsdb
from .._model.ovsdb import BUMP_CONFIGURATION, Operation, mutate, update
from .._model.snapshot import Row
from .._state.records import Record
from .._switch.switch import Switch

# ovsdb-client takes a transaction as one argument, and Linux allows an argument 128 KiB.
MAX_TRANSACTION_BYTES = 126_000
MAX_CONFLICTS = 10
MAC_KEY = "attached-mac"
_REFUSED = "OVSDB refused to {} rows: {}. Check ovsdb-server's log and its disk."
_SERVER_FAULTS = ("I/O error", "resources exhausted", "not allowed", "permission error")

# Columns that people and os-vif write. ovs-vswitchd fills in the others.
_SETTINGS = {
    "Interface": (
        "name type options other_config external_ids ofport_request mac mtu_request bfd lldp cfm_mpid "
        "ingress_policing_rate ingress_policing_burst ingress_policing_kpkts_rate ingress_policing_kpkts_burst"
    ),
    "Port": (
        "name tag trunks cvlans vlan_mode qos mac protected other_config external_ids "
        "lacp bond_mode bond_updelay bond_downdelay bond_fake_iface fake_bridge"
    ),
    "Bridge": "name datapath_type fail_mode protocols other_config external_ids mcast_snooping_enable",
    "QoS": "type other_config external_ids",
}
_EMPTY: List[Any] = [["set", []], ["map", []], ""]
# Elsewhere 0 is the default. Here it is a choice: a port with no tag and no trunks carries every VLAN.
_ZERO_IS_A_VALUE = {"tag", "trunks", "cvlans", "cfm_mpid"}


def _is(column: str, uuid: str) -> List[Any]:
    return [column, "==", ["uuid", uuid]]


def _expect(table: str, where: List[Any], found: bool) -> Operation:
    until = "!=" if found else "=="
    return {"op": "wait", "timeout": 0, "table": table, "where": where, "columns": [], "until": until, "rows": []}


def _change_ports(bridge: str, verb: str, ports: List[Any]) -> Operation:
    return mutate("Bridge", [["name", "==", bridge]], "ports", verb, ["set", ports])


def _is_set(column: str, value: Any) -> bool:
    return value not in _EMPTY and (value != 0 or column in _ZERO_IS_A_VALUE)


def _settings(table: str, record: ovsdb.Record) -> ovsdb.Record:
    return {name: record[name] for name in _SETTINGS[table].split() if _is_set(name, record.get(name, ""))}


def _failed_at(results: List[Any]) -> Optional[int]:
    return next((index for index, result in enumerate(results) if result and "error" in result), None)


def _no_live_twins(rows: Sequence[Row]) -> List[Operation]:
    others = [["ofport", "excludes", -1], *(["name", "!=", row.name] for row in rows if row.is_live)]
    return [
        _expect("Interface", [["external_ids", "includes", ["map", [["iface-id", port_id]]]], *others], found=False)
        for port_id in sorted({row.port_id for row in rows} - {""})
    ]


def _batches(costs: Sequence[int]) -> Iterator[slice]:
    start, size = 0, 0
    for index, cost in enumerate(costs):
        if size and size + cost > MAX_TRANSACTION_BYTES:
            yield slice(start, index)
            start, size = index, 0
        size += cost
    if size:
        yield slice(start, len(costs))


def _size(operations: Any) -> int:
    return len(json.dumps(operations, separators=(",", ":")))


def copies(switch: Switch, findings: Sequence[Finding]) -> Dict[str, Record]:
    """All that is needed to make these findings' rows again, by id. One whose rows are gone is left out."""
    if not findings:
        return {}
    any_live = any(row.is_live for finding in findings for row in finding.remedy.rows)
    conditions = {"Interface": [] if any_live else [["ofport", "==", -1]], "Port": [], "Bridge": [], "QoS": []}
    answers = switch.transact([{"op": "select", "table": table, "where": where} for table, where in conditions.items()])
    found = {
        record["name"] if table == "Bridge" else ovsdb.atom(record["_uuid"]): record
        for table, answer in zip(conditions, answers)
        for record in answer["rows"]
    }

    def copy(row: Row) -> Dict[str, Any]:
        return {"interface": _settings("Interface", found[row.uuid]), "port": _settings("Port", found[row.port_uuid])}

    def record(finding: Finding) -> Record:
        row, (rows, bridge, qos) = finding.remedy.remove_row, finding.remedy.remove_extras
        extras = {
            "rows": [{**copy(each), "on": each.bridge, "ofport": each.ofport} for each in rows],
            "bridge": bridge and {**_settings("Bridge", found[bridge]), "_uuid": found[bridge]["_uuid"]},
            "qos": qos and _settings("QoS", found[qos]),
        }
        return Record.of(finding, copy(row) if row else None, **{key: value for key, value in extras.items() if value})

    records = {}
    for finding in findings:
        with contextlib.suppress(KeyError):
            records[finding.id] = record(finding)
    return records


def _number_is_free(number: int, elsewhere: Sequence[Row]) -> Operation:
    """OVSDB cannot be asked about one bridge's Interfaces, so those of the others are left out by name."""
    others = [["name", "!=", row.name] for row in elsewhere if row.ofport == number]
    return _expect("Interface", [["ofport", "==", number], *others], found=False)


def _has_ids(row: Row) -> List[Any]:
    return ["external_ids", "==", ["map", [list(pair) for pair in row.external_ids.items()]]]


def _unchanged(row: Row) -> List[Any]:
    if not row.is_live:
        return [_is("_version", row.version)]  # That is new after any change to a row.
    # A live row changes with its statistics.
    link = ["set", [row.link_state] if row.link_state else []]
    return [_is("_uuid", row.uuid), ["ofport", "==", row.ofport], _has_ids(row), ["link_state", "==", link]]


def without_mac(row: Row) -> Row:
    """The agent takes no notice of a row that lacks this key."""
    return row._replace(external_ids={key: value for key, value in row.external_ids.items() if key != MAC_KEY})


def _mutate_each(switch: Switch, operations: Sequence[Operation], purpose: str) -> List[bool]:
    """For each, whether it found its row."""
    found: List[bool] = []
    for part in _batches(list(map(_size, operations))):
        results = switch.transact(operations[part])
        failed = _failed_at(results)
        if failed is not None:
            raise Failure(_REFUSED.format(purpose, results[failed]))
        found += (bool(result["count"]) for result in results)
    return found


def reveal(switch: Switch, rows: Sequence[Row]) -> List[Row]:
    """Gives each row its MAC back, if it is there and lacks only that. Returns those."""
    pairs = [([["name", "==", row.name], _has_ids(without_mac(row))], row.external_ids[MAC_KEY]) for row in rows]
    changes = [mutate("Interface", where, "external_ids", "insert", ["map", [[MAC_KEY, mac]]]) for where, mac in pairs]
    return list(itertools.compress(rows, _mutate_each(switch, changes, "restore")))


@contextlib.contextmanager
def hidden(switch: Switch, rows: Sequence[Row]) -> Iterator[List[Row]]:
    """In a transaction of its own, since the agent is told of a deleted row as it was before its transaction.

    Afterwards, the list that it gives has the rows that were hidden and stayed.
    """
    removals = [mutate("Interface", _unchanged(row), "external_ids", "delete", MAC_KEY) for row in rows]
    stayed: List[Row] = []
    try:
        _mutate_each(switch, removals, "delete")
        yield stayed
    finally:
        stayed += reveal(switch, rows)


def _still_hidden(row: Row) -> List[Any]:
    return [_is("_uuid", row.uuid), ["ofport", "==", -1], _has_ids(without_mac(row))]


def _preconditions(remedy: Remedy, elsewhere: Sequence[Row]) -> List[Operation]:
    (_rows, bridge, qos), rows = remedy.remove_extras, remedy.rows
    as_it_was = _still_hidden if remedy.is_quiet else _unchanged
    checks = [_expect("Interface", as_it_was(row), found=True) for row in rows]
    checks += [_expect("Port", [_is("_version", row.port_version)], found=True) for row in rows]
    checks += _no_live_twins(rows)
    if remedy.unless_taken:
        checks.append(_number_is_free(remedy.unless_taken, elsewhere))
    if bridge:
        ports = ["set", [["uuid", uuid] for uuid in {row.port_uuid for row in rows if row.bridge == bridge}]]
        checks.append(_expect("Bridge", [["name", "==", bridge], ["ports", "==", ports]], found=True))
    if qos:
        others = [["name", "!=", row.name] for row in rows]
        checks.append(_expect("Port", [_is("qos", qos), *others], found=False))
    return checks


def _removal_of_extras(remedy: Remedy, record: Record) -> List[Operation]:
    _rows, bridge, qos = remedy.remove_extras
    operations = [mutate("Open_vSwitch", [], "bridges", "delete", record.extras["bridge"]["_uuid"])] if bridge else []
    if qos:  # OVSDB counts references before it collects the Port that has left its bridge.
        operations.append(update("Port", [_is("qos", qos)], qos=["set", []]))
        operations.append({"op": "delete", "table": "QoS", "where": [_is("_uuid", qos)]})
    return operations


class _Deletion(NamedTuple):
    finding: Finding
    checks: List[Operation]
    ports: List[Any]  # On the integration bridge.
    extras: List[Operation]


def delete(
    switch: Switch, findings: Sequence[Finding], records: Mapping[str, Record], elsewhere: Sequence[Row]
) -> Iterator[List[Finding]]:
    """Deletes the rows that are still as they were seen and whose old numbers are free, a transaction at a time."""
    conflicts = 0
    guarded = [
        _Deletion(
            each,
            _preconditions(each.remedy, elsewhere),
            [["uuid", row.port_uuid] for row in each.remedy.rows if row.bridge == switch.bridge],
            _removal_of_extras(each.remedy, records[each.id]),
        )
        for each in findings
    ]
    for part in _batches([_size(deletion[1:]) for deletion in guarded]):
        batch = guarded[part]
        while batch and conflicts < MAX_CONFLICTS:
            owners = [index for index, each in enumerate(batch) for _check in each.checks]
            removal = [_change_ports(switch.bridge, "delete", [port for each in batch for port in each.ports])]
            removal += [operation for each in batch for operation in each.extras]
            results = switch.transact([*(check for each in batch for check in each.checks), *removal])
            failed = _failed_at(results)
            if failed is None:
                yield [each.finding for each in batch]
                break
            if failed >= len(owners):
                raise Failure(_REFUSED.format("delete", results[failed]))
            conflicts += 1
            del batch[owners[failed]]


def _new(table: str, name: str, row: Mapping[str, Any]) -> Operation:
    return {"op": "insert", "table": table, "uuid-name": name, "row": row}


def _insertion(switch: Switch, index: int, record: Record, elsewhere: Sequence[Row]) -> List[Operation]:
    rows, bridge, qos = record.as_rows(), record.extras.get("bridge"), record.extras.get("qos")
    operations = _no_live_twins(rows) + ([_new("QoS", f"q{index}", qos)] if qos else [])
    ports: Dict[bool, List[Any]] = {True: [], False: []}  # By whether they are on the new bridge.
    for place, (row, copy) in enumerate(zip(rows, record.copies)):
        name, is_beyond = f"{index}_{place}", bool(bridge and row.bridge == bridge["name"])
        port = {**copy["port"], "interfaces": ["named-uuid", f"i{name}"]}
        if qos:
            port["qos"] = ["named-uuid", f"q{index}"]
        if row.ofport_request and not is_beyond:
            operations.append(_number_is_free(row.ofport_request, elsewhere))
        operations += [_new("Interface", f"i{name}", copy["interface"]), _new("Port", f"p{name}", port)]
        ports[is_beyond].append(["named-uuid", f"p{name}"])
    if bridge:
        operations.append(_new("Bridge", f"b{index}", {**_settings("Bridge", bridge), "ports": ["set", ports[True]]}))
        operations.append(mutate("Open_vSwitch", [], "bridges", "insert", ["named-uuid", f"b{index}"]))
    return [*operations, _change_ports(switch.bridge, "insert", ports[False])]


def _insert(switch: Switch, batch: Sequence[List[Operation]]) -> bool:
    results = switch.transact([*(operation for insertion in batch for operation in insertion), BUMP_CONFIGURATION])
    failed = _failed_at(results)
    if failed is not None and results[failed]["error"] in _SERVER_FAULTS:
        raise Failure(_REFUSED.format("restore", results[failed]))
    return failed is None


def insert(switch: Switch, records: Sequence[Record], elsewhere: Sequence[Row]) -> Iterator[bool]:
    """For each record in turn, whether it is back. OVSDB refuses a second row of the same name."""
    insertions = [_insertion(switch, index, record, elsewhere) for index, record in enumerate(records)]
    for part in _batches(list(map(_size, insertions))):
        all_back = _insert(switch, insertions[part])
        for insertion in insertions[part]:  # One row that cannot come back must not stop the others.
            yield all_back or _insert(switch, [insertion])


def rewire(switch: Switch, row: Row) -> bool:
    """Swaps a live port's Interface row for a copy. The port stays up, and the agent wires it as if it were new."""
    this_row = [_is("_uuid", row.uuid), ["ofport", "==", row.ofport]]
    found = switch.transact([{"op": "select", "table": "Interface", "where": this_row}])[0]["rows"]
    if not found:
        return False
    settings = _settings("Interface", found[0])
    unchanged = _expect("Interface", this_row + [[name, "==", value] for name, value in settings.items()], found=True)
    copy = _new("Interface", "copy", {**settings, "ofport": row.ofport})
    swap = update("Port", [_is("_uuid", row.port_uuid)], interfaces=["named-uuid", "copy"])
    return _failed_at(switch.transact([unchanged, copy, swap, BUMP_CONFIGURATION])) is None
