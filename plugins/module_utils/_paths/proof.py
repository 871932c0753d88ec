"""Has the switch trace every path of a host, and collects what fails."""

import itertools
import re
from typing import AbstractSet, Dict, Iterable, Iterator, List, Mapping, NamedTuple, Optional, Sequence, Set, Tuple

from .._model import shapes
from .._model.snapshot import Row, Snapshot
from .._model.topology import TUNNEL_TYPES, Topology
from .._model.wiring import Wiring
from . import batches
from .blame import Blamer, Failure
from .endpoints import Endpoint, endpoints
from .faults import Judge
from .packets import Packet, Path, Planner
from .segments import segments
from .trace import Trace

_BRIDGE = re.compile(r"[ \t]+(\S+):")
_PORT = re.compile(r"[ \t]+\S+ ([0-9]+)/([0-9]+):.*")
_MAC = re.compile(r"dl_(?:src|dst)=([0-9a-f:]{17})(?!/)")


class Untraceable(Exception):
    """Its message says why, in words that follow "because"."""


class Tracer:
    """An ovs-vswitchd that answers: the host's own, or one that replays a recording."""

    def datapath(self) -> str:
        """What `dpif/show` prints."""
        raise NotImplementedError

    def traces(self, packets: Iterable[Packet]) -> Iterator[str]:
        """In the same order. One that the switch refuses, as when its bridge has just gone, is empty."""
        raise NotImplementedError

    def connections(self, zone: int) -> Optional[str]:
        """What `dpctl/dump-conntrack` prints of at least this zone. None if that is not known."""
        raise NotImplementedError


class Scope(NamedTuple):
    has_l2population: Optional[bool] = None  # None where the agent's settings are not known.
    macs: Optional[AbstractSet[str]] = None  # Trace only the ports that have one of these, and keep their traces.


class Proof(NamedTuple):
    ports: Mapping[str, Endpoint] = {}  # Those that were traced, by the names of their rows.
    failures: Sequence[Failure] = ()
    kept: Sequence[Tuple[Path, Trace]] = ()
    has_ports: bool = False  # The host has some that can be traced, whether or not they were asked for.
    routers: Sequence[Endpoint] = ()  # The ports of distributed routers.
    routed: AbstractSet[str] = frozenset()  # The names of the ports whose own MAC has some flow of DVR's.
    unanswered: int = 0  # Traces that the switch refused. Their ports do not count as traced.

    @property
    def hurt(self) -> Set[str]:
        return {row.name for failure in self.failures for row in failure.hurts}

    @property
    def passed(self) -> Set[str]:
        return self.ports.keys() - self.hurt


def _devices(snapshot: Snapshot, shown: str) -> Dict[int, Row]:
    """By their numbers in the datapath. Tunnels share one, and a host's second datapath has the same numbers again."""
    shown = next(
        (each for each in re.split(r"\n(?=\S)", shown) if re.search(rf"\s{re.escape(snapshot.bridge)}:\n", each)), ""
    )
    rows = {(row.bridge, row.ofport): row for row in snapshot.every_row if row.type not in TUNNEL_TYPES}
    devices, bridge = {}, ""
    for line in shown.splitlines():
        heading, port = _BRIDGE.fullmatch(line), _PORT.fullmatch(line)
        if heading:
            bridge = heading.group(1)
        elif port and (bridge, int(port.group(1))) in rows:
            devices[int(port.group(2))] = rows[bridge, int(port.group(1))]
    return devices


def _shared_parts(snapshot: Snapshot) -> object:
    flows = {bridge: {flow[:4] for flow in own if not flow.is_learned} for bridge, own in snapshot.other_flows.items()}
    return flows, {row.name: row.ofport for row in snapshot.other_rows if not row.is_neutron_port}


def _unaffected(before: Snapshot, earlier: Proof, snapshot: Snapshot, ports: Iterable[Endpoint]) -> Set[str]:
    """The ports that passed before, if nothing that their packets could meet has changed since."""
    if _shared_parts(before) != _shared_parts(snapshot):
        return set()
    uplinks = {row.ofport for row in snapshot.rows if not row.is_neutron_port}
    macs: Set[str] = set()
    numbers: Set[int] = set()
    old, new = ({flow[:4]: flow for flow in each.flows.others} for each in (before, snapshot))
    for flow in (old.get(key) or new[key] for key in old.keys() ^ new.keys()):
        own_macs = set(filter(shapes.UNICAST_MAC.fullmatch, _MAC.findall(flow.match)))
        own_numbers = shapes.named_ofports(flow) - uplinks
        if not own_macs and not own_numbers:
            return set()
        macs |= own_macs
        numbers |= own_numbers
    passed, counts = earlier.passed, (before.flows.lines_by_reg5, snapshot.flows.lines_by_reg5)
    return {
        port.row.name
        for port in ports
        if port.row.name in passed and port[:3] == earlier.ports[port.row.name][:3]
        if port.row.ofport not in numbers and macs.isdisjoint(port.macs)
        if len({len(lines.get(port.row.ofport or 0, ())) for lines in counts}) == 1
    }


def _without_echoes(failures: List[Failure]) -> List[Failure]:
    """A packet between two ports proves nothing about the second while the first has a fault of its own."""
    broken = {each.fault.path.sender_name for each in failures if not each.fault.path.receiver} - {""}
    return [each for each in failures if not (each.fault.path.receiver and each.fault.path.sender_name in broken)]


def _unless_passed_in_a_batch(paths: Iterable[Path], snapshot: Snapshot, tracer: Tracer, judge: Judge) -> List[Path]:
    def can_be_cloned(path: Path) -> bool:
        """A clone enters by no port, so its flags do not count. Its MAC is rewritten, and a router's must not be."""
        if not path.sender or path.packet.bridge != snapshot.bridge:
            return False
        return (snapshot.bridge, path.sender.row.ofport) not in snapshot.port_flags and not judge.is_router(path.sender)

    def packets() -> Iterator[Packet]:
        for path in paths:
            every.append(path)
            if can_be_cloned(path):
                batched.append(path)
                yield path.packet

    every: List[Path] = []
    batched: List[Path] = []
    passed = {
        id(batched[index])
        for index, text in batches.traces(snapshot.bridge, packets(), tracer.traces)
        if not judge.fault(batched[index], Trace(text, snapshot.bridge))
    }
    return [path for path in every if id(path) not in passed]


def prove(
    snapshot: Snapshot,
    topology: Topology,
    wiring: Wiring,
    tracer: Tracer,
    scope: Scope,
    earlier: Optional[Tuple[Snapshot, Proof]] = None,
) -> Proof:
    """After an earlier look, only the ports that failed then, or that a change since concerns, are traced again."""
    networks = list(segments(snapshot, topology, scope.has_l2population))
    ports = list(endpoints(snapshot, topology, wiring, networks))
    if not ports:
        return Proof()
    if scope.macs is not None and all(scope.macs.isdisjoint(port.macs) for port in ports):
        return Proof(has_ports=True)
    devices = _devices(snapshot, tracer.datapath())
    present = {row.name for row in devices.values()}
    ports = [port for port in ports if port.device.name in present]  # The others have left since the look.
    planner = Planner(snapshot, topology, ports)
    wanted = [port for port in ports if scope.macs is None or not scope.macs.isdisjoint(port.macs)]
    settled = _unaffected(*earlier, snapshot, wanted) if earlier and scope.macs is None else set()
    is_large = scope.macs is None and len(snapshot.rows) > batches.MANY_PORTS
    of_ports = (path for port in wanted if port.row.name not in settled for path in planner.of_port(port, is_large))
    planned = itertools.chain(of_ports, planner.of_networks(networks) if wanted else ())
    judge, faults, kept, unanswered = Judge(snapshot, topology, planner, devices), [], [], []
    paths = _unless_passed_in_a_batch(planned, snapshot, tracer, judge) if is_large else list(planned)
    for path, text in zip(paths, tracer.traces([path.packet for path in paths])):
        if not text:
            unanswered.append(path)
            continue
        trace = Trace(text, snapshot.bridge)
        faults.append(judge.fault(path, trace))
        if scope.macs is not None:
            kept.append((path, trace))
    found = list(filter(None, faults))
    failures = list(filter(None, map(Blamer(snapshot, planner.dvr).failure, found))) if found else []
    unknown = {path.port.row.name for path in unanswered if path.port}
    traced = {port.row.name: port for port in wanted if port.row.name not in unknown}
    routed = {port.row.name for port in ports if planner.dvr.serves(port.row, port.row.mac)}
    return Proof(traced, _without_echoes(failures), kept, True, planner.routers, routed, len(unanswered))
