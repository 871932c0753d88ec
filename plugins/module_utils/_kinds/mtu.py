"""A VM whose largest packets do not fit the network card, or the device that carries its tunnels."""

from typing import Iterator, List, Sequence, Tuple

from .._base.text import listed
from .._findings import cures
from .._findings.finding import Finding, Kind, Step, about_row, alarms, bridge_id
from .._findings.look import Look
from .._model.snapshot import Row
from .._model.topology import PROVIDER_TYPES, Link
from .._paths import segments

KIND = Kind("mtu", transient=True, step=Step.UPLINK, fails_traces=False)

_ADVICE = (
    "Small packets pass, and large ones are lost. If the physical network carries {needed} bytes, raise the MTU. If "
    "not, lower the network's MTU in Neutron and hard-reboot its VMs."
)
CARD_TOO_SMALL = alarms(
    "card_too_small",
    "{ports} may send {mtu} bytes, but {name} of {bridge} has the MTU {room}. " + _ADVICE,
    cures.ovs("ovs-vsctl -- set Interface {name} mtu_request={needed}"),
)
TUNNEL_TOO_SMALL = alarms(
    "tunnel_too_small",
    "{ports} may send {mtu} bytes, and the tunnel adds {header}, but {name} has the MTU {room}. " + _ADVICE,
    cures.on_host("ip link set dev {name} mtu {needed}"),
)


def _too_large(look: Look, ports: Sequence[Row], room: int) -> Tuple[List[Row], int]:
    """With the largest MTU."""
    sizes = [(row, mtu) for row, mtu in zip(ports, map(look.mtu_of, ports)) if mtu and mtu > room]
    return [row for row, _mtu in sizes], max((mtu for _row, mtu in sizes), default=0)


def _of_cards(look: Look, link: Link) -> Iterator[Finding]:
    cards = (row for row in look.topology.uplinks(link) if row.mtu and row.tag is None)
    for card in (row for row in cards if row.is_live and not row.is_closed):
        own = (each for each in look.topology.networks.values() if each.link is link)
        carried = [
            row
            for each in own
            if not card.trunks or segments.noted_id(each.config) in card.trunks
            for row in each.ports
        ]
        hurts, mtu = _too_large(look, carried, card.mtu or 0)
        if hurts:
            ports = listed(row.name for row in hurts)
            why = CARD_TOO_SMALL(ports=ports, mtu=mtu, needed=mtu, name=card.name, bridge=link.bridge, room=card.mtu)
            yield about_row(KIND, card, why)._replace(hurts=hurts)


def _of_tunnels(look: Look, link: Link) -> Iterator[Finding]:
    tunnels = [row for row in look.topology.uplinks(link) if row.tunnel_header and "local_ip" in row.options]
    # A provider network's port may have got a tunnelled network's tag, which is another finding.
    behind = look.topology.behind(link)
    tunnelled = [row for row in behind if (row.port_config or {}).get("network_type") not in PROVIDER_TYPES]
    for tunnel in sorted(tunnels, key=lambda row: row.tunnel_header)[:1]:
        address = tunnel.options["local_ip"]
        header = tunnel.tunnel_header
        for name, room in look.carrier_of(address):
            hurts, mtu = _too_large(look, tunnelled, room - header)
            if hurts:
                sizes = {"mtu": mtu, "header": header, "room": room, "needed": mtu + header}
                # Open vSwitch sets the MTU of its own devices back.
                is_ours = any(row.name == name for row in look.snapshot.every_row)
                reason = TUNNEL_TOO_SMALL._replace(cure=CARD_TOO_SMALL.cure) if is_ours else TUNNEL_TOO_SMALL
                why = reason(ports=listed(row.name for row in hurts), name=name, **sizes)
                yield Finding(bridge_id(KIND, link.bridge), KIND, why, hurts=hurts)


def judge(look: Look) -> Iterator[Finding]:
    for link in () if look.snapshot.is_ovn else look.topology.links:
        if link.bridge:
            yield from (_of_tunnels if link.is_tunnel else _of_cards)(look, link)
