"""Whose flow a failed trace comes down to, and the words for it."""

import re
from collections import Counter
from typing import AbstractSet, NamedTuple, Optional, Sequence

from .._model import shapes
from .._model import tables as t
from .._model.flow import Flow, jumps
from .._model.snapshot import Row, Snapshot
from . import packets
from .dvr import TO_SRC_MAC, Dvr
from .faults import LOST, UNCHECKED, Fault
from .trace import Hop

# The flows that are at fault: those that the agent writes for one port, the agent's others, or someone else's.
OF_THE_PORT, SHARED, FOREIGN = "of the port", "shared", "foreign"
UNROUTED = "unrouted"  # DVR has no flow at all for the MAC, and perhaps needs none.

# All but the last flow of these tables is some port's own, so a packet that ends there lacks one of its port's.
_PORT_TABLES = (
    *(t.ARP_SPOOF, t.MAC_SPOOF, t.BASE_EGRESS, t.RULES_EGRESS, t.ACCEPT_OR_INGRESS, t.BASE_INGRESS, t.RULES_INGRESS),
    *(t.FW_BASE_EGRESS, t.FW_RULES_EGRESS, t.FW_ACCEPT_OR_INGRESS, t.FW_BASE_INGRESS, t.FW_RULES_INGRESS),
)
_OF_ONE_SERVICE = re.compile(r"tp_(?:src|dst)=|icmp_type=13[34]|tcp_flags")
_DIVERTS = re.compile("drop|output|NORMAL|vlan|tun_id|TUN_ID|eth_|dl_")


class Failure(NamedTuple):
    fault: Fault
    owner: str
    hop: Hop

    @property
    def hurts(self) -> Sequence[Row]:
        return [port.row for port in self.fault.hurts]

    def less(self, explained: AbstractSet[str]) -> Optional["Failure"]:
        """What is left of it, given the rows that something else is known to cut off."""
        fault = self.fault
        left = [port for port in fault.hurts if explained.isdisjoint((port.row.name, port.device.name))]
        if fault.sort == LOST and not fault.path.port:  # A broadcast can miss each port for a cause of its own.
            return self._replace(fault=fault._replace(hurts=left)) if left else None
        return self if len(left) == len(fault.hurts) and fault.path.sender_name not in explained else None

    @property
    def text(self) -> str:
        path, flow = self.fault.path, self.hop.flow
        whose = f", which is someone else's (cookie {flow.cookie:#x})" if self.owner == FOREIGN else ", the agent's own"
        port = f" {'to' if path.receiver else 'out of'} {path.port.row.name}" if path.port else ""
        return (
            f"In a trace, {path.what}{port} {self.fault.fate}: {self.hop.place}{whose if flow.priority >= 0 else ''}."
        )


class Blamer:
    def __init__(self, snapshot: Snapshot, dvr: Dvr) -> None:
        self._dvr = dvr
        self._bridge = snapshot.bridge
        # The agent gives each bridge a cookie. The one before it lasts until the sweep, and an undo brings it back.
        self._cookies = {
            bridge: {flow.cookie for flow in flows if not flow.match and flow.priority < 4}
            | {cookie for cookie, _count in Counter(flow.cookie for flow in flows).most_common(1)}
            for bridge, flows in {**snapshot.other_flows, snapshot.bridge: snapshot.flows.others}.items()
        }

    def _is_foreign(self, hop: Hop) -> bool:
        flow = hop.flow
        if flow.priority <= 0 or flow.cookie in self._cookies.get(hop.bridge, ()):
            return False
        # Extensions have cookies of their own, as has a port while it is wired again. People seldom set any.
        is_neutrons = hop.bridge == self._bridge and (
            shapes.recognise(flow) or shapes.recognise_reg5(flow, 0) or "reg5=" in flow.match
        )
        return not (flow.cookie and is_neutrons)

    def _is_the_ports(self, fault: Fault) -> bool:
        port, flow = fault.path.port, fault.hop.flow
        if port is None or fault.hop.bridge != self._bridge:
            return False
        if fault.sort == UNCHECKED:
            return fault.trace.visits(t.TRANSIENT) and flow.table not in (t.DROPPED_TRAFFIC, t.ARP_SPOOF, t.MAC_SPOOF)
        fields = flow.fields
        names_it = flow.in_port == port.row.ofport or "reg5" in fields or fields.get("dl_dst") in port.macs
        return names_it or (flow.table in _PORT_TABLES and flow.priority <= 0)

    def failure(self, fault: Fault) -> Optional[Failure]:
        """None if an operator blocks one service, or the stranger that stands in for the rest of the world."""
        hops = fault.trace.hops
        shapes_met = filter(None, (shapes.recognise(hop.flow) for hop in fault.trace.on(self._bridge)))
        if fault.sort == UNCHECKED and any(each.shape.feature == "TaaS" for each in shapes_met):
            return None  # It takes a port past the firewall by design.
        passed = hops[: hops.index(fault.hop) + 1] if fault.hop in hops else []
        bridges = (self._bridge, fault.hop.bridge, fault.path.packet.bridge)
        diverting = (hop for hop in passed if hop is fault.hop or _diverts(hop.flow))
        foreign = [hop for hop in diverting if hop.bridge in bridges and self._is_foreign(hop)]
        if foreign:
            return None if _is_narrow(foreign[-1].flow) else Failure(fault, FOREIGN, foreign[-1])
        is_dvrs = fault.hop.bridge == self._bridge and fault.hop.flow.table in TO_SRC_MAC
        routed_to = fault.path.receiver if fault.path.must == packets.IS_ROUTED else None
        if is_dvrs and routed_to and not self._dvr.serves(routed_to.row, fault.path.to_mac):
            return Failure(fault, UNROUTED, fault.hop)
        return Failure(fault, OF_THE_PORT if self._is_the_ports(fault) else SHARED, fault.hop)


def _diverts(flow: Flow) -> bool:
    """It does more than count or mark a packet and pass it on."""
    return bool(_DIVERTS.search(flow.actions)) or max(jumps([flow]), default=0) > t.TRANSIENT


def _is_narrow(flow: Flow) -> bool:
    made_up = (packets.STRANGERS_MAC, *packets.STRANGER.values())
    return bool(_OF_ONE_SERVICE.search(flow.match)) or any(each in flow.match for each in made_up)
