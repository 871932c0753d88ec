"""Changes flows in one atomic bundle that the switch itself refuses if a port has come back.

A bundle has no preconditions, so each guard is a probe: a flow added with check_overlap and deleted
at once. It overlaps only what the agent writes for a returning port, and an overlap fails the bundle.
"""

from typing import Dict, FrozenSet, Iterable, Iterator, List, Sequence, Set, Tuple

from .._core import shapes
from .._core.flow import ENTRY_FLOWS, Flow, FlowDump
from .._core.shapes import PortFlow
from .._core.wiring import same_network
from .._host.runner import CommandFailed
from .._host.switch import Switch

# With every bit set, Open vSwitch walks all flows of the cookie for each delete: minutes on a large host.
COOKIE_MASK = 0xFFFFFFFFFFFFFFFE
FIRST_RESERVED_OFPORT = 0xFF00
_REG5_BITS = 32


class PortCameBack(Exception):
    """A guard refused the bundle. Nothing was changed."""


def _probe(selector: str) -> List[str]:
    # The time-out matters only if the input is cut between these two lines.
    return [f"add {selector},check_overlap,hard_timeout=1,actions=drop", f"delete_strict {selector}"]


def cover_all_but(exempt: Iterable[int], value: int = 0, bits: int = 0) -> Iterator[Tuple[int, int]]:
    """Values and masks that together match every reg5 except the exempt ones."""
    mask = ((1 << bits) - 1) << (_REG5_BITS - bits)
    inside = [number for number in exempt if number & mask == value]
    if not inside:
        yield value, mask
    elif bits < _REG5_BITS:
        yield from cover_all_but(inside, value, bits + 1)
        yield from cover_all_but(inside, value | 1 << (_REG5_BITS - bits - 1), bits + 1)


def unguarded_ofports(dump: FlowDump, ofports: Iterable[int]) -> Set[int]:
    """Numbers whose old entry flow is still there: a new port's would be the very same flow."""
    entered = {flow.fields.get("in_port") for flow in dump.others if (flow.table, flow.priority) in ENTRY_FLOWS}
    return {ofport for ofport in ofports if str(ofport) in entered}


def _number_guards(dump: FlowDump, ofports: Set[int]) -> Iterator[str]:
    for ofport in sorted(ofports - unguarded_ofports(dump, ofports)):
        if 0 < ofport < FIRST_RESERVED_OFPORT:
            for table, priority in ENTRY_FLOWS:
                # reg0 sets the probe apart: check_overlap lets an identical match overwrite.
                yield from _probe(f"table={table},priority={priority},in_port={ofport},reg0=1")


def _mac_guards(dump: FlowDump, macs: Set[str], gone: Set[int]) -> Iterator[str]:
    """Trips on the anti-spoofing flows of any port with this MAC, save those that were there at the look."""
    for mac in sorted(macs):
        for value, mask in cover_all_but(dump.senders.get(mac, set()) - gone):
            register = f",reg5={value:#x}/{mask:#x}" if mask else ""
            yield from _probe(f"table=71,priority=65,dl_src={mac}{register}")


def _output_guards(dump: FlowDump, flows: Sequence[PortFlow], leaving: Set[Flow]) -> Iterator[str]:
    """Trips on a direct-output flow for this MAC. Ports without anti-spoofing flows have these."""
    wanted = {
        (each.flow.table, each.flow.priority, each.mac, vlan)
        for each in flows
        if each.shape.names_port_by == shapes.OUTPUT and each.shape.role == shapes.STEERS
        for vlan in each.vlans
    }
    places = {probe[:2] for probe in wanted}
    staying: Dict[Tuple[int, int, str], FrozenSet[int]] = {}
    for flow in dump.others:
        other = shapes.recognise(flow) if flow[:2] in places and flow not in leaving else None
        if other:
            place = (flow.table, flow.priority, other.mac)
            staying[place] = staying.get(place, frozenset()) | other.vlans
    for table, priority, mac, vlan in sorted(wanted):
        if (table, priority, mac) not in staying or not same_network(staying[table, priority, mac], frozenset([vlan])):
            tag = f"dl_vlan={vlan}" if 0 < vlan <= 0xFFF else "vlan_tci=0/0x1fff"
            yield from _probe(f"table={table},priority={priority},dl_dst={mac},{tag},reg6={vlan}")


def _delete(port_flow: PortFlow) -> str:
    flow = port_flow.flow
    outputs = port_flow.ofport and f"output:{port_flow.ofport}" in flow.actions.split(",")
    out_port = f"out_port={port_flow.ofport}," if outputs else ""
    return f"delete_strict cookie={flow.cookie & COOKIE_MASK:#x}/{COOKIE_MASK:#x},{out_port}{flow.selector}"


def _dead_ofports(flows: Sequence[PortFlow], live: FrozenSet[int]) -> Set[int]:
    return {each.ofport for each in flows if each.ofport is not None} - live


def deletion(dump: FlowDump, live: FrozenSet[int], flows: Sequence[PortFlow]) -> List[str]:
    """No line comes before the guards that it relies on, so even a bundle that is cut short does no harm."""
    dead = _dead_ofports(flows, live)
    by_mac = [each for each in flows if each.keyed_by_mac]
    unmarked = [each for each in by_mac if each.shape.names_port_by != shapes.OUTPUT]
    return [
        *_number_guards(dump, dead),
        *(_delete(each) for each in flows if not each.keyed_by_mac or each.shape.names_port_by == shapes.OUTPUT),
        *_mac_guards(dump, {each.mac for each in by_mac if each.mac}, dead),
        *_output_guards(dump, by_mac, {each.flow for each in by_mac}),
        *map(_delete, unmarked),
    ]


def addition_guards(dump: FlowDump, live: FrozenSet[int], flows: Sequence[PortFlow]) -> List[str]:
    return [
        *_number_guards(dump, _dead_ofports(flows, live)),
        *_mac_guards(dump, {each.mac for each in flows if each.mac and each.keyed_by_mac}, set()),
        *_output_guards(dump, flows, set()),
    ]


def commit(switch: Switch, lines: Sequence[str]) -> None:
    try:
        list(
            switch.ofctl(
                "add-flows", "-", stdin="\n".join([*lines, ""]).encode(), options=["-O", "OpenFlow13", "--bundle"]
            )
        )
    except CommandFailed as error:
        if "OFPFMFC_OVERLAP" in error.detail:
            raise PortCameBack() from error
        raise
