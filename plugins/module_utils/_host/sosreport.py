"""A sosreport, or pasted output, as one look at a host."""

import os
import re
import time
from typing import Dict, List, NamedTuple, Optional, Set, Tuple

from .._core import settings
from .._core.errors import Failure
from .._core.flow import FlowDump, parse_flows
from .._core.snapshot import LooseQos, Row, Snapshot
from .._core.topology import is_ovns, links_of
from . import dump_text, libvirt_text, ovsdb, pasted
from . import vsctl_text as text
from .sos_files import read_files
from .switch import switch_ports

# Sunbeam prefixes these names, and the options in them vary with the version of sos.
_PATTERNS = {
    "flows": r"ovs-ofctl_[^/]*dump-flows[^/]*$",
    "ports": r"ovs-ofctl_[^/]*(dump-ports-desc|show)_[^/]+$",
    "interfaces": r"ovs-vsctl_[^/]*list_[Ii]nterface$",
    "port rows": r"ovs-vsctl_[^/]*list_[Pp]ort$",
    "show": r"ovs-vsctl_[^/]*show$",
    "root": r"ovs-vsctl_[^/]*list_[Oo]pen_v[Ss]witch(_\.)?$",
    "database": r"ovsdb-client_-f_list_dump$",
    "domains": r"(^|/)etc/libvirt/qemu/[^/]+\.xml$|^[^/]+\.xml$|virsh_[^/]*dumpxml[^/]*$",
    "domain list": r"virsh_(-[^/]*_)?list(_--all)?$",
    "devices": r"(^|[/.])ip_(-[ds]\w*_)*(a|addr|address|l|link)(_show)?$",
}
_DUMP_OF = re.compile(r"dump-flows_(?:-O_?OpenFlow\w\w_|--[\w-]+?_)*(.+?)(?:_--[\w-]+)?$")
_PORTS_OF = re.compile(r"(?:dump-ports-desc|show)_(.+)$")


class Dump(NamedTuple):
    text: str
    is_partial: bool  # By its name or its command.


class Sosreport:
    def __init__(self, chosen: settings.Recorded) -> None:
        self.notes = ["A sosreport is one look, taken over minutes. Confirm on the host before you act."]
        self._path, self._bridge = chosen.path, chosen.bridge
        wanted = re.compile("|".join(_PATTERNS.values()))
        self._files = read_files(chosen.path, chosen.member, wanted, chosen.max_bytes, self.notes)
        self._database = text.tables("".join(self._texts("database")[:1]))
        self._shown = text.shown_rows("".join(self._texts("show")))
        self._ports = self._port_lists()
        self._rows, rows_are_whole = self._listed_rows()
        # One list of ports that may be cut short is no ground to call a number dead.
        self.knows_every_port = rows_are_whole or (bool(self._rows) and self._bridge in self._ports)
        if not self._rows and any(row.bridge == self._bridge for row in self._shown.values()):
            self._rows = self._rows_of_show()
        if not self._rows and self._bridge not in self._ports:
            raise Failure(
                f"{self._path} has no list of the ports of {self._bridge}, so nothing can be judged. Check the path "
                "and the bridge. Give a sosreport with the openvswitch plugin, as a folder, a tar or a zip archive, "
                "or the output of `ovs-vsctl show` and `ovs-ofctl --names dump-flows`."
            )
        if not rows_are_whole:
            self.notes.append("The Interface rows are missing or incomplete, so not all rows were judged.")

    def _names(self, kind: str) -> List[str]:
        """The best first."""
        names = [name for name in self._files if re.search(_PATTERNS[kind], name.replace(pasted.CUT, ""))]
        return sorted(names, key=lambda name: (name.startswith(pasted.UNNAMED), "OpenFlow13" not in name, name))

    def _texts(self, kind: str) -> List[str]:
        return [self._files[name] for name in self._names(kind) if pasted.CUT not in name]

    def _port_lists(self) -> Dict[str, Dict[int, str]]:
        """By bridge."""
        lists: Dict[str, Dict[int, str]] = {}
        for name in self._names("ports"):
            bridge = _PORTS_OF.search(name)
            if bridge and "addr:" in self._files[name]:
                lists.setdefault(bridge.group(1), {}).update(switch_ports(self._files[name]))
        return lists

    def _listed_rows(self) -> Tuple[List[Row], bool]:
        shown, database = self._shown, self._database
        placed = {name: (row.bridge, row.tag) for name, row in shown.items()}
        listed = text.records("".join(self._texts("interfaces")))
        interfaces = {r["_uuid"]: r for r in database.get("Interface", []) + listed if text.is_whole_interface(r)}
        ports = {
            port["_uuid"]: port for port in database.get("Port", []) + text.records("".join(self._texts("port rows")))
        }
        port_of = {uuid: port for port in ports.values() for uuid in text.members(port.get("interfaces", ""))}
        for bridge in database.get("Bridge", []):
            for port in (ports.get(uuid, {}) for uuid in text.members(bridge.get("ports", ""))):
                for uuid in set(text.members(port.get("interfaces", ""))) & interfaces.keys():
                    place = (text.string(bridge["name"]), text.number(port.get("tag", "")))
                    placed.setdefault(text.string(interfaces[uuid]["name"]), place)
        rows = []
        for uuid, interface in interfaces.items():
            name = text.string(interface["name"])
            if name in placed:
                config = text.mapping(port_of.get(uuid, {}).get("other_config", ""))
                rows.append(text.row(interface, *placed[name])._replace(port_config=config))
        if not any(row.bridge == self._bridge for row in rows):
            return [], False
        found = {row.name for row in rows}
        numbered = [self._numbered(row, {}) for name, row in shown.items() if name not in found]
        return rows + numbered, found >= placed.keys() and len(rows) == len(interfaces)

    def _numbered(self, row: Row, numbers: Dict[str, int]) -> Row:
        listed = next((number for number, name in self._ports.get(row.bridge, {}).items() if name == row.name), None)
        return row._replace(ofport=-1 if "could not" in row.error else listed or numbers.get(row.name))

    def _rows_of_show(self) -> List[Row]:
        """On a terminal, ovs-ofctl names the ports that exist, so a bare number is a dead one."""
        rows = []
        for bridge in {row.bridge for row in self._shown.values()}:
            own = [row for row in self._shown.values() if row.bridge == bridge]
            dump = "".join(each.text for each in self._dumps(bridge)[:1])
            named, names = dump_text.names_in(dump), [row.name for row in own]
            has_numbers = not named.isdisjoint(names) or not re.search("in_port=|output:", dump)
            numbers = {} if bridge in self._ports or not has_numbers else dump_text.numbers_from_flows(dump, names)
            rows += [self._numbered(row, numbers) for row in own]
            if bridge == self._bridge and bridge in self._ports:
                self.knows_every_port = all(row.ofport or row.name == bridge for row in rows[-len(own) :])
            elif bridge == self._bridge and not numbers:
                raise Failure(
                    f"The flows of {bridge} in {self._path} name ports by number, and nothing lists the numbers. "
                    f"Add the output of `ovs-ofctl show {bridge}`, or dump the flows with --names."
                )
            elif bridge == self._bridge:
                tagged = [row.name for row in own if row.is_enabled and not row.error]
                is_listed = all(name in numbers or name.isupper() for name in named)
                self.knows_every_port = is_listed and not dump_text.could_be_live(dump, numbers, tagged)
        return rows

    def _bridge_of(self, name: str) -> str:
        """Of a dump with no command above it, the file's name may say."""
        if not name.startswith(pasted.UNNAMED):
            found = _DUMP_OF.search(name.replace(pasted.CUT, ""))
            return found.group(1) if found else self._bridge
        bridges = sorted({row.bridge for row in self._shown.values()}, key=len, reverse=True)
        by_content = "br-tun" if "actions=learn(table=20" in self._files[name] else self._bridge
        return next((bridge for bridge in bridges if bridge in os.path.basename(name)), by_content)

    def _dumps(self, bridge: str) -> List[Dump]:
        names = [name for name in self._names("flows") if self._bridge_of(name) == bridge]
        names = [name for name in names if not name.startswith(pasted.UNNAMED)] or sorted(
            names, key=lambda name: -len(self._files[name])
        )
        return [Dump(self._files[name], pasted.CUT in name) for name in names if dump_text.is_dump(self._files[name])]

    def _best_dump(self, bridge: str) -> Optional[Tuple[List[str], str]]:
        """Its lines, and how it is cut."""
        numbers = {name: number for number, name in self._ports.get(bridge, {}).items()}
        numbers.update((row.name, row.ofport) for row in self._rows if row.ofport and row.bridge == bridge)
        cut = []
        for dump in self._dumps(bridge):
            lines = dump_text.with_numbers(dump.text, numbers)
            sign = "only a part of it was kept" if dump.is_partial else dump_text.how_it_is_cut(lines)
            if not sign:
                return lines, ""
            cut.append((lines, sign))
        return max(cut, key=lambda each: len(each[0]), default=None)

    def _no_flows(self) -> Failure:
        texts = [self._files[name] for name in self._names("flows") if self._bridge_of(name) == self._bridge]
        said = " ".join("".join(texts[:1]).split())[:200]
        return Failure(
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
        ids = text.mapping(roots[0].get("external_ids", "")) if roots else {}
        own, has_ovn_remote = self._best_dump(self._bridge), "ovn-remote" in ids
        if own is None and not has_ovn_remote:
            raise self._no_flows()
        lines, sign = own or ([], "")
        flows = FlowDump(lines)
        if sign:
            flows.unreadable.clear()  # The cut is reported by itself.
        is_ovn = own is None or is_ovns(
            has_ovn_remote or (not roots and flows.has_ovn_flows), flows, self._rows, self._bridge
        )
        bridges = set() if is_ovn else {link.bridge for link in links_of(self._rows, self._bridge)} - {""}
        numbered = {bridge for bridge in bridges if all(r.ofport for r in self._rows if r.bridge == bridge != r.name)}
        others = {bridge: dump for bridge, dump in zip(numbered, map(self._best_dump, numbered)) if dump}
        signs = {self._bridge: sign, **{bridge: sign for bridge, (_lines, sign) in others.items()}}
        return Snapshot(
            bridge=self._bridge,
            flows=FlowDump() if is_ovn else flows,
            switch_ports=frozenset(self._ports.get(self._bridge, ())),
            rows=_with_macs([row for row in self._rows if row.bridge == self._bridge], flows),
            other_rows=[row for row in self._rows if row.bridge != self._bridge],
            loose_qos=self._loose_qos(),
            is_ovn=is_ovn,
            taken_at=time.time(),
            hostname=ids.get("hostname", ""),
            other_flows={bridge: parse_flows(lines) for bridge, (lines, sign) in others.items() if not sign},
            cut_dumps={bridge: sign for bridge, sign in signs.items() if sign and not is_ovn},
            datapath_ids={
                text.string(each.get("name", "")): text.string(each.get("datapath_id", ""))
                for each in self._database.get("Bridge", [])
            },
            awaits_flows=ovsdb.awaits_flows(text.mapping(roots[0].get("other_config", ""))) if roots else None,
            has_ovn_remote=has_ovn_remote,
        )

    def domain_descriptions(self) -> List[str]:
        """virsh's come last, and count: they show a domain as it runs."""
        names = sorted(self._names("domains"), key=lambda name: "virsh_" in name)
        return [
            xml
            for name in names
            for xml in libvirt_text.descriptions(self._files[name]) or [self._files[name]] * ("libvirt/qemu" in name)
        ]

    def domain_list(self) -> str:
        return "".join(self._texts("domain list"))

    def device_list(self) -> str:
        return "".join(self._texts("devices"))


def _with_macs(rows: List[Row], flows: FlowDump) -> List[Row]:
    """Without external_ids, a port's MAC is the one that its flows let it send from."""
    if all(row.has_ids for row in rows):
        return rows
    sources = [(number, mac) for mac, numbers in flows.senders.items() for number in numbers]
    sources += [(flow.in_port or 0, flow.fields["dl_src"]) for flow in flows.others if "dl_src=" in flow.match]
    # Neutron's own prefix goes before an address pair's MAC.
    macs = dict(sorted(sources, key=lambda source: source[1].startswith("fa:16:3e")))
    return [
        row._replace(external_ids={"attached-mac": macs[row.ofport]})
        if not row.has_ids and row.is_neutron_port and row.ofport and row.ofport in macs
        else row
        for row in rows
    ]
