"""How the agent's bridges hang together, and which of them each network leaves by."""

import re
from collections import defaultdict
from typing import Dict, Iterable, List, NamedTuple, Optional, Sequence

from .flow import Flow, FlowDump
from .snapshot import Row, Snapshot
from .tables import FLOOD_TO_TUN, GENEVE_TUN_TO_LV, GRE_TUN_TO_LV, LOCAL_SWITCHING, VXLAN_TUN_TO_LV

TUNNEL_TYPES = ("vxlan", "gre", "geneve", "ip6gre")
PROVIDER_TYPES = ("vlan", "flat")
TRUNK_BRIDGE = "tbr-"
FROM_TUNNEL = (GRE_TUN_TO_LV, VXLAN_TUN_TO_LV, GENEVE_TUN_TO_LV)
# The agent names a tunnel after its type and its peer's address. BGPVPN and TaaS have tunnels and bridges of their own.
_AGENTS_TUNNEL = re.compile(r"(?:vxlan|gre|geneve)-[0-9a-z]{8,}")


class Link(NamedTuple):
    """The agent's pair of ports between the integration bridge and a provider bridge or the tunnel bridge."""

    near: Optional[Row]
    far: Optional[Row]
    is_tunnel: bool

    @property
    def bridge(self) -> str:
        """Empty unless both ends are there."""
        return self.far.bridge if self.near and self.far else ""

    @property
    def ends(self) -> List[Row]:
        return [row for row in (self.near, self.far) if row]


class Network(NamedTuple):
    tag: int
    ports: List[Row]
    config: Dict[str, str]  # What the agent noted on its ports. Empty where that was not seen.
    link: Optional[Link]

    @property
    def name(self) -> str:
        return f"network {self.config['net_uuid']} (local VLAN {self.tag})" if self.config else f"local VLAN {self.tag}"


def _is_agents_tunnel(row: Row) -> bool:
    return row.type in TUNNEL_TYPES and bool(_AGENTS_TUNNEL.fullmatch(row.name))


def links_of(rows: Sequence[Row], bridge: str) -> List[Link]:
    elsewhere = {row.name: row for row in rows if row.bridge != bridge}
    with_tunnels = {row.bridge for row in elsewhere.values() if _is_agents_tunnel(row)} | {"br-tun"}
    links = []
    for near in (row for row in rows if row.bridge == bridge and not row.port_id):
        far = elsewhere.get(near.peer)
        if near.name.startswith("int-"):
            far = far or elsewhere.get("phy-" + near.name[4:])  # Old agents can use a veth pair.
            links += [Link(near, far, False)] if far or near.type == "patch" else []
        elif near.type == "patch" and (near.name == "patch-tun" or (far and far.bridge in with_tunnels)):
            links.append(Link(near, far or elsewhere.get("patch-int"), True))
    known = {row.name for row in rows} | {link.far.peer for link in links if link.far}
    for far in elsewhere.values():
        if far.type == "patch" and far.peer not in known and (far.name.startswith("phy-") or far.name == "patch-int"):
            links.append(Link(None, far, far.name == "patch-int"))
    return links


def is_ovns(has_ovn_remote: bool, flows: FlowDump, rows: Sequence[Row], bridge: str) -> bool:
    """ovn-remote may be left from a trial or a migration that was rolled back, so the bridge itself decides."""
    if not has_ovn_remote or flows.has_ovn_flows:
        return has_ovn_remote
    return flows.marker is None if len(flows) else not any(link.bridge for link in links_of(rows, bridge))


class Topology:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.links = links_of(snapshot.every_row, snapshot.bridge)
        self.rows_on: Dict[str, List[Row]] = defaultdict(list)
        for row in snapshot.every_row:
            self.rows_on[row.bridge].append(row)
        self._on_trunks = {row.name: row for row in snapshot.other_rows if row.bridge.startswith(TRUNK_BRIDGE)}
        self.ports = [row for row in snapshot.rows if row.is_live and row.is_neutron_port]
        # Each lets a provider network in.
        self.entries = [flow for flow in snapshot.flows.others if flow[:2] == (LOCAL_SWITCHING, 3)]
        self._by_flows = {tag: link for link in self.links for tag in [*self.tags_in(link), *self.tags_out(link)]}
        self.networks = {network.tag: network for network in self._networks()}

    def trunk_end(self, row: Row) -> Optional[Row]:
        """For a trunk's parent or subport, the patch port's other end, on the trunk's own bridge."""
        return self._on_trunks.get(row.peer)

    def device_of(self, row: Row) -> Optional[Row]:
        """The row by which a port's packets leave the switch: its own, or that of the VM on its trunk's bridge."""
        if row.type != "patch":
            return row
        end = self.trunk_end(row)
        beyond = (each for each in self.rows_on[end.bridge] if each.is_live) if end else ()
        devices = (each for each in beyond if each.type not in ("patch", "internal"))
        return max(devices, key=lambda each: each.is_neutron_port, default=None)

    def flows_on(self, link: Link) -> Sequence[Flow]:
        return self._snapshot.other_flows.get(link.bridge, ())

    def tags_in(self, link: Link) -> List[int]:
        """The local VLANs that have a flow for what comes in by this link."""
        if link.is_tunnel:
            flows = [flow for flow in self.flows_on(link) if flow.table in FROM_TUNNEL and "tun_id=" in flow.match]
        else:
            flows = [flow for flow in self.entries if link.near and flow.in_port == link.near.ofport]
        return list(filter(None, (flow.new_vlan for flow in flows)))

    def tags_out(self, link: Link) -> List[int]:
        if link.is_tunnel:
            flows = [flow for flow in self.flows_on(link) if flow[:2] == (FLOOD_TO_TUN, 1)]
        else:
            flows = [f for f in self.flows_on(link) if f.priority == 4 and link.far and f.in_port == link.far.ofport]
        return list(filter(None, (flow.vlan for flow in flows)))

    def uplinks(self, link: Link) -> List[Row]:
        """Network cards, bonds' members, tunnels, and patch ports to bridges further on."""
        return [row for row in self.rows_on[link.bridge] if row is not link.far and row.type != "internal"]

    def behind(self, link: Link) -> List[Row]:
        """The ports whose networks leave by this link."""
        return self.ports_on(network.tag for network in self.networks.values() if network.link is link)

    def ports_on(self, tags: Iterable[Optional[int]]) -> List[Row]:
        return [row for tag in sorted(self.networks.keys() & set(tags)) for row in self.networks[tag or 0].ports]

    def _networks(self) -> Iterable[Network]:
        by_tag: Dict[int, List[Row]] = defaultdict(list)
        for row in self.ports:
            if row.tag and row.is_enabled:
                by_tag[row.tag].append(row)
        configs = {tag: _config(tag, rows) for tag, rows in by_tag.items()}
        by_physnet = {
            config.get("physical_network"): self._by_flows[tag]
            for tag, config in configs.items()
            if tag in self._by_flows and config.get("network_type") in PROVIDER_TYPES
        }
        for tag, config in configs.items():
            kind = config.get("network_type")
            fitting = [link for link in self.links if kind in (TUNNEL_TYPES if link.is_tunnel else PROVIDER_TYPES)]
            link = self._by_flows.get(tag)
            if config and link not in fitting:
                link = fitting[0] if len(fitting) == 1 else by_physnet.get(config.get("physical_network"))
            yield Network(tag, by_tag[tag], config, link)


def _config(tag: int, rows: Sequence[Row]) -> Dict[str, str]:
    configs = (row.port_config or {} for row in rows)
    return next((each for each in configs if "net_uuid" in each and each.get("tag", str(tag)) == str(tag)), {})
