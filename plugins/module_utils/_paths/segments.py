"""How each network on a host meets the world outside: by which bridge, under which id, and towards which hosts."""

from collections import defaultdict
from typing import Dict, Iterator, List, NamedTuple, Optional, Sequence, Set, Tuple

from .._model import tables as t
from .._model.flow import Flow
from .._model.shapes import UNTAGGED
from .._model.snapshot import Row, Snapshot
from .._model.topology import FROM_TUNNEL, PROVIDER_TYPES, Link, Network, Topology


class Entrance(NamedTuple):
    """Where a packet from outside is put into the switch."""

    bridge: str
    fields: str
    name: str  # As a message calls it.


class Segment(NamedTuple):
    network: Network
    link: Optional[Link] = None  # None unless the switch can be asked about the bridge beyond it.
    id: Optional[int] = None  # Its VLAN on the wire, or its tunnel id.
    cards: Sequence[Row] = ()  # Plain network cards that carry it. A packet must leave by one of them.
    tunnels: Sequence[Row] = ()  # To the hosts that its broadcasts must reach.
    entrances: Sequence[Entrance] = ()  # The first serves its ports' own packets.

    @property
    def bridge(self) -> str:
        return self.link.bridge if self.link else ""


def _number(text: str) -> Optional[int]:
    try:
        return int(text, 0)
    except ValueError:
        return None


def by_tunnel(tunnel: Row, tunnel_id: int) -> Entrance:
    name = f"{tunnel.name} with tunnel id {tunnel_id}"
    return Entrance(tunnel.bridge, f"in_port={tunnel.ofport},tun_id={tunnel_id}", name)


def _by_port(row: Row, vlan: int) -> Entrance:
    port = "LOCAL" if row.name == row.bridge else row.ofport
    if vlan == UNTAGGED:
        return Entrance(row.bridge, f"in_port={port}", row.name)
    return Entrance(row.bridge, f"in_port={port},dl_vlan={vlan}", f"{row.name} on VLAN {vlan}")


def by_wire(topology: Topology, link: Link, vlan: int) -> Entrance:
    """A bond hears on some members only, so the bridge's own port stands in for it, or else the patch port does."""
    own = [
        row for row in topology.rows_on[link.bridge] if row.name == link.bridge and row.tag is None and not row.trunks
    ]
    return _by_port([*cards_of(topology, link, vlan), *own, *link.ends][0], vlan)


def can_be_crossed(snapshot: Snapshot, link: Link) -> bool:
    """A trace ends at a veth pair, which old agents can have in place of patch ports."""
    return link.bridge in snapshot.other_flows and all(end.type == "patch" for end in link.ends)


def cards_of(topology: Topology, link: Link, vlan: int) -> List[Row]:
    plain = (row for row in topology.uplinks(link) if row.type != "patch" and not row.in_bond and row.tag is None)
    return [row for row in plain if row.is_live and not row.is_closed and (not row.trunks or vlan in row.trunks)]


def entries(topology: Topology, link: Link) -> Iterator[Tuple[int, Flow]]:
    """Each id that a flow lets in by this link, and that flow."""
    if link.is_tunnel:
        for flow in (flow for flow in topology.flows_on(link) if flow.table in FROM_TUNNEL):
            tunnel_id = _number(flow.fields.get("tun_id", ""))
            yield from [] if tunnel_id is None else [(tunnel_id, flow)]
    elif link.near:
        yield from ((flow.vlan or UNTAGGED, flow) for flow in topology.entries if flow.in_port == link.near.ofport)


class Tunnels:
    """The tunnel bridge's ports, and what its flows show of the hosts behind them."""

    def __init__(self, topology: Topology, link: Link, has_l2population: Optional[bool]) -> None:
        flows = topology.flows_on(link)
        self._rows = {row.ofport: row for row in topology.uplinks(link) if row.is_live and "remote_ip" in row.options}
        self._told: Dict[Optional[int], Set[int]] = defaultdict(set)  # By local VLAN, as are the next two.
        self._learned: Dict[Optional[int], Set[int]] = defaultdict(set)
        self._flooded: Dict[Optional[int], Set[int]] = defaultdict(set)
        for flow in flows:
            if flow.table in (t.UCAST_TO_TUN, t.FLOOD_TO_TUN) and flow.priority:
                unicast = self._learned if flow.is_learned else self._told
                (self._flooded if flow.table == t.FLOOD_TO_TUN else unicast)[flow.vlan].update(flow.outputs)
        first = [flow for flow in flows if flow.table == t.LOCAL_SWITCHING]
        cookie = min(first, key=lambda flow: (bool(flow.match), flow.age)).cookie if first else 0
        # Until it has swept, the bridge also has flows for the tunnels that only the agent's predecessor knew.
        self._known = {flow.in_port for flow in first if flow.cookie == cookie}
        self._singled_out = {
            (flow.in_port, _number(flow.fields["tun_id"])) for flow in first if "tun_id" in flow.fields
        }
        self._has_l2population = bool(self._told) or has_l2population
        self._floods_everywhere = self._has_l2population is False
        self._entered: Set[Optional[int]] = set()

    def of_type(self, kind: str) -> List[Row]:
        return [row for row in self._rows.values() if not kind or row.type.endswith(kind)]

    def segment(self, network: Network, link: Link, tunnel_id: int) -> Segment:
        rows, tag = self.of_type(network.config.get("network_type", "")), network.tag
        known = [row for row in rows if row.ofport in self._known]
        # Under l2population, a learned flow can outlast the network's last port on that host.
        pointed_to = self._told[tag] if self._has_l2population else self._learned[tag]
        needed = [row for row in rows if row.ofport in pointed_to or (self._floods_everywhere and row in known)]
        heard = needed or [row for row in known if row.ofport in self._flooded[tag]]
        # One packet from each tunnel is enough, unless a flow treats this network's apart.
        own = [
            row for row in heard[1:] if row.ofport not in self._entered or (row.ofport, tunnel_id) in self._singled_out
        ]
        self._entered.update(row.ofport for row in heard)
        entrances = [by_tunnel(row, tunnel_id) for row in heard[:1] + own]
        return Segment(network, link, tunnel_id, tunnels=needed, entrances=entrances)


def _link_of(network: Network, links: Sequence[Link]) -> Optional[Link]:
    """Where every flow of a provider network is lost, nothing shows its bridge. Any will show the loss."""
    if network.link or network.config.get("network_type") not in PROVIDER_TYPES:
        return network.link
    return next((link for link in links if not link.is_tunnel), None)


def noted_id(config: Dict[str, str]) -> Optional[int]:
    return UNTAGGED if config.get("network_type") == "flat" else _number(config.get("segmentation_id", ""))


def _let_in_as(topology: Topology, link: Link, tag: int) -> Optional[int]:
    return next((each for each, flow in entries(topology, link) if flow.new_vlan == tag), None)


def segments(snapshot: Snapshot, topology: Topology, has_l2population: Optional[bool]) -> Iterator[Segment]:
    crossed = [link for link in topology.links if can_be_crossed(snapshot, link)]
    tunnels = {link.bridge: Tunnels(topology, link, has_l2population) for link in crossed if link.is_tunnel}
    for network in topology.networks.values():
        link, segment = _link_of(network, topology.links), Segment(network)
        number = noted_id(network.config) if network.config else link and _let_in_as(topology, link, network.tag)
        if link and link in crossed and number is not None:
            if link.is_tunnel:
                segment = tunnels[link.bridge].segment(network, link, number)
            else:
                cards, entrance = cards_of(topology, link, number), by_wire(topology, link, number)
                segment = Segment(network, link, number, cards, entrances=[entrance])
        vlan = network.tag if link and link.is_tunnel else number
        if not segment.entrances and link and link.near and link.near.is_live and vlan is not None:
            segment = segment._replace(entrances=[_by_port(link.near, vlan)])  # The integration bridge's own edge.
        yield segment
