"""Each port's firewall, of either driver, beside what Neutron allows that port."""

from typing import Dict, NamedTuple, Optional, Tuple

from .._model.intent import EGRESS, INGRESS, Intent, PortIntent
from .._model.snapshot import Row, Snapshot
from .._model.wiring import Wiring
from . import native
from .fields import IPV4, Unreadable
from .hybrid import HybridFirewall, Iptables
from .packet_sets import ALL, ETHERTYPE, PacketSets, box, exactly
from .rules import HYBRID, NATIVE, Rules, compared


class Driver(NamedTuple):
    """What is known of the agent's firewall beside its flows."""

    is_on: Optional[bool] = None
    iptables: Optional[Iptables] = None
    unread: str = "its iptables rules are read only on a live host"  # Why there are none.


class Filter(NamedTuple):
    driver: str
    admitted: Dict[Tuple[str, str], int]  # By direction and conntrack's state.
    is_off: bool = False  # The agent treats the port as one without port security.


class Firewalls:
    def __init__(self, snapshot: Snapshot, wiring: Wiring, intent: Intent, driver: Driver) -> None:
        self.sets, self.intent = PacketSets(), intent
        self.rules = Rules(self.sets, intent)
        self.ignores_ipv6 = bool(driver.iptables and 6 not in driver.iptables.filters)
        judged = self.sets.of(box({ETHERTYPE: exactly(IPV4)})) if self.ignores_ipv6 else ALL
        self.compared = {each: self.sets.common(judged, compared(self.sets, each)) for each in (True, False)}  # By ARP.
        self._flows, self._wiring, self._driver = snapshot.flows, wiring, driver
        self._native = native.NativeFirewall(self.sets, snapshot.flows)
        self._hybrid = HybridFirewall(self.sets, driver.iptables) if driver.iptables else None

    def of(self, row: Row, port: PortIntent) -> Optional[Filter]:
        """None for a port that the agent's driver never filters. Raises Unreadable."""
        ofport = row.ofport or 0
        if self._driver.is_on is False:
            return None
        if self._flows.has_firewall:
            entries = [
                each for each in self._wiring.live_ports[ofport].firewall_entries if each.shape.feature == "firewall"
            ]
            if any(each.leads_to_filter for each in entries):
                return Filter(NATIVE, self._native.admitted(ofport, row.tag or 0))
            if not entries and self._driver.is_on is None:
                raise Unreadable("it has no firewall flows, and the agent's settings are not known")
            return Filter(NATIVE, {(direction, native.NEW): ALL for direction in (INGRESS, EGRESS)}, is_off=True)
        if not row.name.startswith("qvo"):
            return None
        if self._hybrid is None:
            raise Unreadable(self._driver.unread)
        if not self._hybrid.has_chains and self._driver.is_on is None:
            raise Unreadable("iptables has no chain of the agent's, and the agent's settings are not known")
        tap = f"tap{port.id[:11]}"
        return Filter(HYBRID, {(each, native.NEW): self._hybrid.admitted(tap, each) for each in (INGRESS, EGRESS)})
