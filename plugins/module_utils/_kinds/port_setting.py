"""A setting of a port in Open vSwitch that stops its packets, whatever the flows say."""

from typing import Dict, Iterator, List, Tuple

from .._base.text import listed
from .._findings import cures
from .._findings.finding import Finding, Kind, Step, about_row, alarms
from .._findings.look import Look
from .._model.parts import AGENT
from .._model.port_lists import CLEARED_BY
from .._model.snapshot import Row
from .._model.topology import Link
from .._paths import segments

KIND = Kind("port_setting", transient=True, step=Step.ROW, needs=[AGENT], checks="the settings of live ports")

WRONG_VLAN_MODE = alarms(
    "wrong_vlan_mode",
    "{name} has its network's tag, but also vlan_mode={mode}, so the switch does not treat it as a port of that "
    "network. Clear vlan_mode and trunks.",
    cures.ovs("ovs-vsctl -- clear Port {name} vlan_mode trunks"),
)
PORT_SWITCHED_OFF = alarms(
    "port_switched_off",
    "{name} on {bridge} has the OpenFlow flag {flag}, which stops its packets. Clear it.",
    cures.ovs("ovs-ofctl -O OpenFlow10 -- mod-port {bridge} {ofport} {word}"),
)
VLAN_NOT_CARRIED = alarms(
    "vlan_not_carried",
    "The uplink {name} of {bridge} carries only the VLANs in its column trunks, which lacks {vlans}. Add them.",
    cures.ovs("ovs-vsctl -- add Port {port} trunks {set}"),
)


def _carriers(look: Look) -> Iterator[Tuple[Row, List[Row]]]:
    """Each row that some port's packets cross, and those ports."""
    topology = look.topology
    served: Dict[str, Tuple[Row, List[Row]]] = {}
    for port in (port for network in topology.networks.values() for port in network.ports):
        for row in {
            each.name: each for each in (port, topology.trunk_end(port), topology.device_of(port)) if each
        }.values():
            served.setdefault(row.name, (row, []))[1].append(port)
    yield from served.values()
    for link in topology.links:
        behind, uplinks = topology.behind(link), topology.uplinks(link)
        # One of several cards may be switched off on purpose.
        needed = [*link.ends, *(uplinks if link.is_tunnel or len(uplinks) == 1 else ())]
        yield from ((row, behind) for row in needed if behind)


def _of_flags(look: Look) -> Iterator[Finding]:
    for row, hurts in _carriers(look) if look.snapshot.port_flags else ():
        for flag in look.snapshot.port_flags.get((row.bridge, row.ofport or 0), ())[:1]:
            why = PORT_SWITCHED_OFF(
                name=row.name, bridge=row.bridge, ofport=row.ofport, flag=flag, word=CLEARED_BY[flag]
            )
            yield about_row(KIND, row, why)._replace(hurts=hurts)


def _of_uplinks(look: Look, link: Link) -> Iterator[Finding]:
    uplinks = look.topology.uplinks(link)
    if uplinks and all(row.trunks and row.tag is None for row in uplinks):
        carried = {vlan for row in uplinks for vlan in row.trunks}
        own = (each for each in look.topology.networks.values() if each.link is link)
        lacking = {segments.noted_id(each.config): each for each in own}
        vlans = sorted(vlan for vlan in lacking if vlan is not None and vlan not in carried)
        if vlans:
            words = list(map(str, vlans))
            port = uplinks[0].port_uuid if uplinks[0].in_bond else uplinks[0].name
            why = VLAN_NOT_CARRIED(
                name=uplinks[0].name, port=port, bridge=link.bridge, vlans=listed(words), set=",".join(words)
            )
            yield about_row(KIND, uplinks[0], why)._replace(
                hurts=[row for vlan in vlans for row in lacking[vlan].ports]
            )


def judge(look: Look) -> Iterator[Finding]:
    for row in look.topology.ports:
        if row.is_enabled and row.vlan_mode in ("trunk", "native-tagged"):
            yield about_row(KIND, row, WRONG_VLAN_MODE(name=row.name, mode=row.vlan_mode))._replace(hurts=[row])
    yield from _of_flags(look)
    for link in (link for link in look.topology.links if link.bridge and not link.is_tunnel):
        yield from _of_uplinks(look, link)
