"""Judges the flows of ports that have left."""

from collections import defaultdict
from typing import Dict, List, Optional, Sequence, Set

from .._core import shapes
from .._core.finding import Finding, Why, why
from .._core.shapes import PortFlow
from .._core.snapshot import Row, Snapshot
from .._core.wiring import Wiring, same_network
from .live_ports import judge_live_ports, strangers
from .owners import Owners


def _id(kind: str, ofport: Optional[int], macs: Set[str]) -> str:
    """With the MAC in it, an approval does not pass to the next port that dies on this number."""
    return ":".join([kind, str(ofport or 0), *(mac.replace(":", "") for mac in sorted(macs)[:1])])


class _FlowJudge:
    def __init__(self, snapshot: Snapshot, owners: Owners) -> None:
        self.snapshot = snapshot
        self.owners = owners
        self.wiring = Wiring(snapshot)
        self.misrouted: List[PortFlow] = []
        self.unclaimed: Dict[str, List[PortFlow]] = defaultdict(list)
        for port_flow in self.wiring.mac_only:
            if not self.wiring.holders(port_flow):
                self.unclaimed[port_flow.mac].append(port_flow)
        self.waiting_rows: Dict[str, List[Row]] = defaultdict(list)
        for row in snapshot.rows:
            if not row.is_live:
                self.waiting_rows[row.mac].append(row)
        self.requests = {row.ofport_request: row for row in snapshot.rows if row.ofport_request}

    def findings(self) -> List[Finding]:
        wiring = self.wiring
        dead = sorted(wiring.by_ofport.keys() - wiring.live_ofports)
        found = [finding for ofport in dead for finding in self._dead_port(ofport)]
        found += self._misdirected()
        found += [
            Finding(_id("flows", None, {mac}), "flows", why("no_sibling", mac=mac), None, (mac,), None, flows)
            for mac, flows in sorted(self.unclaimed.items())
            if flows
        ]
        if self.snapshot.backend != "ovs_agent":
            # Without the canary, nothing says what a live port's flows should be.
            return [finding.held("not_agent_bridge") for finding in found] + self._unknown()
        if not self.snapshot.has_bundles:
            found = [finding.held("no_bundles") for finding in found]
        return found + self._unknown() + judge_live_ports(self.snapshot, wiring, self.misrouted)

    def _not_misrouted(self, flows: Sequence[PortFlow]) -> List[PortFlow]:
        """Sets aside the flows that carry a live port's MAC: they are that port's finding."""
        left: List[PortFlow] = []
        for port_flow in flows:
            taken = port_flow.mac and port_flow.keyed_by_mac and self.wiring.holders(port_flow)
            (self.misrouted if taken else left).append(port_flow)
        return left

    def _with_siblings(self, flows: List[PortFlow]) -> List[PortFlow]:
        """Adds the flows that name only a MAC and VLAN which these flows tie to their port."""
        siblings: List[PortFlow] = []
        for tie in flows:
            if tie.mac in self.unclaimed and tie.vlans:
                candidates = self.unclaimed[tie.mac]
                siblings += [other for other in candidates if same_network(other.vlans, tie.vlans)]
                self.unclaimed[tie.mac] = [other for other in candidates if not same_network(other.vlans, tie.vlans)]
        return flows + siblings

    def _objection(self, row: Row) -> Optional[Why]:
        if row.ofport is None:
            return why("port_arriving", name=row.name)
        objection = None if row.is_live else self.owners.objection(row)
        return objection or (why("ofport_requested", name=row.name) if row.ofport_request else None)

    def _dead_port(self, ofport: int) -> List[Finding]:
        wiring = self.wiring
        flows = wiring.by_ofport[ofport]
        if any(flow.fields.get("in_port") == str(ofport) for flow in wiring.unknown.get(ofport, ())):
            # A patch port has the same drop flow, and there it guards per-network flows.
            wiring.unknown[ofport] += [each.flow for each in flows if each.shape.role == shapes.DROP]
            flows = [each for each in flows if each.shape.role != shapes.DROP]
        all_macs = {each.mac for each in flows if each.mac} | wiring.sent_from.get(ofport, set())
        already_misrouted = len(self.misrouted)
        flows = self._with_siblings(self._not_misrouted(flows))
        if not flows:
            return []
        macs = sorted(all_macs - {each.mac for each in self.misrouted[already_misrouted:]})
        # Once a row is at -1, only its MAC ties it to its old number.
        rows = [row for mac in sorted(all_macs) for row in self.waiting_rows.get(mac, ())]
        rows += [self.requests[ofport]] if ofport in self.requests else []
        reason, row = why("dead_ofport", ofport=ofport), next(iter(rows), None)
        for candidate in rows:
            objection = self._objection(candidate)
            if objection:
                reason, row = objection, candidate
                break
        return [Finding(_id("flows", ofport, all_macs), "flows", reason, ofport, tuple(macs), row, flows)]

    def _misdirected(self) -> List[Finding]:
        found = []
        for ofport, heir in sorted(self.wiring.live_ports.items()):
            flows = self._not_misrouted(strangers(self.wiring, ofport, heir))
            for mac in sorted({port_flow.mac for port_flow in flows}):
                row = next(iter(self.waiting_rows.get(mac, ())), None)
                if row:
                    reason = why("number_inherited", heir=heir.row.name, name=row.name)
                else:
                    reason = why("departed_mac", mac=mac, heir=heir.row.name)
                own = self._with_siblings([port_flow for port_flow in flows if port_flow.mac == mac])
                found.append(
                    Finding(_id("misdirected", ofport, {mac}), "misdirected", reason, ofport, (mac,), row, own)
                )
        return found

    def _unknown(self) -> List[Finding]:
        found = [
            Finding(f"unknown_flows:{ofport}", "unknown_flows", why("unknown_shape", ofport=ofport), ofport)._replace(
                unknown_flows=flows
            )
            for ofport, flows in sorted(self.wiring.unknown.items())
        ]
        unreadable = self.wiring.unreadable
        if unreadable:
            reason = why("unreadable", count=len(unreadable), line=ascii(unreadable[0][:200]))
            found.append(Finding("unknown_flows:unreadable", "unknown_flows", reason))
        return found


def judge_flows(snapshot: Snapshot, owners: Owners) -> List[Finding]:
    return [] if snapshot.is_ovn else _FlowJudge(snapshot, owners).findings()
