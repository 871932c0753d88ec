"""What is wrong in a namespace, in the same terms for routers and for DHCP servers."""

from typing import Dict, Iterator, Mapping, NamedTuple, Optional, Sequence

from .._model.services import METADATA, Plug, part
from .._model.snapshot import Row
from .namespace import Namespace

# The sorts of fault.
NO_NAMESPACE, NO_PORT, LINK_DOWN, NO_ADDRESS, SMALL_MTU = "no namespace", "no port", "link down", "no address", "mtu"
TURNED_OFF, NO_ROUTE, NO_SNAT, NO_NAT, WRONG_NEIGHBOUR = "turned off", "no route", "no SNAT", "no NAT", "neighbour"
NOT_RUNNING, STOPPED = "not running", "stopped"
OF_ELECTION = TOO_MANY_ACTIVE, NONE_ACTIVE, UNANNOUNCED = "too many active", "none active", "unannounced"

METADATA_ADDRESS = "169.254.169.254"


class Fault(NamedTuple):
    sort: str
    namespace: str
    concerns: Sequence[str]  # The parts of a path that it breaks. The first is in the finding's id.
    values: Dict[str, object] = {}
    pids: Sequence[int] = ()


class Services(NamedTuple):
    """What a host shows of its routers and DHCP servers."""

    namespaces: Mapping[str, Namespace] = {}  # Those that were looked for and exist.
    restart_of_l3_agent: Sequence[str] = ()  # As a command.


def of_device(namespace: Namespace, device: str, concerns: Sequence[str], may_be_down: bool = False) -> Optional[Fault]:
    link = namespace.links.get(device)
    sort = NO_PORT if link is None else None if link.is_up or may_be_down else LINK_DOWN
    return Fault(sort, namespace.name, concerns, {"device": device, "place": namespace.name}) if sort else None


def of_plug(
    namespace: Namespace, plug: Plug, rows: Mapping[str, Row], concerns: Sequence[str] = (), stands_by: bool = False
) -> Optional[Fault]:
    """`rows` are the live ones, by their ports' ids. A router that stands by has no addresses."""
    concerns = concerns or [part(namespace.name, plug.network_id)]
    fault, values = of_device(namespace, plug.device, concerns, stands_by), {"device": plug.device}
    if fault or plug.port_id not in rows:
        return fault or Fault(NO_PORT, namespace.name, concerns, {**values, "place": "any bridge"})
    lacking = [] if stands_by else [each for each in plug.addresses if not namespace.has_address(plug.device, each)]
    if lacking:
        return Fault(NO_ADDRESS, namespace.name, concerns, {**values, "address": lacking[0]})
    mtu = namespace.links[plug.device].mtu
    return (
        Fault(SMALL_MTU, namespace.name, concerns, {**values, "mtu": mtu, "needed": plug.mtu})
        if mtu < plug.mtu
        else None
    )


def of_daemon(namespace: Namespace, program: str, concern: str) -> Iterator[Fault]:
    daemons = namespace.daemons[program]
    if not daemons:
        yield Fault(NOT_RUNNING, namespace.name, [concern], {"program": program})
    stopped = [each.pid for each in daemons if each.is_stopped]
    if stopped:
        yield Fault(STOPPED, namespace.name, [concern], {"program": program}, stopped)


def serves_metadata(namespace: Namespace) -> bool:
    """The agent's own settings say whether it does, and it then leads that address to the proxy."""
    redirects = (rule for rules in namespace.nat.values() for rule in rules if rule.target == "REDIRECT")
    has_address = any(namespace.has_address(device, METADATA_ADDRESS) for device in namespace.links)
    return has_address or any(METADATA_ADDRESS in rule.match for rule in redirects)


def of_metadata(namespace: Namespace) -> Iterator[Fault]:
    if serves_metadata(namespace):
        yield from of_daemon(namespace, "haproxy", part(namespace.name, METADATA))
