"""What a host's flows show of its distributed routers."""

from collections import defaultdict
from typing import Dict, Iterable, Set

from .._model import shapes
from .._model import tables as t
from .._model.flow import Flow
from .._model.snapshot import Row, Snapshot
from .segments import noted_id

TO_SRC_MAC = (t.DVR_TO_SRC_MAC, t.DVR_TO_SRC_MAC_PHYSICAL)
_ENTERS_DVR = {
    f"{jump}{table}{end}" for table in TO_SRC_MAC for jump, end in (("goto_table:", ""), ("resubmit(,", ")"))
}


def _macs(flows: Iterable[Flow], *fields: str) -> Set[str]:
    return {mac for flow in flows for mac in map(flow.fields.get, fields) if mac and shapes.UNICAST_MAC.fullmatch(mac)}


class Dvr:
    """Each fact stands in several flows, on two bridges, so that the loss of one does not hide it."""

    def __init__(self, snapshot: Snapshot) -> None:
        own = [flow for flow in snapshot.flows.others if flow.table <= t.ARP_DVR_MAC_TO_DST_MAC_PHYSICAL]
        outer = [flow for flows in snapshot.other_flows.values() for flow in flows if flow.table == t.DVR_PROCESS]
        self.gateway_macs = {mac for flow in own for mac in shapes.gateway_macs(flow)} | _macs(
            outer, "dl_src", "dl_dst"
        )
        recognised = _macs((flow for flow in own if flow.actions in _ENTERS_DVR), "dl_src")
        not_learned = (t.DVR_NOT_LEARN, t.DVR_NOT_LEARN_PHYSICAL)
        self.other_hosts: Dict[str, str] = {}  # By bridge, the MAC under which one other host sends what it has routed.
        for bridge, flows in snapshot.other_flows.items():
            macs = _macs((flow for flow in flows if flow.table in not_learned), "dl_src") or recognised
            self.other_hosts.update({bridge: min(macs)} if macs else {})
        delivering = (flow for flow in snapshot.flows.others if flow.table == t.TRANSIENT and flow.priority in (4, 20))
        served = [*(flow for flow in own if flow.table in TO_SRC_MAC), *delivering]
        self._vlans: Dict[str, Set[int]] = defaultdict(set)  # By MAC. A subport may have its parent's.
        for flow in served:
            self._vlans[flow.fields.get("dl_dst", "")].add(flow.vlan or 0)

    def serves(self, row: Row, mac: str) -> bool:
        """Whether it has any flow for this MAC on this port's network."""
        vlans = self._vlans.get(mac, set())
        return not vlans.isdisjoint((row.tag, noted_id(row.port_config))) if row.port_config else bool(vlans)
