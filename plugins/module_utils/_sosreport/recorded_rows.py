"""The switch's rows in a recording. Several outputs list them, each in part and each at its own moment."""

import re
from typing import AbstractSet, Dict, Iterator, List, NamedTuple, Optional, Sequence, Set, Tuple

from .._model.port_lists import port_flags
from .._model.snapshot import LooseQos, Row
from . import conf_db, outputs, show_text
from . import vsctl_text as text
from .outputs import Output
from .vsctl_text import Record, Tables

OPENFLOW_NAME = 15  # OpenFlow keeps this much of a port's name.

_LISTED_PORT = re.compile(r"^ *([0-9]{1,10})\((.*)\): addr:", re.MULTILINE)
_LIST_START = re.compile(r"OFPT_FEATURES_REPLY|OFPST_PORT_DESC")


class PortList(NamedTuple):
    """Of `ovs-ofctl show` or `dump-ports-desc`."""

    numbers: Dict[str, int]
    is_whole: bool
    flags: Dict[int, List[str]] = {}


def _port_lists(found: Sequence[Output]) -> Dict[str, PortList]:
    """By bridge."""
    lists: Dict[str, PortList] = {}
    for each in (each for each in found if each.kind == outputs.PORTS and "addr:" in each.text):
        start, (above, own_port, _rest) = _LIST_START.search(each.text), each.text.partition("LOCAL(")
        is_whole = start and own_port and not each.is_partial and not outputs.ELISION.search(above, start.end())
        numbers = {name: int(number) for number, name in _LISTED_PORT.findall(each.text)}
        earlier = lists.get(each.bridge, PortList({}, False))
        flags = {**earlier.flags, **port_flags(each.text)}
        lists[each.bridge] = PortList({**earlier.numbers, **numbers}, earlier.is_whole or bool(is_whole), flags)
    return lists


def _referred(record: Record, column: str, table: Dict[str, Record]) -> Iterator[Optional[Record]]:
    return (table.get(uuid) for uuid in text.members(record[column]))


def _rows_of(tables: Tables) -> Tuple[Dict[str, Row], bool]:
    """By name, those that the tables put on a bridge, and whether no record is missing."""
    rows = {}
    roots = tables["Open_vSwitch"].values()
    is_whole = bool(roots) and all(all(_referred(root, "bridges", tables["Bridge"])) for root in roots)
    for bridge in tables["Bridge"].values():
        for port in _referred(bridge, "ports", tables["Port"]):
            for interface in _referred(port, "interfaces", tables["Interface"]) if port else [None]:
                if port and interface:
                    row = text.row(interface, text.string(bridge["name"]), text.number(port["tag"]))
                    rows[row.name] = row
                else:
                    is_whole = False
    return rows, is_whole


def has_failed(row: Row) -> bool:
    return "could not" in row.error


class RecordedRows:
    def __init__(self, found: Sequence[Output], bridge: str) -> None:
        self._bridge = bridge
        self._show = show_text.best_of([each.text for each in found if each.kind == outputs.SHOW])
        self.port_lists = _port_lists(found)
        records = (each for each in found if each.kind == outputs.RECORDS)
        listings = [each.text for each in sorted(records, key=lambda each: "ovsdb-client" not in each.file_name)]
        self._tables = text.tables(listings)
        self._has_qos = any("\nQueue table" in each and not outputs.ELISION.search(each) for each in listings)
        self._stored = self._own_conf_db(found)
        self.has_conf_db = self._stored is not None
        if self._stored and self._is_up_to_date(self._stored):
            self._tables = {name: {**self._stored.tables[name], **listed} for name, listed in self._tables.items()}
            self._has_qos = True
        placed, self._tables_are_whole = _rows_of(self._tables)
        interfaces = {text.string(each["name"]): each for each in self._tables["Interface"].values()}
        for name, shown in self._show.rows.items():
            place = (shown.bridge or (placed[name].bridge if name in placed else ""), shown.tag)
            placed[name] = text.row(interfaces[name], *place) if name in interfaces else shown
        self.rows = self._with_vlan_settings(self._with_configs(placed))
        self.root = next(iter(self._tables["Open_vSwitch"].values()), None)
        self.unfinished = self._show.unfinished - interfaces.keys()
        # Some deployments never set the version, with which the output ends.
        is_confirmed = not self._show.has_gaps and self._show.rows.keys() == interfaces.keys()
        is_whole = self._tables_are_whole or self._show.is_whole or is_confirmed
        self.is_whole = is_whole and interfaces.keys() <= placed.keys()

    def _own_conf_db(self, found: Sequence[Output]) -> Optional[conf_db.Stored]:
        """A host may keep the file of an earlier installation at another path."""
        roots = {self._show.switch, *self._tables["Open_vSwitch"]} - {""}
        files = filter(None, (conf_db.read(each.text) for each in found if each.kind == outputs.CONF_DB))
        own = [stored for stored in files if roots <= stored.tables["Open_vSwitch"].keys()]
        return max(own, key=lambda stored: stored.changed_at, default=None)

    def _is_up_to_date(self, stored: conf_db.Stored) -> bool:
        """The file may be of any age. It counts if it differs from no list, and a whole one confirms it."""
        rows, is_whole = _rows_of(stored.tables)
        shown, listed = self._show.rows, self._tables["Interface"]
        numbers = {(row.bridge, row.name[:OPENFLOW_NAME], row.ofport) for row in rows.values() if row.is_live}
        numbers = {each for each in numbers if each[1] != each[0][:OPENFLOW_NAME]}
        ours, theirs = ({(row.name, row.tag, has_failed(row)) for row in each.values()} for each in (shown, rows))
        comparisons: List[Tuple[AbstractSet[object], AbstractSet[object], bool]] = [(ours, theirs, self._show.is_whole)]
        for bridge, ports in self.port_lists.items():
            seen = {(bridge, name, number) for name, number in ports.numbers.items()}
            comparisons.append((seen, {each for each in numbers if each[0] == bridge}, ports.is_whole))
        agrees = all(seen == kept if is_all else seen <= kept for seen, kept, is_all in comparisons)
        own_list = self.port_lists.get(self._bridge, PortList({}, False))
        is_confirmed = self._show.is_whole or own_list.is_whole or listed.keys() == stored.tables["Interface"].keys()
        has_all_listed = listed.keys() <= {row.uuid for row in rows.values()}
        return stored.is_intact and is_whole and agrees and is_confirmed and has_all_listed

    def _with_configs(self, rows: Dict[str, Row]) -> Dict[str, Row]:
        """What the agent noted about a port's network holds while the port keeps its tag, also in an older conf.db."""
        ports = [*(self._stored.tables["Port"].values() if self._stored else ()), *self._tables["Port"].values()]
        configs = {(text.string(port["name"]), text.number(port["tag"])): port["other_config"] for port in ports}
        return {
            name: row._replace(port_config=text.mapping(configs[name, row.tag])) if (name, row.tag) in configs else row
            for name, row in rows.items()
        }

    def _with_vlan_settings(self, rows: Dict[str, Row]) -> Dict[str, Row]:
        for port in self._tables["Port"].values():
            row = rows.get(text.string(port["name"]))
            if row and row.tag == text.number(port["tag"]):
                trunks = tuple(
                    int(each) for each in text.members(port.get("trunks", "")) if text.number(each) is not None
                )
                rows[row.name] = row._replace(vlan_mode=text.string(port.get("vlan_mode", "")), trunks=trunks)
        return rows

    def has_every_row_of(self, bridge: str) -> bool:
        return self.is_whole or bridge in self._show.closed_bridges

    @property
    def datapath_ids(self) -> Dict[str, str]:
        bridges = self._tables["Bridge"].values()
        return {text.string(each["name"]): text.string(each.get("datapath_id", "")) for each in bridges}

    @property
    def lacks_controller(self) -> bool:
        """Every output that shows the bridge's controllers has none of them connected."""
        states = [self._show.is_connected[self._bridge]] if self._bridge in self._show.is_connected else []
        for bridge in (each for each in self._tables["Bridge"].values() if text.string(each["name"]) == self._bridge):
            named = list(_referred(bridge, "controller", self._tables["Controller"]))
            states += [each["is_connected"] != "false" for each in named if each and all(named)]
        return bool(states) and not any(states)

    @property
    def loose_qos(self) -> Optional[List[LooseQos]]:
        """None if the tables that would tell were not seen whole."""
        if not (self._has_qos and self._tables_are_whole):
            return None
        tables = self._tables
        used: Set[str] = {text.string(port["qos"]) for port in tables["Port"].values()}
        used.update(queue for qos in tables["QoS"].values() for queue in text.mapping(qos["queues"]).values())
        return [LooseQos(table, uuid) for table in ("QoS", "Queue") for uuid in tables[table] if uuid not in used]
