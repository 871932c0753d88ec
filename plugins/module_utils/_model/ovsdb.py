"""Turns OVSDB's tables into rows, whether they come from a live query or from a sosreport."""

from collections import Counter
from typing import Any, Dict, List, Optional, Set

from .snapshot import LooseQos, Row

Record = Dict[str, Any]
Tables = Dict[str, List[Record]]

COLUMNS = {
    "Open_vSwitch": ["_uuid", "cur_cfg", "next_cfg", "external_ids", "other_config"],
    "Bridge": ["name", "ports", "protocols", "datapath_id", "controller"],
    "Controller": ["_uuid", "is_connected"],
    "Port": ["_uuid", "_version", "interfaces", "tag", "other_config", "qos"],
    "Interface": [
        "_uuid",
        "_version",
        "name",
        "type",
        "ofport",
        "ofport_request",
        "error",
        "external_ids",
        "options",
        "link_state",
    ],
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
    found = members(value)
    return found[0] if found else None


def mapping(value: Any) -> Dict[Any, Any]:
    return dict(value[1]) if value else {}


def _os_vif_qos(tables: Tables) -> Set[str]:
    """os-vif marks its rows with _type, and gives them no queue and one port at most."""
    if not tables.get("QoS"):
        return set()
    users = Counter(optional(port["qos"]) for port in tables["Port"])
    marked = (qos for qos in tables["QoS"] if {"id", "_type"} <= mapping(qos["external_ids"]).keys())
    uuids = (atom(qos["_uuid"]) for qos in marked if not mapping(qos["queues"]))
    return {uuid for uuid in uuids if users[uuid] < 2}


def rows_of(tables: Tables) -> List[Row]:
    ports = {atom(port["_uuid"]): port for port in tables["Port"]}
    interfaces = {atom(interface["_uuid"]): interface for interface in tables["Interface"]}
    of_os_vif = _os_vif_qos(tables)
    rows = []
    for bridge in tables["Bridge"]:
        for port_uuid in members(bridge["ports"]):
            port = ports[port_uuid]
            uuids = members(port["interfaces"])
            for uuid in uuids:
                interface = interfaces[uuid]
                rows.append(
                    Row(
                        uuid=uuid,
                        name=interface["name"],
                        bridge=bridge["name"],
                        ofport=optional(interface["ofport"]),
                        external_ids=mapping(interface["external_ids"]),
                        type=interface["type"],
                        error=optional(interface.get("error")) or "",
                        ofport_request=optional(interface.get("ofport_request")),
                        options=mapping(interface.get("options")),
                        tag=optional(port.get("tag")),
                        port_config=mapping(port.get("other_config")),
                        in_bond=len(uuids) > 1,
                        version=atom(interface.get("_version", "")),
                        port_uuid=port_uuid,
                        port_version=atom(port.get("_version", "")),
                        link_state=optional(interface["link_state"]) or "",
                        os_vif_qos=optional(port["qos"]) if optional(port["qos"]) in of_os_vif else "",
                    )
                )
    return rows


def loose_qos_of(tables: Tables) -> List[LooseQos]:
    if not tables.get("QoS") and not tables.get("Queue"):
        return []
    used = {optional(port.get("qos")) for port in tables["Port"]}
    used.update(atom(queue) for qos in tables["QoS"] for queue in mapping(qos["queues"]).values())
    of_os_vif = _os_vif_qos(tables)
    return [
        LooseQos(table, atom(record["_uuid"]), atom(record["_uuid"]) in of_os_vif)
        for table in ("QoS", "Queue")
        for record in tables[table]
        if atom(record["_uuid"]) not in used
    ]


def has_ovn_remote(root: Record) -> bool:
    return "ovn-remote" in mapping(root["external_ids"])


def awaits_flows(other_config: Dict[str, str]) -> bool:
    return other_config.get("flow-restore-wait", "").lower() == "true"


def find_bridge(tables: Tables, name: str) -> Optional[Record]:
    return next((bridge for bridge in tables["Bridge"] if bridge["name"] == name), None)


def lacks_controller(tables: Tables, bridge: Record) -> bool:
    named = members(bridge["controller"])
    return bool(named) and not any(
        each["is_connected"] for each in tables["Controller"] if atom(each["_uuid"]) in named
    )


def takes_bundles(bridge: Record) -> bool:
    protocols = members(bridge.get("protocols"))
    return not protocols or "OpenFlow13" in protocols
