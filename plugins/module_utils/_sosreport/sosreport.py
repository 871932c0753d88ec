"""A sosreport, or pasted output, as one look at a host."""

import time
from typing import Dict, Iterator, List, Optional, Set

from .._base.errors import Failure
from .._base.names import PORT_NAME
from .._base.text import listed
from .._model import ovsdb, parts
from .._model.domain import descriptions_in
from .._model.flow import FlowDump, parse_flows
from .._model.snapshot import Row, Snapshot
from .._model.topology import is_ovns, links_of
from .._settings.groups import RecordingSettings
from . import outputs
from . import vsctl_text as text
from .outputs import Output
from .recorded_bridge import RecordedBridge, dumps_by_bridge
from .recorded_rows import RecordedRows
from .sos_files import read_outputs

_NO_INTERFACES = "no output of `ovs-vsctl list Interface`"


class Sosreport:
    def __init__(self, settings: RecordingSettings) -> None:
        self.notes = ["A sosreport is one look, taken over minutes. Confirm on the host before you act."]
        self._path, self._name = settings.path, settings.bridge
        self._outputs = read_outputs(settings.path, settings.member, settings.max_bytes, self.notes)
        self.is_made_by_sos = any("sos_commands/" in each.file_name for each in self._outputs)
        self._recorded = RecordedRows(self._outputs, self._name)
        self._dumps = dumps_by_bridge(self._of_kind(outputs.FLOWS), self._recorded, self._name)
        self._bridges = {
            name: RecordedBridge(name, self._recorded, self._dumps.get(name, ()), name == self._name)
            for name in sorted({self._name, *(row.bridge for row in self._recorded.rows.values())} - {""})
        }
        self._own = self._bridges[self._name]
        self._rows = [row for bridge in self._bridges.values() for row in bridge.rows]
        self._require_ports()
        # Then a port that only one list has came or went while sos ran.
        self._is_whole_report = self._recorded.is_whole and any(row.has_ids for row in self._own.rows)

    def _of_kind(self, kind: str) -> List[Output]:
        return [each for each in self._outputs if each.kind == kind]

    def _require_ports(self) -> None:
        own, has_list = self._own, self._name in self._recorded.port_lists
        if not own.rows and not has_list and self._recorded.has_conf_db:
            raise Failure(
                f"{self._path} lists the ports of {self._name} only in conf.db, which may be older than the flows. "
                f"Add the output of `ovs-ofctl show {self._name}`."
            )
        if not own.rows and not has_list:
            raise Failure(
                f"{self._path} has no list of the ports of {self._name}, so nothing can be judged. Check the path "
                "and the bridge. Give a sosreport with the openvswitch plugin, as a folder, a tar or a zip archive, "
                "or the output of `ovs-vsctl show` and `ovs-ofctl --names dump-flows`."
            )
        if own.unnumbered and not own.numbers:
            raise Failure(
                f"The flows of {self._name} in {self._path} name ports by number, and nothing lists the numbers. "
                f"Add the output of `ovs-ofctl show {self._name}`, or dump the flows with --names."
            )

    def _missing_ports(self) -> str:
        """Why the list of the integration bridge's ports is known to be incomplete, if it is."""
        own = self._own
        if not own.rows:
            return "there is no output of `ovs-vsctl show`"
        if own.unlisted and not self._is_whole_report:
            return f"the output of `ovs-vsctl show` lacks {listed(own.unlisted)}"
        if own.unnumbered and not self._is_whole_report:
            return f"no output of `ovs-ofctl show {self._name}` has the number of {listed(own.unnumbered)}"
        doubtful = sorted(own.doubtful_numbers)
        return f"nothing shows whether a port has ofport {listed(map(str, doubtful))}" if doubtful else ""

    def _unseen(self) -> Dict[str, str]:
        own, missing_ports = self._own, self._missing_ports()
        unlisted = [name for bridge in self._bridges.values() for name in bridge.unlisted]
        unlisted = list(filter(PORT_NAME.fullmatch, unlisted)) if self._is_whole_report else unlisted
        unseen = {parts.EVERY_PORT: missing_ports} if missing_ports else {}
        if not own.rows:
            unseen[parts.EVERY_ROW] = missing_ports
        elif unlisted:
            unseen[parts.EVERY_ROW] = f"the output of `ovs-vsctl show` lacks {listed(unlisted)}"
        elif not self._recorded.is_whole:
            unseen[parts.EVERY_ROW] = "the output of `ovs-vsctl show` may be only a part"
        names = {row.name for row in self._rows}
        # Open vSwitch gives an error to a patch port whose peer does not exist.
        peers = [row.peer for row in self._rows if row.peer and row.peer not in names and not row.error]
        if (unlisted or not self._recorded.is_whole) and (peers or not any(row.peer for row in self._rows)):
            unseen[parts.PEERS] = unseen[parts.EVERY_ROW]
        if own.dump and own.dump.open_end:
            unseen[parts.DUMP_END] = f"the dump of {self._name} may be cut, or a flow is lost: {own.dump.open_end}"
        if self._recorded.loose_qos is None:
            unseen[parts.QOS_ROWS] = "there is no conf.db that is up to date"
        return unseen

    def _gaps(self, rows: List[Row], partial: Set[str]) -> Iterator[str]:
        for bridge in sorted(partial - {self._name}):
            yield (
                f"Not checked: whether {bridge} has lost an uplink or a tunnel, because `ovs-vsctl show` may list "
                "only a part of it."
            )
        ports = [row for row in rows if row.is_live and row.is_neutron_port and row.is_enabled]
        tags = {row.tag or 0 for row in ports} - {row.tag for row in ports if row.port_config is not None}
        if tags:
            yield (
                f"Not checked: the per-network flows of local VLAN {listed(map(str, sorted(tags)))}, because no "
                "conf.db and no output of `ovs-vsctl list Port` says which network that is."
            )
        bare = [row.name for row in self._rows if not row.has_ids]
        if bare:
            which = "the ports" if len(bare) == len(self._rows) else listed(bare)
            yield f"Not checked: the links and the owners of {which}, because {_NO_INTERFACES} has them."
        elif rows and not any(row.link_state for row in rows):
            yield f"Not checked: the links of the ports, because {_NO_INTERFACES} has them."

    def snapshot(self) -> Snapshot:
        own, root, unseen = self._own, self._recorded.root, self._unseen()
        ids = text.mapping(root["external_ids"]) if root else {}
        has_ovn_remote = "ovn-remote" in ids
        if own.dump is None and not has_ovn_remote:
            said = " ".join("".join(each.text for each in self._dumps[self._name][:1]).split())[:200]
            raise Failure(
                f"{self._path} has no flows of {self._name}{f' (the dump says: {said})' if said else ''}. Add the "
                f"output of `ovs-ofctl dump-flows {self._name}`, or collect the report again while the switch answers."
            )
        flows = FlowDump(own.lines)
        may_be_ovns = has_ovn_remote or (not root and flows.has_ovn_flows)
        is_ovn = own.dump is None or is_ovns(may_be_ovns, flows, self._rows, self._name)
        linked = set() if is_ovn else {self._name, *(link.bridge for link in links_of(self._rows, self._name))} - {""}
        read = {name: each for name, each in self._bridges.items() if name in linked}
        read = {name: each for name, each in read.items() if each is own or not each.unnumbered}
        cut = {name: bridge.dump.cut for name, bridge in read.items() if bridge.dump and bridge.dump.cut}
        whole = {name: bridge for name, bridge in read.items() if bridge.dump and name not in cut}
        partial = {name for name in self._bridges if not self._recorded.has_every_row_of(name)}
        # Without every patch port, a network's type would lead to the wrong bridge.
        rows = own.rows if self._recorded.is_whole else [row._replace(port_config=None) for row in own.rows]
        return Snapshot(
            bridge=self._name,
            flows=FlowDump() if is_ovn else flows,
            switch_ports=frozenset(own.numbers | own.doubtful_numbers),
            rows=_with_macs(rows, flows),
            other_rows=[row for row in self._rows if row.bridge != self._name],
            loose_qos=self._recorded.loose_qos or [],
            is_ovn=is_ovn,
            taken_at=time.time(),
            hostname=ids.get("hostname", ""),
            other_flows={name: parse_flows(each.lines) for name, each in whole.items() if each is not own},
            cut_dumps=cut,
            port_flags={
                (bridge, number): flags
                for bridge, ports in self._recorded.port_lists.items()
                for number, flags in ports.flags.items()
            },
            datapath_ids=self._recorded.datapath_ids,
            awaits_flows=ovsdb.awaits_flows(text.mapping(root["other_config"])) if root else None,
            has_ovn_remote=has_ovn_remote,
            lacks_controller=self._recorded.lacks_controller,
            unseen=unseen,
            partial_bridges=partial,
            gaps=[] if is_ovn else list(self._gaps(rows, partial & linked)),
        )

    def whole_dumps(self) -> Dict[str, List[str]]:
        """By bridge, with each port as its number."""
        whole = (item for item in self._bridges.items() if item[1].dump and not item[1].dump.cut)
        return {name: bridge.lines for name, bridge in whole if bridge is self._own or not bridge.unnumbered}

    def domain_descriptions(self) -> List[str]:
        """virsh's come last, and count: they show a domain as it runs. A file with no whole one is damaged."""
        files = sorted(self._of_kind(outputs.DOMAINS), key=lambda each: "libvirt/qemu" not in each.file_name)
        described = (each for each in files if "libvirt/qemu" in each.file_name or "<domain" in each.text)
        return [xml for each in described for xml in descriptions_in(each.text) or [each.text]]

    def connections(self) -> Optional[str]:
        tables = self._of_kind(outputs.CONNECTIONS)
        return "".join(each.text for each in tables) if tables else None

    def domain_list(self) -> str:
        return "".join(each.text for each in self._of_kind(outputs.DOMAIN_LIST) if not each.is_partial)

    def device_list(self) -> str:
        whole = (each for each in self._of_kind(outputs.DEVICES) if not each.is_partial)
        return "".join(each.text for each in whole if not outputs.ELISION.search(each.text))


def _with_macs(rows: List[Row], flows: FlowDump) -> List[Row]:
    """Without external_ids, a port's MAC is the one that its flows let it send from."""
    if all(row.has_ids for row in rows):
        return rows
    sources = [(number, mac) for mac, numbers in flows.senders.items() for number in numbers]
    sources += [(flow.in_port or 0, flow.fields["dl_src"]) for flow in flows.others if "dl_src=" in flow.match]
    # Neutron's own prefix goes before an address pair's MAC.
    macs = dict(sorted(sources, key=lambda source: source[1].startswith("fa:16:3e")))
    bare = {row.name: macs.get(row.ofport or -1) for row in rows if not row.has_ids and row.is_neutron_port}
    ids = {name: {"attached-mac": mac} for name, mac in bare.items() if mac}
    return [row._replace(external_ids=ids.get(row.name, row.external_ids)) for row in rows]
