"""Packets that reach another network, or that leave the host as another network's."""

from collections import Counter
from typing import Iterator, Tuple

from .._base.text import listed
from .._findings import cures
from .._findings.finding import Finding, Kind, Remedy, Step, about_row, alarms, bridge_id, traced
from .._findings.look import Look
from .._model.parts import AGENT
from .._model.snapshot import Row
from .._model.tables import ARP_RESPONDER
from .._model.topology import PROVIDER_TYPES, Link, Network
from .._paths import segments
from .._paths.blame import SHARED, Failure
from .._paths.faults import ASTRAY

KIND = Kind("wrong_network", transient=True, is_root_cause=True, step=Step.TAG, needs=[AGENT], checks="networks' VLANs")

SHARED_VLAN = alarms(
    "shared_vlan",
    "{name} is a port of network {own}, but has local VLAN {tag}, which is that of network {other}. Two tenants may "
    "share a segment. Have the agent bind it again: set rewire, or put it on VLAN 4095 and then restart the agent. "
    "An agent that starts with two networks on one VLAN crashes.",
    cures.ovs("ovs-vsctl -- set Port {name} tag=4095"),
)
LEAVES_ITS_NETWORK = alarms(
    "leaves_its_network", "The flows of {bridge} mix networks up. Restart the agent.", cures.RESTART_AGENT
)
STRAY_ARP_ANSWER = alarms(
    "stray_arp_answer",
    "{bridge} answers ARP for {network}, which is a provider network and has no business there: `{flow}`. Nothing "
    "keeps that answer up to date. Restart the agent.",
    cures.RESTART_AGENT,
)
UNMAPPED_BRIDGE = alarms(
    "unmapped_bridge",
    "The agent no longer serves {bridge}, but {name} still joins it to {integration}, and no flow keeps its VLANs "
    "apart from the local ones. Delete both patch ports, or put the bridge back in bridge_mappings.",
    cures.ovs("ovs-vsctl -- del-port {name} -- del-port {peer}"),
)


def _of_shared_vlan(look: Look, network: Network) -> Iterator[Finding]:
    """The VLAN belongs to the network that the flows let into it, or else to that of most of its ports."""
    noted = [row for row in network.ports if "net_uuid" in (row.port_config or {})]
    counts = Counter((row.port_config or {})["net_uuid"] for row in noted)
    if len(counts) < 2:
        return
    links = look.topology.links
    let_in = {
        each for link in links for each, flow in segments.entries(look.topology, link) if flow.new_vlan == network.tag
    }

    def claim(row: Row) -> Tuple[bool, bool, int]:
        config = row.port_config or {}
        return segments.noted_id(config) in let_in, config.get("tag") == str(network.tag), counts[config["net_uuid"]]

    rightful = (max(noted, key=claim).port_config or {})["net_uuid"]
    for row in noted:
        own = (row.port_config or {})["net_uuid"]
        if own != rightful:
            finding = about_row(KIND, row, SHARED_VLAN(name=row.name, own=own, other=rightful, tag=network.tag))
            yield finding._replace(hurts=network.ports, remedy=Remedy(rewire=row if row.can_be_rewired else None))


def _of_arp_answers(look: Look, link: Link) -> Iterator[Finding]:
    networks = look.topology.networks
    providers = {tag for tag, each in networks.items() if each.config.get("network_type") in PROVIDER_TYPES}
    stray = [flow for flow in look.topology.flows_on(link) if flow.table == ARP_RESPONDER and flow.vlan in providers]
    if stray:
        names = listed(networks[flow.vlan or 0].name for flow in stray)
        why = STRAY_ARP_ANSWER(bridge=link.bridge, network=names, flow=stray[0].selector)
        yield Finding(bridge_id(KIND, link.bridge), KIND, why)


def _of_unmapped(look: Look, link: Link) -> Finding:
    near, far = link.ends
    why = UNMAPPED_BRIDGE(bridge=link.bridge, name=near.name, peer=far.name, integration=look.snapshot.bridge)
    return Finding(bridge_id(KIND, link.bridge), KIND, why)


def _of_failure(look: Look, failure: Failure) -> Finding:
    bridges = (failure.hop.bridge, failure.fault.path.packet.bridge)
    link = next((link for link in look.topology.links if link.bridge in bridges and look.is_unmapped(link)), None)
    mixed = Finding(bridge_id(KIND, bridges[0]), KIND, LEAVES_ITS_NETWORK(bridge=bridges[0]))
    return traced(_of_unmapped(look, link) if link else mixed, failure)


def judge(look: Look) -> Iterator[Finding]:
    shared = [each for network in look.topology.networks.values() for each in _of_shared_vlan(look, network)]
    if shared:  # That confuses the other checks, and the restart that they advise would crash the agent.
        yield from shared
        return
    for link in (link for link in look.topology.links if link.is_tunnel):
        yield from _of_arp_answers(look, link)
    for failure in look.paths.failures:
        if failure.fault.sort == ASTRAY and failure.owner == SHARED:
            yield _of_failure(look, failure)
