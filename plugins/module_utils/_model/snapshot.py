"""The switch at one moment, as plain data."""

import re
from typing import AbstractSet, Dict, FrozenSet, List, Mapping, NamedTuple, Optional, Sequence, Tuple

from .._base.names import PORT_NAME
from .flow import Flow, FlowDump

DEAD_VLAN = 4095
ROUTER_PORT_PREFIXES = ("qr-", "qg-", "sg-", "fg-", "ha-")

_TUNNEL_HEADERS = {"vxlan": 50, "geneve": 50, "gre": 42, "ip6gre": 42}  # Over IPv4, with the inner Ethernet header.
_MORE_FOR_IPV6 = 20
_CONTAINER_ID = re.compile("[0-9a-f]{64}")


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
    options: Mapping[str, str] = {}
    tag: Optional[int] = None
    port_config: Optional[Dict[str, str]] = None
    in_bond: bool = False
    version: str = ""
    port_uuid: str = ""
    port_version: str = ""
    link_state: str = ""
    os_vif_qos: str = ""  # The UUID of the QoS row that os-vif made for it.
    has_ids: bool = True  # `ovs-vsctl show` prints no external_ids.
    vlan_mode: str = ""
    trunks: Sequence[int] = ()
    mtu: Optional[int] = None

    @property
    def peer(self) -> str:
        return self.options.get("peer", "")

    @property
    def tunnel_header(self) -> int:
        """How many bytes it adds to a packet, if it is a tunnel."""
        over_ipv6 = _MORE_FOR_IPV6 if ":" in self.options.get("local_ip", "") else 0
        return _TUNNEL_HEADERS[self.type] + over_ipv6 if self.type in _TUNNEL_HEADERS else 0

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
    def is_neutron_port(self) -> bool:
        return bool(self.port_id if self.has_ids else PORT_NAME.fullmatch(self.name))

    @property
    def serves_a_container(self) -> bool:
        return self.external_ids.get("owner") == "kuryr" or bool(_CONTAINER_ID.fullmatch(self.instance_id))

    @property
    def has_kernel_device(self) -> bool:
        """In the host's own namespace, unlike an internal port's."""
        return self.type in ("", "system")

    @property
    def is_closed(self) -> bool:
        """A tap or a vhost-user socket that no QEMU holds open. An internal port in a namespace reads as down too."""
        return self.is_live and self.link_state == "down" and self.type != "internal"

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
        plain = self.has_kernel_device and not self.in_bond
        return plain and self.name.startswith(("tap", "qvo")) and self.is_neutron_port

    @property
    def is_enabled(self) -> bool:
        """The agent has bound it to a network and has not shut it off."""
        return self.tag is not None and 0 < self.tag < DEAD_VLAN


class LooseQos(NamedTuple):
    """A QoS or Queue row that nothing refers to."""

    table: str
    uuid: str
    is_os_vifs: bool = False


class Snapshot(NamedTuple):
    """One look at the integration bridge, and at the bridges that are patched to it."""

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
    read_at: float = 0.0  # By the same clock, when the switch had answered for its flows and its ports.
    other_flows: Mapping[str, Sequence[Flow]] = {}  # By bridge, for those that could be read whole.
    cut_dumps: Mapping[str, str] = {}  # By bridge, how it shows.
    # By bridge and ofport, what `ovs-ofctl mod-port` has turned off. A live host is asked only where a trace fails.
    port_flags: Mapping[Tuple[str, int], Sequence[str]] = {}
    datapath_ids: Mapping[str, str] = {}
    awaits_flows: Optional[bool] = False  # flow-restore-wait. None where it could not be seen.
    has_ovn_remote: bool = False
    lacks_controller: bool = False  # The bridge names one, which is the agent, and is not connected to it.
    database: str = ""  # The UUID of OVSDB's root row, which tells hosts of one name apart.
    tools: Sequence[str] = ()  # What goes before ovs-vsctl on this host.
    unseen: Mapping[str, str] = {}  # The parts that a recording lacks, and why. No kind that needs one is judged.
    partial_bridges: AbstractSet[str] = frozenset()  # Those of which a recording may lack rows.
    gaps: Sequence[str] = ()  # What else could not be checked in it.

    @property
    def every_row(self) -> List[Row]:
        return self.rows + self.other_rows

    @property
    def backend(self) -> str:
        if self.is_ovn:
            return "ovn"
        return "unknown" if self.flows.marker is None else "ovs_agent"

    @property
    def live_ofports(self) -> FrozenSet[int]:
        return self.switch_ports.union(row.ofport for row in self.rows if row.ofport and row.is_live)
