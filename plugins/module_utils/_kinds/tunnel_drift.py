"""An entry of l2population that sends packets elsewhere than Neutron has the port.

An entry that is merely missing, or that is left of a port which nobody addresses, costs a flood and harms nothing.
"""

import re
from collections import Counter, defaultdict
from typing import Dict, Iterator, List, Mapping, NamedTuple, Optional, Sequence

from .._base.text import capped
from .._findings import cures
from .._findings.finding import Finding, Kind, Reason, Step, alarms
from .._findings.look import CHANGE_ON_ITS_WAY, Look
from .._model.directory import arp_answer
from .._model.flow import Flow
from .._model.intent import Intent, Neighbour
from .._model.parts import AGENT, EVERY_ROW, INTENT
from .._model.tables import ARP_RESPONDER, FLOOD_TO_TUN, UCAST_TO_TUN
from .._model.topology import Network

KIND = Kind(
    "tunnel_drift",
    transient=True,
    step=Step.UPLINK,
    needs=[INTENT, AGENT, EVERY_ROW],
    checks="l2population's entries against Neutron",
    fails_traces=False,
)

SENT_TO_WRONG_HOST = alarms(
    "sent_to_wrong_host",
    "On {network}, {bridge} sends packets to a host that their port has left. {entries}",
    cures.RESYNC_WITH_NEUTRON,
)
HOST_NOT_FLOODED = alarms(
    "host_not_flooded",
    "On {network}, {bridge} leaves a host out of its broadcasts, though that host has an active port there. {entries}",
    cures.RESYNC_WITH_NEUTRON,
)
WRONG_ARP_ANSWER = alarms(
    "wrong_arp_answer",
    "On {network}, {bridge} answers ARP with a MAC that does not have the address. {entries}",
    cures.RESYNC_WITH_NEUTRON,
)


class _Entry(NamedTuple):
    reason: Reason
    text: str
    mac: str = ""  # Of the port that cannot be reached.


def _guessed_addresses(pointed_to: Mapping[str, str], neighbours: Sequence[Neighbour]) -> Dict[str, str]:
    """Saved answers may lack the agents. A tunnel is then that host's which has most of the ports that it leads to."""
    hosts: Dict[str, List[str]] = defaultdict(list)
    for each in (each for each in neighbours if each.active_on and each.mac in pointed_to):
        hosts[pointed_to[each.mac]].append(each.active_on)
    owners = {address: Counter(own).most_common(1)[0] for address, own in hosts.items()}
    return {host: address for address, (host, count) in owners.items() if 2 * count > len(hosts[address])}


def _of_tunnels(look: Look, intent: Intent, network: Network, flows: Sequence[Flow]) -> Iterator[_Entry]:
    rows = look.topology.uplinks(network.link) if network.link else []
    ends: Dict[Optional[int], str] = {row.ofport: row.options.get("remote_ip", "") for row in rows}
    told = (flow for flow in flows if flow.table == UCAST_TO_TUN and not flow.is_learned and flow.outputs)
    pointed_to = {flow.fields.get("dl_dst", ""): ends[flow.outputs[0]] for flow in told if flow.outputs[0] in ends}
    neighbours = intent.neighbours[network.config["net_uuid"]]
    remote = [each for each in neighbours if each.active_on not in ("", intent.host)]
    addresses = intent.tunnel_ips or _guessed_addresses(pointed_to, neighbours)
    hosts = {address: host for host, address in addresses.items()}
    for each in (each for each in remote if each.mac in pointed_to):
        given, right = pointed_to[each.mac], addresses.get(each.active_on)
        if given != right and (right or given in hosts):
            text = f"{each.mac} goes to {hosts.get(given, given)}, but is on {each.active_on}."
            yield _Entry(SENT_TO_WRONG_HOST, text, each.mac)
    flooded = {ends.get(number) for flow in flows if flow.table == FLOOD_TO_TUN for number in flow.outputs}
    # Neutron tells a host of a network only once a port of it is active there.
    if any(each.active_on == intent.host for each in neighbours):
        for host in sorted({each.active_on for each in remote} & intent.tunnel_ips.keys()):
            # Where unicast flows point to that host, the traces have shown it already.
            if addresses[host] not in {*flooded, *pointed_to.values()}:
                yield _Entry(HOST_NOT_FLOODED, f"It lacks {host} ({addresses[host]}).")


def _of_arp(neighbours: Sequence[Neighbour], flows: Sequence[Flow]) -> Iterator[_Entry]:
    owners = {ip: each.mac for each in neighbours for ip in each.ips}
    paired = {re.sub("/32$", "", ip) for each in neighbours for ip in each.pair_ips}
    for flow in (flow for flow in flows if flow.table == ARP_RESPONDER):
        ip, mac = flow.fields.get("arp_tpa", ""), arp_answer(flow)
        if mac and ip in owners and owners[ip] != mac:
            yield _Entry(WRONG_ARP_ANSWER, f"{ip} gets {mac}, but belongs to {owners[ip]}.", owners[ip])
        elif mac and ip in paired and ip not in owners:
            yield _Entry(WRONG_ARP_ANSWER, f"{ip} gets {mac}, but is only in address pairs.")


def _of_network(look: Look, intent: Intent, network: Network, flows: Sequence[Flow]) -> Iterator[Finding]:
    identity, bridge = network.config["net_uuid"], network.link.bridge if network.link else ""
    entries = [*_of_tunnels(look, intent, network, flows), *_of_arp(intent.neighbours[identity], flows)]
    for reason in {each.reason.code: each.reason for each in entries}.values():
        own = {f"{identity} {each.text}": each for each in entries if each.reason is reason}
        standing = [own[claim] for claim in look.standing(own)]
        why = reason(
            network=network.name, bridge=bridge, entries=" ".join(capped([each.text for each in standing], 3, "more."))
        )
        yield Finding(
            f"{KIND.name}:{identity}:{reason.code}",
            KIND,
            why if standing else CHANGE_ON_ITS_WAY(what=f"An entry of {bridge} for {network.name}"),
            macs=tuple(sorted({each.mac for each in standing} - {""})),
            hurts=network.ports if standing else (),
            claims=list(own),
            concerns=sorted({each.mac for each in standing} - {""}),
        )


def judge(look: Look) -> Iterator[Finding]:
    intent = look.intent
    if intent is None or intent.has_l2population is False:
        return
    for link in (link for link in look.topology.links if link.is_tunnel and link.bridge in look.snapshot.other_flows):
        by_tag: Dict[Optional[int], List[Flow]] = defaultdict(list)
        for flow in look.topology.flows_on(link):
            by_tag[flow.vlan].append(flow)
        for network in look.topology.networks.values():
            if network.link is link and network.config.get("net_uuid") in intent.neighbours:
                yield from _of_network(look, intent, network, by_tag[network.tag])
