"""Packs guarded deletes or additions into bundles that are small enough for the switch to keep answering."""

from typing import Dict, Iterator, List, Mapping, NamedTuple, Optional, Sequence

from .._model import shapes
from .._model.shapes import PortFlow
from .probes import Probe
from .shared_probes import Sharing

# With every bit set, Open vSwitch walks all flows of the cookie for each delete: minutes on a large host.
COOKIE_MASK = 0xFFFFFFFFFFFFFFFE
# What keeps ovs-vswitchd busy, in units of the time that it takes to dump one flow.
COST_OF_A_CHANGE = 8.0
COST_OF_A_FLOW_PROBED = 0.015  # A probe makes the switch walk its whole table.
SHARE_OF_A_DUMP = 0.2
# The switch takes 50 messages from a connection, and then visits every port. More connections need fewer rounds.
IN_FLIGHT = 6
LEAST_BUDGET = 3000.0


class Part(NamedTuple):
    """All that changes for one finding. It is never split, so no port is left half done."""

    finding: str
    flows: Sequence[PortFlow]
    probes: Sequence[Probe]


def packed(parts: Sequence[Part], table_sizes: Mapping[int, int]) -> Iterator[List[Part]]:
    budget = max(LEAST_BUDGET, SHARE_OF_A_DUMP * sum(table_sizes.values()))
    bundle: List[Part] = []
    spent = 0.0
    for part in parts:
        cost = COST_OF_A_CHANGE * (len(part.flows) + 2 * len(part.probes))
        cost += COST_OF_A_FLOW_PROBED * sum(table_sizes.get(probe.table, 0) for probe in part.probes)
        if bundle and spent + cost > budget:
            yield bundle
            bundle, spent = [], 0.0
        bundle.append(part)
        spent += cost
    if bundle:
        yield bundle


def _probing(parts: Sequence[Part], late: bool, sharing: Optional[Sharing] = None) -> Iterator[str]:
    selectors: Dict[str, None] = {p.selector: None for part in parts for p in part.probes if p.late == late}
    for selector in sharing.shared(selectors) if sharing else selectors:
        # The time-out matters only if the input is cut between these two lines.
        yield f"add {selector},check_overlap,hard_timeout=1,actions=drop"
        yield f"delete_strict {selector}"


def _delete(port_flow: PortFlow) -> str:
    flow = port_flow.flow
    outputs = port_flow.ofport and f"output:{port_flow.ofport}" in flow.actions.split(",")
    out_port = f"out_port={port_flow.ofport}," if outputs else ""
    return f"delete_strict cookie={flow.cookie & COOKIE_MASK:#x}/{COOKIE_MASK:#x},{out_port}{flow.selector}"


def deletion(parts: Sequence[Part], sharing: Optional[Sharing]) -> List[str]:
    """Each probe comes as early as it can, so that even a bundle that is cut short does no harm."""
    flows = [each for part in parts for each in part.flows]
    by_mac_alone = (shapes.SETS_REG5, shapes.MAC_ONLY)
    return [
        *_probing(parts, late=False, sharing=sharing),
        *(_delete(each) for each in flows if each.shape.names_port_by not in by_mac_alone),
        *_probing(parts, late=True, sharing=sharing),
        *(_delete(each) for each in flows if each.shape.names_port_by in by_mac_alone),
    ]


def addition(parts: Sequence[Part]) -> List[str]:
    additions = (f"add {each.flow.text}" for part in parts for each in part.flows if not each.flow.needs_openflow10)
    return [*_probing(parts, late=False), *additions]
