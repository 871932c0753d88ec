"""This host's part in the routers and services on a VM's path. What is broken there is said by the findings."""

from typing import Iterator, List, Optional, Sequence, Tuple

from .._audit.survey import Survey
from .._findings.look import Look
from .._model import parts
from .._model.services import METADATA, part
from .._model.snapshot import Row
from .._results import route
from .._results.route import Leg
from .._results.why import BROKEN, FINE, NOT_CHECKED, LegOnHost, Mtu, PathStep
from .._routers.faults import serves_metadata
from .._routers.inspection import is_active


def _presence(look: Look, leg: Leg) -> Optional[Tuple[List[str], bool]]:
    """The leg's namespaces on this host, and whether it stands by here. None if it is not here."""
    intent, namespaces = look.intent, look.services.namespaces
    routers = [each for each in intent.routers if each.id == leg.subject] if intent else []
    own = [name for each in routers for name in each.namespaces]
    own += [each.namespace for each in intent.dhcp_servers if each.network_id == leg.subject] if intent else []
    own = [name for name in own if name in leg.parts or part(name, METADATA) in leg.parts]
    if leg.name == route.METADATA:
        own = [name for name in own if name in namespaces and serves_metadata(namespaces[name])]
    present = [namespaces[name] for name in own if name in namespaces]
    stands_by = any(not is_active(router, each) for router in routers for each in present) and len(present) == 1
    return (own, stands_by) if own else None


def on_host(survey: Survey, legs: Sequence[Leg], macs: Sequence[str]) -> Iterator[LegOnHost]:
    """`macs` are those of the path's ends."""
    look = survey.look
    unseen = look.unseen.get(parts.INTENT) or look.unseen.get(parts.NAMESPACES)
    for number, leg in enumerate(legs):
        presence = _presence(look, leg)
        if presence is None:
            continue
        step, named = PathStep(leg.name, NOT_CHECKED if unseen else FINE, unseen or ""), {*leg.parts, *macs}
        stands_by = presence[1]
        for each in reversed([each for each in survey.findings if each.needs_action and not each.is_too_open]):
            is_of_its_ports = any(row.port_id in leg.port_ids for row in each.hurts)
            is_in_it = each.kind.step in (route.ROUTER, route.DHCP) and (
                leg.name == route.ROUTER or set(each.concerns) & set(leg.parts)
            )
            if (is_of_its_ports and not each.concerns) or (
                (is_of_its_ports or is_in_it) and named.intersection(each.concerns)
            ):
                step = PathStep(leg.name, BROKEN, each.reason, each.cure_on(look.snapshot))
                stands_by = stands_by and not any(row.mac in macs for row in each.hurts)  # It is then in the way.
        yield LegOnHost(number, step, stands_by)


def mtus(look: Look, rows: Sequence[Row]) -> Iterator[Mtu]:
    """Of these ports' devices, and of what carries their networks out of this host."""
    for row in rows:
        network, own = look.topology.networks.get(row.tag or 0), look.mtu_of(row)
        yield from [Mtu(own, row.name)] if own else []
        for uplink in look.topology.uplinks(network.link) if network and network.link else ():
            address = uplink.options.get("local_ip")
            if address and uplink.tunnel_header:
                for name, mtu in look.carrier_of(address):
                    yield Mtu(mtu - uplink.tunnel_header, f"the tunnels over {name}")
            elif uplink.mtu and not uplink.is_closed:
                yield Mtu(uplink.mtu, uplink.name)
