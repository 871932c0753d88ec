"""Compare-and-delete, restore and replace OVSDB rows."""

import json
from typing import Any, Dict, Iterator, List, Optional, Sequence, Tuple

from .._core.errors import Failure
from .._core.snapshot import Row
from . import ovsdb
from .switch import Switch

Operation = Dict[str, Any]

# ovsdb-client takes a transaction as one argument, and Linux allows an argument 128 KiB.
MAX_TRANSACTION_BYTES = 126_000
MAX_CONFLICTS = 10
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
    return {
        "op": "mutate",
        "table": "Bridge",
        "where": [["name", "==", bridge]],
        "mutations": [["ports", verb, ["set", ports]]],
    }


def _is_set(column: str, value: Any) -> bool:
    return value not in _EMPTY and (value != 0 or column in _ZERO_IS_A_VALUE)


def _settings(table: str, record: ovsdb.Record) -> ovsdb.Record:
    return {name: record[name] for name in _SETTINGS[table].split() if _is_set(name, record.get(name, ""))}


def _failed_at(results: List[Any]) -> Optional[int]:
    return next((index for index, result in enumerate(results) if result and "error" in result), None)


def _no_live_twin(port_id: str) -> Operation:
    has_id = ["external_ids", "includes", ["map", [["iface-id", port_id]]]]
    return _expect("Interface", [has_id, ["ofport", "excludes", -1]], found=False)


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


def copies(switch: Switch, rows: Sequence[Row]) -> Dict[str, Dict[str, Any]]:
    """All that is needed to make these rows again, by UUID. A row that has changed since the look is left out."""
    if not rows:
        return {}
    interfaces, ports = (
        {ovsdb.atom(record["_version"]): record for record in answer["rows"]}
        for answer in switch.transact(
            [
                {"op": "select", "table": "Interface", "where": [["ofport", "==", -1]]},
                {"op": "select", "table": "Port", "where": []},
            ]
        )
    )
    return {
        row.uuid: {
            "interface": _settings("Interface", interfaces[row.version]),
            "port": _settings("Port", ports[row.port_version]),
        }
        for row in rows
        if row.version in interfaces and row.port_version in ports
    }


def _number_is_free(number: int, elsewhere: Sequence[Row]) -> Operation:
    """OVSDB cannot be asked about one bridge's Interfaces, so those of the others are left out by name."""
    others = [["name", "!=", row.name] for row in elsewhere if row.ofport == number]
    return _expect("Interface", [["ofport", "==", number], *others], found=False)


def _preconditions(row: Row, unless_taken: Optional[int], elsewhere: Sequence[Row]) -> List[Operation]:
    # _version is new after any change to a row.
    return [
        _expect("Interface", [_is("_version", row.version)], found=True),
        _expect("Port", [_is("_version", row.port_version)], found=True),
        _no_live_twin(row.port_id),
        *([_number_is_free(unless_taken, elsewhere)] if unless_taken else []),
    ]


def delete(switch: Switch, rows: Sequence[Tuple[Row, Optional[int]]], elsewhere: Sequence[Row]) -> Iterator[List[Row]]:
    """Deletes the rows that are still as they were seen and whose old numbers are free, a transaction at a time."""
    conflicts = 0
    guarded = [(row, _preconditions(row, number, elsewhere)) for row, number in rows]
    for part in _batches([_size([*checks, ["uuid", row.port_uuid]]) for row, checks in guarded]):
        batch = guarded[part]
        while batch and conflicts < MAX_CONFLICTS:
            owners = [index for index, (_row, checks) in enumerate(batch) for _check in checks]
            removal = _change_ports(switch.bridge, "delete", [["uuid", row.port_uuid] for row, _checks in batch])
            results = switch.transact([*(check for _row, checks in batch for check in checks), removal])
            failed = _failed_at(results)
            if failed is None:
                yield [row for row, _checks in batch]
                break
            if failed >= len(owners):
                raise Failure(
                    f"OVSDB refused to delete rows: {results[failed]}. Check ovsdb-server's log and its disk."
                )
            conflicts += 1
            del batch[owners[failed]]


def _insertion(index: int, copy: Dict[str, Any], elsewhere: Sequence[Row]) -> List[Operation]:
    port = {**copy["port"], "interfaces": ["named-uuid", f"i{index}"]}
    requested = ovsdb.optional(copy["interface"].get("ofport_request"))
    return [
        _no_live_twin(ovsdb.mapping(copy["interface"].get("external_ids")).get("iface-id", "")),
        *([_number_is_free(requested, elsewhere)] if requested else []),
        {"op": "insert", "table": "Interface", "uuid-name": f"i{index}", "row": copy["interface"]},
        {"op": "insert", "table": "Port", "uuid-name": f"p{index}", "row": port},
    ]


def _insert(switch: Switch, batch: Sequence[Dict[str, Any]], elsewhere: Sequence[Row]) -> bool:
    operations = [operation for index, copy in enumerate(batch) for operation in _insertion(index, copy, elsewhere)]
    attach = _change_ports(switch.bridge, "insert", [["named-uuid", f"p{index}"] for index in range(len(batch))])
    results = switch.transact([*operations, attach, _bump_configuration()])
    failed = _failed_at(results)
    if failed is not None and results[failed]["error"] in _SERVER_FAULTS:
        raise Failure(f"OVSDB refused to restore rows: {results[failed]}. Check ovsdb-server's log and its disk.")
    return failed is None


def insert(switch: Switch, saved: Sequence[Dict[str, Any]], elsewhere: Sequence[Row]) -> Iterator[bool]:
    """For each row in turn, whether it is back. OVSDB refuses a second row of the same name."""
    for part in _batches([_size(_insertion(len(saved), copy, elsewhere)) + 30 for copy in saved]):
        all_back = _insert(switch, saved[part], elsewhere)
        for copy in saved[part]:  # One row that cannot come back must not stop the others.
            yield all_back or _insert(switch, [copy], elsewhere)


def _bump_configuration() -> Operation:
    """Makes the next look wait until ovs-vswitchd has handled this transaction."""
    return {"op": "mutate", "table": "Open_vSwitch", "where": [], "mutations": [["next_cfg", "+=", 1]]}


def rewire(switch: Switch, row: Row) -> bool:
    """Swaps a live port's Interface row for a copy. The port stays up, and the agent wires it as if it were new."""
    this_row = [_is("_uuid", row.uuid), ["ofport", "==", row.ofport]]
    found = switch.transact([{"op": "select", "table": "Interface", "where": this_row}])[0]["rows"]
    if not found:
        return False
    settings = _settings("Interface", found[0])
    results = switch.transact(
        [
            _expect("Interface", this_row + [[name, "==", value] for name, value in settings.items()], found=True),
            {"op": "insert", "table": "Interface", "uuid-name": "copy", "row": {**settings, "ofport": row.ofport}},
            {
                "op": "update",
                "table": "Port",
                "where": [_is("_uuid", row.port_uuid)],
                "row": {"interfaces": ["named-uuid", "copy"]},
            },
            _bump_configuration(),
        ]
    )
    return _failed_at(results) is None
