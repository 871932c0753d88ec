"""A VM beside a distributed router that has none of DVR's flows. That is right if its subnet is on no router."""

import ipaddress
from typing import Iterator

from .._findings import cures
from .._findings.finding import Finding, Kind, about_row, alarms, traced, waits
from .._findings.look import Look
from .._model.parts import PATHS
from .._paths.blame import UNROUTED, Failure
from .._paths.endpoints import Endpoint

KIND = Kind("unrouted", transient=True, needs=[PATHS])

NOT_ROUTED = alarms(
    "not_routed",
    "{name} is on the subnet {subnet} of a distributed router, but lacks the flows that take in what other hosts "
    "route to it. Restart the agent.",
    cures.RESTART_AGENT,
)
MAYBE_NOT_ROUTED = waits(
    "maybe_not_routed",
    "What other hosts route to {name} is dropped, which is a fault unless its subnet is on no router. If it is on "
    "one, restart the agent.",
    cures.RESTART_AGENT,
)
PAIR_NOT_ROUTED = waits(
    "pair_not_routed",
    "What other hosts route to {mac}, an address pair of {name}, is dropped. Only the newest agents write DVR's flows "
    "for a pair with a MAC of its own. If this one does, restart it. If not, give the pair the port's own MAC.",
    cures.RESTART_AGENT,
)


def _is_ip(text: str) -> bool:
    try:
        return bool(ipaddress.ip_address(text))
    except ValueError:
        return False


def _of_failure(look: Look, failure: Failure, port: Endpoint) -> Iterator[Finding]:
    row, mac = port.row, failure.fault.path.to_mac
    routers = [each.row.name for each in look.paths.routers if each.row.tag == row.tag]
    subnets = [ipaddress.ip_interface(each).network for name in routers for each in look.router_prefixes.get(name, ())]
    domain = look.domain_of(port.device)  # Without port security, only Nova's notes have its addresses.
    noted = [ip for each in (domain.interfaces if domain else ()) if each.mac == mac for ip in each.ips]
    own = list(
        map(ipaddress.ip_address, [each.ip for each in port.addresses if each.mac == mac] or filter(_is_ip, noted))
    )
    routed = [subnet for subnet in subnets if any(address in subnet for address in own)]
    if mac != row.mac:
        whys = [PAIR_NOT_ROUTED(name=row.name, mac=mac)] if row.name in look.paths.routed else []
    elif routed:
        whys = [NOT_ROUTED(name=row.name, subnet=routed[0])]
    else:
        is_known = own and all(name in look.router_prefixes for name in routers)
        whys = [] if is_known else [MAYBE_NOT_ROUTED(name=row.name)]
    yield from (traced(about_row(KIND, row, why), failure) for why in whys)


def judge(look: Look) -> Iterator[Finding]:
    for failure in look.paths.failures:
        if failure.owner == UNROUTED and failure.fault.path.receiver:
            yield from _of_failure(look, failure, failure.fault.path.receiver)
