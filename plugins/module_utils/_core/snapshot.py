"""What observing produces and judging consumes. Plain data, no I/O."""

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

    @property
    def backend(self) -> str:
        if self.is_ovn:
            return "ovn"
        return "unknown" if self.flows.canary is None else "ovs_agent"

    @property
    def live_ofports(self) -> FrozenSet[int]:
        return self.switch_ports.union(row.ofport for row in self.rows if row.ofport and row.is_live)


class Domain(NamedTuple):
    uuid: str
    name: str
    running: Optional[bool]
    claims: FrozenSet[str]  # The MACs, port ids and device names of its interfaces.


class NeutronPort(NamedTuple):
    id: str
    mac: str
    instance_id: str
    project_id: str
    host: str
    expected_here: bool


class NeutronAnswers(NamedTuple):
    error: str
    asked_port_ids: FrozenSet[str]
    ports: List[NeutronPort]


class Evidence(NamedTuple):
    """What witnesses outside the switch say."""

    now: float
    domains: List[Domain]
    libvirt_error: str = ""
    first_seen: Optional[Dict[str, float]] = None  # None where rows cannot be watched over time.
    devices: FrozenSet[str] = frozenset()
    neutron: Optional[NeutronAnswers] = None
    former_ofports: Optional[Dict[str, int]] = None  # By MAC: numbers that the running agent may still remember.
