"""One host's share of the answer to why a VM cannot be reached: its path if it is here, and what captures its MAC."""

from typing import Iterator, List, Optional, Sequence

from .._audit.survey import Survey
from .._base import names
from .._base.text import listed
from .._findings import cures
from .._findings.finding import Finding, Step
from .._findings.look import Look
from .._model import parts
from .._model.directory import VmPort, port_of_row
from .._model.domain import Domain
from .._model.snapshot import Row
from .._model.tables import UCAST_TO_TUN
from .._results.route import ROUTER, Route
from .._results.why import BROKEN, FILTERED, FINE, NOT_CHECKED, OTHER_HOSTS, HostAnswer, PathStep, PortOnHost
from .._settings.groups import WhySettings
from . import legs, own_paths
from .tracing import PeerTracer

# How sure it is that a VM's port lives on this host.
ABSENT, LEFTOVER, STOPPED, IN_USE = range(4)
_UNPAUSE = cures.cloud("openstack server unpause {instance}")
_ENABLE = cures.cloud("openstack port set --enable {port}")
_START = cures.cloud("openstack server start {instance}")


def _row_of(look: Look, port: VmPort) -> Optional[Row]:
    """The one on the integration bridge, as a trunk's parent has another on its own."""
    rows = [row for row in look.snapshot.every_row if port.is_same_as(port_of_row(row))]
    return max(rows, key=lambda row: (row.bridge == look.snapshot.bridge, row.is_live), default=None)


def _trunk_of(look: Look, row: Optional[Row]) -> List[Row]:
    """For a subport, the rows on its trunk's bridge that lead to the VM. No domain lists the subport itself."""
    peers = [each for each in look.snapshot.other_rows if row and row.name.startswith("spi-") and each.name == row.peer]
    beyond = look.topology.rows_on[peers[0].bridge] if peers else []
    return [each for each in beyond if each.is_neutron_port and each.type != "patch"]


class Walk:
    def __init__(self, survey: Survey, tracer: PeerTracer, port: VmPort) -> None:
        self.port = port
        self.row = _row_of(survey.look, port)
        self._look, self._tracer, self._findings = survey.look, tracer, survey.findings
        ids = {"attached-mac": port.mac, "iface-id": port.port_id, "vm-uuid": port.instance_id}
        self._trunk = _trunk_of(survey.look, self.row)
        claimed = [*self._trunk, self.row or Row("", "", "", None, ids)]
        self._domain: Optional[Domain] = next(filter(None, map(survey.look.domain_of, claimed)), None)
        self.presence = self._presence()
        self.row_in_use = self.row if self.presence == IN_USE else None

    def _presence(self) -> int:
        row, domain = self.row, self._domain
        is_open = row and row.is_live and not row.is_closed and not self._look.lacks_device(row)
        # A qvo and a trunk's patch port stay up with no VM behind them.
        outlives = row and (row.name.startswith("qvo") or row.type == "patch") and not row.serves_a_container
        if (domain and domain.running) or (is_open and not (outlives and self._look.domains is not None)):
            return IN_USE
        return STOPPED if domain else LEFTOVER if row else ABSENT

    def _concerns_it(self, each: Finding, peer_macs: Sequence[str]) -> bool:
        """Which packets a firewall gets wrong is told for the packet that is asked about, if one is."""
        if peer_macs and (
            each.kind.step == Step.FIREWALL or (each.concerns and set(peer_macs).isdisjoint(each.concerns))
        ):
            return False
        rows = [*each.hurts, *filter(None, [each.row])]
        return each.concerns_all or any(self.port.is_same_as(port_of_row(row)) or row in self._trunk for row in rows)

    def _of_domain(self) -> PathStep:
        domain, row = self._domain, self.row
        if domain is None and row and (not row.serves_a_vm or row.serves_a_container):
            return PathStep(Step.DOMAIN, NOT_CHECKED, "its row names no VM, as for a router or a container")
        if domain is None and (self._look.domains is None or self.presence == IN_USE):
            return PathStep(Step.DOMAIN, NOT_CHECKED, self._look.unseen.get(parts.DOMAINS, "libvirt does not know it"))
        if domain is None:
            return PathStep(Step.DOMAIN, BROKEN, "No domain on this host has this port.")
        if domain.running is None:
            return PathStep(Step.DOMAIN, NOT_CHECKED, f"{domain.name} is defined; nothing shows whether it runs")
        if domain.paused:
            return PathStep(Step.DOMAIN, BROKEN, f"{domain.name} is paused.", _UNPAUSE.filled(instance=domain.uuid))
        if domain.running:
            return PathStep(Step.DOMAIN, FINE, f"{domain.name} is running")
        if self.presence == IN_USE:
            return PathStep(Step.DOMAIN, NOT_CHECKED, f"{domain.name} is shut off, yet its port is in use")
        return PathStep(Step.DOMAIN, BROKEN, f"{domain.name} is shut off.", _START.filled(instance=domain.uuid))

    def _of_device(self) -> PathStep:
        row, interfaces = next(iter(self._trunk), self.row), self._domain.interfaces if self._domain else ()
        name = next((each.device for each in interfaces if each.mac == self.port.mac), "") or (row.name if row else "")
        reboot = cures.HARD_REBOOT.filled(instance=self._domain.uuid) if self._domain else None
        if row and row.is_closed:
            return PathStep(Step.DEVICE, BROKEN, f"The link of {row.name} is down.", reboot)
        if row and row.ofport == -1:
            return PathStep(Step.DEVICE, BROKEN, f"{row.name} has no device ({row.error}).", reboot)
        if (row and row.link_state) or self._look.has_device(name):
            return PathStep(Step.DEVICE, FINE, f"{name} exists")
        return PathStep(Step.DEVICE, NOT_CHECKED, "nothing shows it")

    def _of_switch(self) -> Iterator[PathStep]:
        row, look = self.row, self._look
        unlisted = look.unseen.get(parts.EVERY_PORT) or look.unseen.get(parts.EVERY_ROW)
        if unlisted and (row is None or row.ofport is None):
            yield PathStep(Step.ROW, NOT_CHECKED, unlisted)
            return
        if row is None or not row.is_live:
            yield PathStep(Step.ROW, BROKEN, f"{row.name} has no ofport." if row else "It has no row in any bridge.")
            return
        number = f" as ofport {row.ofport}" if row.has_ids else ""
        yield PathStep(Step.ROW, FINE, f"{row.name} is on {row.bridge}{number}")
        network, unseen = look.topology.networks.get(row.tag or 0), look.unseen
        known = look.neutron_port(row)
        if network is None and known and known.admin_state_up is False:
            yield PathStep(Step.TAG, BROKEN, "Its port is administratively down.", _ENABLE.filled(port=known.id))
            return
        if network is None and parts.AGENT not in unseen:
            yield PathStep(Step.TAG, BROKEN, f"{row.name} has the tag {row.tag or 'none'}, and is on no network.")
            return
        yield (
            PathStep(Step.TAG, FINE, network.name) if network else PathStep(Step.TAG, NOT_CHECKED, unseen[parts.AGENT])
        )
        needed = (parts.WHOLE_FLOWS, parts.AGENT, parts.DUMP_END, parts.EVERY_PORT)
        cause = next((unseen[part] for part in needed if part in unseen), "")
        yield PathStep(Step.FLOWS, NOT_CHECKED if cause else FINE, cause or "its own, its network's and the defaults")
        link = network.link if network else None
        if link is None:
            is_local = network and network.config.get("network_type") == "local"
            text = "its network is local to this host" if is_local else "nothing shows how its network leaves the host"
            yield PathStep(Step.PATCH, FINE if is_local else NOT_CHECKED, text)
        elif not link.bridge and parts.PEERS in unseen:
            yield from (PathStep(name, NOT_CHECKED, unseen[parts.PEERS]) for name in (Step.PATCH, Step.UPLINK))
        else:
            yield PathStep(Step.PATCH, FINE, " to ".join(end.name for end in link.ends))
            uplinks = listed((each.name for each in look.topology.uplinks(link)), 3) or "no tunnel yet"
            is_read = link.bridge in look.snapshot.other_flows
            text = f"{link.bridge} has {uplinks}{'' if is_read else '; its flows were not read'}"
            yield PathStep(Step.UPLINK, FINE if is_read else NOT_CHECKED, text)

    def steps(self, peer_macs: Sequence[str]) -> List[PathStep]:
        """A finding about the port says more than the walk itself can."""
        steps = {step.name: step for step in (self._of_domain(), self._of_device(), *self._of_switch())}
        for each in reversed(
            [each for each in self._findings if self._concerns_it(each, peer_macs) and not each.is_stale]
        ):
            known, cure = steps.get(each.kind.step), each.cure_on(self._look.snapshot)
            is_of_the_host = each.concerns_all and each.needs_action and each.kind.step not in Step.IN_ORDER
            if each.hurts or is_of_the_host or (cure and known and known.state == BROKEN):
                steps[each.kind.step] = PathStep(each.kind.step, BROKEN, each.reason, cure)
            elif each.concerns_all and known and known.state != BROKEN:
                steps[each.kind.step] = PathStep(each.kind.step, NOT_CHECKED, each.reason)
        order = [*Step.IN_ORDER, *steps]
        traces = own_paths.steps(self._look, self.row) if self.row and Step.FLOWS in steps else []
        return [*sorted(steps.values(), key=lambda step: order.index(step.name)), *traces]

    def capture(self) -> PathStep:
        """What this host does with packets for the VM, supposing that it lives elsewhere."""
        port, networks = self.port, self._look.topology.networks
        if not port.mac:
            return PathStep(OTHER_HOSTS, NOT_CHECKED, "its MAC is not known")
        others = {tag for tag, each in networks.items() if each.config and each.config["net_uuid"] != port.network_id}
        holding = [
            (each, flow.vlans)
            for each in self._findings
            for flow in each.steering
            if flow.mac == port.mac and not (port.network_id and flow.vlans and flow.vlans <= others)
        ]
        state, traced = self._tracer.from_a_neighbour(port, [tag for _each, tags in holding for tag in tags])
        if holding and state != FINE:
            each = holding[0][0]
            asking_neutron = cures.CLEAN_UP_ASKING_NEUTRON.filled(id=port.mac)
            cure = each.cure_on(self._look.snapshot) if each.needs_action else asking_neutron
            if not each.needs_action and self.row and self.row.is_live:  # A clean-up leaves a domain's live port.
                cure = cures.DELETE_PORT.filled(name=self.row.name)
            held = f"They are held as {each.why.code}, until Neutron confirms that the VM has moved."
            text = f"Flows here capture {port.mac}. {each.reason if each.needs_action else held}"
            return PathStep(OTHER_HOSTS, BROKEN, f"{text} ({traced})" if state == BROKEN else text, cure)
        if state == BROKEN:
            cure = cures.DELETE_PORT.filled(name=self.row.name) if self.row else cures.RESTART_ANYWAY
            return PathStep(OTHER_HOSTS, BROKEN, f"Flows here capture {port.mac} ({traced}).", cure)
        cause = self._look.unseen.get(parts.WHOLE_FLOWS)
        return PathStep(OTHER_HOSTS, NOT_CHECKED if cause else FINE, cause or traced)

    def tunnels_to(self) -> List[str]:
        """The addresses of the hosts where l2population says that it is."""
        topology = self._look.topology
        tags = {tag for tag, each in topology.networks.items() if each.config.get("net_uuid") == self.port.network_id}
        return [
            row.options.get("remote_ip", "")
            for link in topology.links
            for flow in topology.flows_on(link)
            if flow.table == UCAST_TO_TUN and flow.vlan in tags and not flow.is_learned
            if flow.fields.get("dl_dst") == self.port.mac
            for row in topology.uplinks(link)
            if row.ofport in flow.outputs
        ]

    def described(self, peer_macs: Sequence[str]) -> PortOnHost:
        steps = self.steps(peer_macs) if self.presence else []
        return PortOnHost(self.port, self.presence, steps, self.capture(), self.tunnels_to())


def _pair(targets: Sequence[Walk], peers: Sequence[Walk]) -> Sequence[Walk]:
    """Of VMs with several ports, two on one network if there are such."""
    pairs = [(peer, target) for target in targets for peer in peers]
    return max(pairs, key=lambda pair: pair[0].port.network_id == pair[1].port.network_id, default=())


def _walks(survey: Survey, tracer: PeerTracer, name: str, port_ids: Sequence[str]) -> List[Walk]:
    """Of a port that has left, only the MAC in its flows may be known. `port_ids` narrows what the name can mean."""
    leftovers = names.normal([name]) & {mac for each in survey.findings for mac in each.macs}
    ports = survey.look.directory.find(name) or list(map(VmPort, leftovers))
    return [Walk(survey, tracer, port) for port in ports if port.port_id in port_ids or not any(port_ids)]


def _between(
    tracer: PeerTracer, targets: Sequence[Walk], peers: Sequence[Walk], question: WhySettings, route: Optional[Route]
) -> List[PathStep]:
    if route and route.obstacle:
        return []
    pairs = [_pair([each], peers) for each in targets] if route and route.is_virtual else [_pair(targets, peers)]
    steps = [
        step
        for peer, target in filter(None, pairs)
        for step in tracer.between((peer.port, target.port), (peer.row_in_use, target.row_in_use), question, route)
    ]
    return list({step.text: step for step in steps}.values())


def answer(survey: Survey, tracer: PeerTracer, question: WhySettings, route: Optional[Route]) -> HostAnswer:
    look, known = survey.look, route or Route()
    targets = _walks(survey, tracer, question.vm, known.receiver_ids)
    peers = _walks(survey, tracer, question.peer, [known.sender_id])
    target_macs, peer_macs = ([walk.port.mac for walk in own] for own in (targets, peers))
    between = _between(tracer, targets, peers, question, route)
    if all(step.state != FILTERED for step in between):
        between += (
            step
            for walk in targets
            if walk.row_in_use
            for step in tracer.marked(walk.row_in_use, question, route, [each.port for each in peers])
        )
    rows = [
        *(walk.row_in_use for walk in (*targets, *peers)),
        *(look.live_rows.get(each) for leg in known.legs if leg.name == ROUTER for each in leg.port_ids),
    ]
    return HostAnswer(
        hostname=look.snapshot.hostname,
        tunnel_ips=sorted({row.options["local_ip"] for row in look.snapshot.other_rows if "local_ip" in row.options}),
        ports=[walk.described(peer_macs) for walk in targets],
        peer_ports=[walk.described(target_macs) for walk in peers],
        between=between,
        neutron_host=look.neutron_host or "",
        legs=list(legs.on_host(survey, known.legs, [*target_macs, *peer_macs])),
        mtus=sorted(set(legs.mtus(look, list(filter(None, rows)))))[:1],
    )
