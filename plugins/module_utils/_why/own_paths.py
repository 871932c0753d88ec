"""The audit's traces of one port, as steps. They decide nothing here: what is broken is said by the findings."""

import itertools
from collections import defaultdict
from typing import Dict, List, Tuple

from .._base.text import listed
from .._findings.look import Look
from .._model.snapshot import Row
from .._paths import packets
from .._paths.packets import Path
from .._paths.trace import Trace
from .._results.why import FAILED, FINE, NOT_CHECKED, TRACE, PathStep


def _route(path: Path, trace: Trace, bridge: str) -> str:
    """The tables that it passed, less the other bridges that a flood visits in vain."""
    port, segment = path.port, path.segment
    own = (bridge, path.packet.bridge, segment.bridge if segment else "", port.device.bridge if port else "")
    by_bridge = itertools.groupby((hop for hop in trace.hops if hop.bridge in own), lambda hop: hop.bridge)
    return " > ".join(f"{name} {','.join(str(hop.flow.table) for hop in hops)}" for name, hops in by_bridge)


def _heading(path: Path) -> str:
    if path.must == packets.IS_DROPPED:
        return "must be dropped"
    return "out" if path.sender and not path.receiver else "in"


def steps(look: Look, row: Row) -> List[PathStep]:
    port, proof = look.paths.ports.get(row.name), look.paths
    if port is None:
        return [PathStep(TRACE, NOT_CHECKED, look.untraced or "its device is closed, or its MAC is not known")]
    failures = {id(each.fault.path): each for each in proof.failures if port in each.fault.hurts}
    by_way: Dict[Tuple[str, str, str], List[str]] = defaultdict(list)  # Packets that went the same way share a line.
    for path, trace in proof.kept:
        failure = failures.get(id(path))
        if failure or path.port is port or (path.port is None and path.segment is port.segment):
            way = (FAILED if failure else FINE, _heading(path), _route(path, trace, look.snapshot.bridge))
            by_way[way].append(f"{path.what} {failure.fault.fate}" if failure else path.what)
    return [
        PathStep(TRACE, state, f"{heading}: {listed(own)} ({route})") for (state, heading, route), own in by_way.items()
    ]
