"""Every kind of finding. A kind is a file with a `KIND` and a pure `judge(look)`."""

from typing import Callable, Iterable, List, Tuple

from .._core.finding import Finding, Kind
from .._core.look import Look
from . import flows, hybrid_plug, misdirected, miswired, qos, row, stranded, trunk_port, unknown_flows

KINDS: List[Tuple[Kind, Callable[[Look], Iterable[Finding]]]] = [
    (flows.KIND, flows.judge),
    (misdirected.KIND, misdirected.judge),
    (unknown_flows.KIND, unknown_flows.judge),
    (miswired.KIND, miswired.judge),
    (row.KIND, row.judge),
    (stranded.KIND, stranded.judge),
    (hybrid_plug.KIND, hybrid_plug.judge),
    (trunk_port.KIND, trunk_port.judge),
    (qos.KIND, qos.judge),
]
