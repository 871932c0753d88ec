"""The switch at one moment, as plain data."""

from typing import Dict, FrozenSet, List, NamedTuple, Optional

from .flow import FlowDump

DEAD_VLAN = 4095
ROUTER_PORT_PREFIXES = ("qr-", "qg-", "sg-", "fg-", "ha-")


class Row(NamedTuple):
    """An Interface row, joined with its Port."""

    uuid: str
    name: str
    bridge: str
    ofport: Optional[int]
    external_ids: Dict[str, str]
    type: str = ""
    error: str = ""
    ofport_request: Optional[int] = None
    peer: str = ""
    tag: Optional[int] = None
    port_config: Optional[Dict[str, str]] = None
    in_bond: bool = False
    version: str = ""
    port_uuid: str = ""
    port_version: str = ""

    @property
    def is_live(self) -> bool:
        return self.ofport is not None and self.ofport > 0

    @property
    def mac(self) -> str:
        return self.external_ids.get("attached-mac", "").lower()

    @property
    def port_id(self) -> str:
        return self.external_ids.get("iface-id", "")

    @property
    def instance_id(self) -> str:
        return self.external_ids.get("vm-uuid") or self.external_ids.get("vm-id", "")

    @property
    def names(self) -> List[str]:
        return [self.name, self.port_id, self.instance_id, self.mac]

    @property
    def serves_a_vm(self) -> bool:
        """Its own word or its name says so. A plain tap may also be a router's or a DHCP server's."""
        return bool(self.instance_id) or self.name.startswith(("qvo", "vhu", "tpi-", "spi-", "ibp"))

    @property
    def can_be_rewired(self) -> bool:
        """Swapping an internal port's row could recreate its device."""
        return bool(self.port_id) and self.type != "internal" and not self.in_bond

    @property
    def is_vm_port(self) -> bool:
        plain = self.type in ("", "system") and not self.in_bond
        return plain and self.name.startswith(("tap", "qvo")) and bool(self.port_id)

    @property
    def is_enabled(self) -> bool:
        """The agent has bound it to a network and has not shut it off."""
        return self.tag is not None and 0 < self.tag < DEAD_VLAN


class LooseQos(NamedTuple):
    """A QoS or Queue row that nothing refers to."""

    table: str
    uuid: str


class Snapshot(NamedTuple):
    """One look at a bridge."""

    bridge: str
    flows: FlowDump
    switch_ports: FrozenSet[int]
    rows: List[Row]
    other_rows: List[Row]
    loose_qos: List[LooseQos]
    is_ovn: bool = False
    has_bundles: bool = True
    switch_id: str = ""
    taken_at: float = 0.0
    hostname: str = ""  # As Open vSwitch knows it; OVN binds ports to this name.
    # The switch works out each flow's age as it comes to it, at some moment of this span of the monotonic clock.
    dump_started: float = 0.0
    dump_seconds: float = 60.0

    @property
    def every_row(self) -> List[Row]:
        return self.rows + self.other_rows

    @property
    def backend(self) -> str:
        if self.is_ovn:
            return "ovn"
        return "unknown" if self.flows.canary is None else "ovs_agent"

    @property
    def live_ofports(self) -> FrozenSet[int]:
        return self.switch_ports.union(row.ofport for row in self.rows if row.ofport and row.is_live)


class NeutronPort(NamedTuple):
    id: str
    mac: str
    instance_id: str
    project_id: str
    host: str
    expected_here: bool
