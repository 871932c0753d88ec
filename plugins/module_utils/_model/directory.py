"""Turns any name of a VM into its ports, from all that one host can see or has been told."""

import re
from collections import defaultdict
from typing import Any, Dict, Iterable, Iterator, List, Mapping, NamedTuple, Sequence, Set, Tuple

from .._base import names
from .._base.errors import Failure
from .domain import Domain
from .flow import Flow
from .snapshot import Row, Snapshot
from .tables import ARP_SPOOF

_OWN_ADDRESS = re.compile(r"(?:arp_spa|nw_src|ipv6_src|nd_target)=([0-9a-f.:]+)(?![0-9a-f.:/])")
_SOURCE_MAC = re.compile(r"dl_src=([0-9a-f:]{17})")
_ANSWERS_WITH = re.compile(r"load:0x([0-9a-f]{1,12})->NXM_NX_ARP_SHA|set_field:([0-9a-f:]{17})->arp_sha")


class VmPort(NamedTuple):
    """What one source knows of a port. It has a MAC, unless pasted text shows no more than its row's name."""

    mac: str
    port_id: str = ""
    instance_id: str = ""
    network_id: str = ""
    ips: Sequence[str] = ()
    labels: Sequence[str] = ()  # The names of its VM and its devices, and its floating IPs.
    bound_to: str = ""  # According to Neutron.

    @property
    def names(self) -> Set[str]:
        known = [self.mac, self.port_id, self.instance_id, *self.ips, *self.labels]
        return names.normal([*known, *names.port_names(self.port_id)])

    def is_same_as(self, other: "VmPort") -> bool:
        """A trunk's subport, or a port of another network, may have the same MAC."""
        if not self.mac or not other.mac:
            return any(map(names.PORT_NAME.fullmatch, self.names & other.names))
        return self.mac == other.mac and (not self.port_id or not other.port_id or self.port_id == other.port_id)

    def joined(self, other: "VmPort") -> "VmPort":
        texts = {name: ours or theirs for name, ours, theirs in zip(self._fields, self, other)}
        lists = {name: list(dict.fromkeys([*getattr(self, name), *getattr(other, name)])) for name in ("ips", "labels")}
        return read_port({**texts, **lists})


def port_of_row(row: Row) -> VmPort:
    return VmPort(row.mac, row.port_id, row.instance_id, labels=[row.name])


def read_port(given: Mapping[str, Any]) -> VmPort:
    try:
        return VmPort(**given)
    except TypeError as error:
        raise Failure(f"known_vms is not what ovs_vm_info or find_vms returns ({error}).") from error


def merged(ports: Iterable[VmPort]) -> List[VmPort]:
    by_mac: Dict[str, List[VmPort]] = defaultdict(list)
    for port in sorted(ports, key=lambda port: (not port.mac, not port.port_id)):
        same = (mac for mac, known in by_mac.items() if any(map(port.is_same_as, known)))
        known = by_mac[port.mac or next(same, "")]
        index = next((index for index, other in enumerate(known) if other.is_same_as(port)), None)
        if index is None:
            known.append(port)
        else:
            known[index] = known[index].joined(port)
    return [port for ports in by_mac.values() for port in ports]


def _addresses(snapshot: Snapshot) -> Iterator[Tuple[int, str, str]]:
    """The ofport, the MAC if the flow has one, and an address that port security lets it send from."""
    for ofport, lines in snapshot.flows.lines_by_reg5.items():
        for line in lines:
            source = "dl_src=" in line and _SOURCE_MAC.search(line)
            if source:
                yield from ((ofport, source.group(1), address) for address in _OWN_ADDRESS.findall(line))
    for flow in snapshot.flows.others:
        if flow.table == ARP_SPOOF and flow.in_port:
            yield from ((flow.in_port or 0, "", address) for address in _OWN_ADDRESS.findall(flow.match))


def arp_addresses(snapshot: Snapshot, row: Row) -> List[str]:
    """The IPv4 addresses that the native firewall lets a port announce. Only that port's flows are read."""
    lines = snapshot.flows.lines_by_reg5.get(row.ofport or 0, ()) if row.bridge == snapshot.bridge else ()
    own = (line for line in lines if "arp_spa=" in line and f"dl_src={row.mac}" in line)
    return sorted({address for line in own for address in _OWN_ADDRESS.findall(line)})


def arp_answer(flow: Flow) -> str:
    """The MAC with which this flow answers, if it does."""
    answer = _ANSWERS_WITH.search(flow.actions)
    return "".join(names.normal([answer.group(2) or answer.group(1).zfill(12)])) if answer else ""


def ports_of_switch(snapshot: Snapshot) -> Iterator[VmPort]:
    ips: Dict[int, Set[str]] = defaultdict(set)
    live = snapshot.live_ofports
    for ofport, mac, address in _addresses(snapshot):
        if address not in ("0.0.0.0", "::"):
            ips[ofport].add(address)
            if mac and ofport not in live:
                yield VmPort(mac, ips=[address])
    for row in (row for row in snapshot.every_row if row.mac or row.is_neutron_port):
        own = ips.get(row.ofport or 0, set()) if row.bridge == snapshot.bridge else set()
        network = (row.port_config or {}).get("net_uuid", "")
        addresses = sorted(own, key=lambda address: (":" in address, address.startswith("fe80"), address))
        yield port_of_row(row)._replace(network_id=network, ips=addresses)
    for flow in (flow for flows in snapshot.other_flows.values() for flow in flows if "arp_tpa=" in flow.match):
        if arp_answer(flow):  # The ARP responder knows other hosts' ports.
            yield VmPort(arp_answer(flow), ips=[flow.fields["arp_tpa"]])


def ports_of_domain(domain: Domain) -> Iterator[VmPort]:
    for each in domain.interfaces:
        labels = list(filter(None, (domain.display_name, domain.name, each.device)))
        yield VmPort(each.mac, each.port_id, domain.uuid, "", each.ips, labels)


class Directory:
    def __init__(self, ports: Iterable[VmPort]) -> None:
        self.ports = merged(ports)
        self._by_name: Dict[str, List[VmPort]] = defaultdict(list)
        for port in self.ports:
            for name in port.names:
                self._by_name[name].append(port)

    def find(self, name: str) -> List[VmPort]:
        found = [port for normal in names.normal([name]) for port in self._by_name.get(normal, ())]
        if not found and names.UUID.fullmatch(name.lower()):  # A row is named after the start of its port's id.
            rows = sorted(names.port_names(name.lower()))
            return [port for row in rows for port in self._by_name.get(row, ()) if not port.port_id]
        return found

    def widened(self, given: Iterable[str]) -> Set[str]:
        """With the MAC of each port that is named, since its leftovers may be known by that alone."""
        ports = [port for name in given for port in self.find(name)]
        return names.normal([*given, *(port.mac or port.labels[0] for port in ports if port.mac or port.labels)])
