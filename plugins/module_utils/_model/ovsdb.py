"""Turns OVSDB's tables into rows, whether they come from a live query or from a sosreport."""

from collections import Counter
from typing import Any, Dict, List, Set

from .snapshot import LooseQos, Row

Record = Dict[str, Any]
Operation = Dict[str, Any]
Tables = Dict[str, List[Record]]

_REPORTED = ["ofport", "error", "link_state", "mtu"]  # ovs-vswitchd fills these in.
COLUMNS = {
    "Open_vSwitch": ["_uuid", "cur_cfg", "next_cfg", "external_ids", "other_config"],
    "Bridge": ["name", "ports", "protocols", "datapath_id", "controller"],
    "Controller": ["_uuid", "is_connected"],
    "Port": ["_uuid", "_version", "interfaces", "tag", "vlan_mode", "trunks", "other_config", "qos"],
    "Interface": ["_uuid", "_version", "name", "type", "options", "external_ids", "ofport_request", *_REPORTED],
    "QoS": ["_uuid", "queues", "external_ids"],
    "Queue": ["_uuid"],
}


def atom(value: Any) -> Any:
    return value[1] if isinstance(value, list) else value


def members(value: Any) -> List[Any]:
    if isinstance(value, list) and value[0] == "set":
        return [atom(member) for member in value[1]]
    return [] if value is None else [atom(value)]


def optional(value: Any) -> Any:
    return next(iter(members(value)), None)


def mapping(value: Any) -> Dict[Any, Any]:
    return dict(value[1]) if value else {}


def mutate(table: str, where: List[Any], column: str, verb: str, value: Any) -> Operation:
    return {"op": "mutate", "table": table, "where": where, "mutations": [[column, verb, value]]}


def update(table: str, where: List[Any], **columns: Any) -> Operation:
    return {"op": "update", "table": table, "where": where, "row": columns}


# Makes the next look wait until ovs-vswitchd has handled the transaction.
BUMP_CONFIGURATION = mutate("Open_vSwitch", [], "next_cfg", "+=", 1)


def _os_vif_qos(tables: Tables) -> Set[str]:
    """os-vif marks its rows with _type, and gives them no queue and one port at most."""
    if not tables.get("QoS"):
        return set()
    users = Counter(optional(port["qos"]) for port in tables["Port"])
    marked = (qos for qos in tables["QoS"] if {"id", "_type"} <= mapping(qos["external_ids"]).keys())
    uuids = (atom(qos["_uuid"]) for qos in marked if not mapping(qos["queues"]))
    return {uuid for uuid in uuids if users[uuid] < 2}


def _row(interface: Record, port: Record, bridge: str, of_os_vif: Set[str]) -> Row:
    return Row(
        uuid=atom(interface["_uuid"]),
        name=interface["name"],
        bridge=bridge,
        ofport=optional(interface["ofport"]),
        external_ids=mapping(interface["external_ids"]),
        type=interface["type"],
        error=optional(interface.get("error")) or "",
        ofport_request=optional(interface.get("ofport_request")),
        options=mapping(interface.get("options")),
        tag=optional(port.get("tag")),
        port_config=mapping(port.get("other_config")),
        in_bond=len(members(port["interfaces"])) > 1,
        version=atom(interface.get("_version", "")),
        port_uuid=atom(port["_uuid"]),
        port_version=atom(port.get("_version", "")),
        link_state=optional(interface["link_state"]) or "",
        os_vif_qos=optional(port["qos"]) if optional(port["qos"]) in of_os_vif else "",
        vlan_mode=optional(port.get("vlan_mode")) or "",
        trunks=tuple(members(port.get("trunks"))),
        mtu=optional(interface.get("mtu")),
    )


def rows_of(tables: Tables) -> List[Row]:
    by_uuid = {atom(record["_uuid"]): record for record in [*tables["Port"], *tables["Interface"]]}
    ports = [(by_uuid[uuid], bridge["name"]) for bridge in tables["Bridge"] for uuid in members(bridge["ports"])]
    qos = _os_vif_qos(tables)
    return [_row(by_uuid[uuid], port, bridge, qos) for port, bridge in ports for uuid in members(port["interfaces"])]


def loose_qos_of(tables: Tables) -> List[LooseQos]:
    if not tables.get("QoS") and not tables.get("Queue"):
        return []
    used = {optional(port.get("qos")) for port in tables["Port"]}
    used.update(atom(queue) for qos in tables["QoS"] for queue in mapping(qos["queues"]).values())
    of_os_vif = _os_vif_qos(tables)
    records = ((table, atom(record["_uuid"])) for table in ("QoS", "Queue") for record in tables[table])
    return [LooseQos(table, uuid, uuid in of_os_vif) for table, uuid in records if uuid not in used]


def has_ovn_remote(root: Record) -> bool:
    return "ovn-remote" in mapping(root["external_ids"])


def awaits_flows(other_config: Dict[str, str]) -> bool:
    return other_config.get("flow-restore-wait", "").lower() == "true"


def lacks_controller(tables: Tables, bridge: Record) -> bool:
    named = members(bridge["controller"])
    states = [each["is_connected"] for each in tables["Controller"] if atom(each["_uuid"]) in named]
    return bool(states) and not any(states)


def takes_bundles(bridge: Record) -> bool:
    protocols = members(bridge.get("protocols"))
    return not protocols or "OpenFlow13" in protocols
