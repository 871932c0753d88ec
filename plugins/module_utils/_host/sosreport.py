"""A sosreport as one look at a bridge."""

import re
import time
from typing import Dict, List, Match, Set, Tuple

from .._core.errors import Failure
from .._core.flow import FlowDump, parse_flow
from .._core.snapshot import LooseQos, Row, Snapshot
from . import vsctl_text as text
from .sos_files import read_files
from .switch import switch_ports

_PORT_NAME = re.compile(r'(in_port=|output:)("(?:[^"\\]|\\.)*"|[A-Za-z][\w.-]*(?![\w.\[-]))')


def _patterns(bridge: str) -> Dict[str, str]:
    """Sunbeam prefixes these names, and the options in them vary with the version of sos."""
    name = re.escape(bridge)
    return {
        "flows": rf"ovs-ofctl_[^/]*dump-flows_[^/]*?(?<=_){name}(_--[\w-]+)?$",
        "ports": rf"ovs-ofctl_[^/]*(dump-ports-desc|show)_{name}$",
        "interfaces": r"ovs-vsctl_[^/]*list_[Ii]nterface$",
        "show": r"ovs-vsctl_[^/]*show$",
        "root": r"ovs-vsctl_[^/]*list_[Oo]pen_v[Ss]witch$",
        "database": r"ovsdb-client_-f_list_dump$",
        "domains": r"(^|/)etc/libvirt/qemu/[^/]+\.xml$",
    }


class Sosreport:
    def __init__(self, path: str, bridge: str, max_bytes: int) -> None:
        self.notes = ["A sosreport is one look, taken over minutes. Confirm on the host before you act."]
        self._path = path
        self._bridge = bridge
        self._patterns = _patterns(bridge)
        self._files = read_files(path, re.compile("|".join(self._patterns.values())), max_bytes)
        self._database = text.tables("".join(self._texts("database")[:1]))
        self._ports = {n: name for listing in self._texts("ports") for n, name in switch_ports(listing).items()}
        self._has_port_list = any("addr:" in listing for listing in self._texts("ports"))
        self._rows, rows_are_whole = self._read_rows()
        # One list of ports that may be cut short is no ground to call a number dead.
        self.knows_every_port = rows_are_whole or (bool(self._rows) and self._has_port_list)
        if not self._rows and not self._has_port_list:
            raise Failure(
                f"{path} has no list of the ports of {bridge}, so nothing can be judged. "
                "Check the path and the bridge, or collect the report again with the openvswitch plugin."
            )
        if not rows_are_whole:
            self.notes.append("The Interface rows are missing or incomplete, so not all rows were judged.")

    def _texts(self, kind: str) -> List[str]:
        names = [name for name in self._files if re.search(self._patterns[kind], name)]
        return [self._files[name] for name in sorted(names, key=lambda name: ("OpenFlow13" not in name, name))]

    def _read_rows(self) -> Tuple[List[Row], bool]:
        placed = text.placements("".join(self._texts("show")))
        listed = text.records("".join(self._texts("interfaces")))
        interfaces = {r["_uuid"]: r for r in self._database.get("Interface", []) + listed if text.is_whole_interface(r)}
        ports = {port["_uuid"]: port for port in self._database.get("Port", [])}
        port_of = {}
        for bridge in self._database.get("Bridge", []):
            for port in (ports.get(uuid, {}) for uuid in text.members(bridge.get("ports", ""))):
                for uuid in set(text.members(port.get("interfaces", ""))) & interfaces.keys():
                    name = text.string(interfaces[uuid]["name"])
                    placed.setdefault(name, (text.string(bridge["name"]), text.number(port.get("tag", ""))))
                    port_of[name] = port
        rows = []
        for interface in interfaces.values():
            name = text.string(interface["name"])
            if name in placed:
                config = text.mapping(port_of.get(name, {}).get("other_config", ""))
                rows.append(text.row(interface, *placed[name])._replace(port_config=config))
        ours = {name for name, (bridge, _tag) in placed.items() if bridge == self._bridge}
        whole = bool(ours) and {row.name for row in rows} >= placed.keys() and len(rows) == len(interfaces)
        return rows if any(row.bridge == self._bridge for row in rows) else [], whole

    def _read_flows(self) -> FlowDump:
        numbers = {name: number for number, name in self._ports.items()}
        numbers.update((row.name, row.ofport) for row in self._rows if row.ofport and row.bridge == self._bridge)

        def numbered(found: Match[str]) -> str:
            return found.group(1) + str(numbers.get(text.string(found.group(2)), found.group(2)))

        for dump in self._texts("flows"):
            lines = _PORT_NAME.sub(numbered, dump).splitlines()
            if any(map(parse_flow, lines)):
                return FlowDump(lines)
        said = " ".join("".join(self._texts("flows")[:1]).split())[:200]
        raise Failure(
            f"{self._path} has no flows of {self._bridge}"
            + (f" (the dump says: {said})" if said else "")
            + ". Collect the report again while ovs-vswitchd answers."
        )

    def _loose_qos(self) -> List[LooseQos]:
        tables = self._database
        used: Set[str] = {port.get("qos", "") for port in tables.get("Port", [])}
        used.update(queue for qos in tables.get("QoS", []) for queue in text.mapping(qos.get("queues", "")).values())
        return [LooseQos(t, r["_uuid"]) for t in ("QoS", "Queue") for r in tables.get(t, []) if r["_uuid"] not in used]

    def snapshot(self) -> Snapshot:
        roots = text.records("".join(self._texts("root"))) + self._database.get("Open_vSwitch", [])
        settings = text.mapping(roots[0].get("external_ids", "")) if roots else {}
        is_ovn = "ovn-remote" in settings
        return Snapshot(
            bridge=self._bridge,
            flows=FlowDump() if is_ovn else self._read_flows(),
            switch_ports=frozenset(self._ports),
            rows=[row for row in self._rows if row.bridge == self._bridge],
            other_rows=[row for row in self._rows if row.bridge != self._bridge],
            loose_qos=self._loose_qos(),
            is_ovn=is_ovn,
            taken_at=time.time(),
            hostname=settings.get("hostname", ""),
        )

    def domain_descriptions(self) -> List[str]:
        return self._texts("domains")
