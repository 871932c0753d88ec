"""A DHCP server on this host that is cut off, does not run, or does not know a port."""

from typing import Iterator, Mapping

from .._findings import cures, services
from .._findings.finding import Finding, Kind, Step, alarms
from .._findings.look import Look
from .._model.parts import AGENT, INTENT, NAMESPACES
from .._model.services import DhcpServer
from .._model.snapshot import Row
from .._routers import faults
from .._routers.faults import Fault
from .._routers.namespace import Namespace

KIND = Kind(
    "dhcp", transient=True, step=Step.DHCP, needs=[INTENT, NAMESPACES, AGENT], checks="DHCP servers", fails_traces=False
)

_GIVE_ANEW = cures.cloud(
    *(f"openstack network agent {verb} network --dhcp {{agent}} {{network}}" for verb in ("remove", "add"))
)
_UNKNOWN_CLIENT = "unknown client"

DHCP_PORT_MISSING = alarms("dhcp_port_missing", "{device} of {whose} is not in {place}.", _GIVE_ANEW)
UNKNOWN_TO_DHCP = alarms(
    "unknown_to_dhcp",
    "dnsmasq of {whose} does not know that {mac} has {ip}, and so gives that VM no address.",
    _GIVE_ANEW,
)

_REASONS = {**services.SHARED, faults.NO_PORT: DHCP_PORT_MISSING, _UNKNOWN_CLIENT: UNKNOWN_TO_DHCP}


def _of_clients(server: DhcpServer, namespace: Namespace) -> Iterator[Fault]:
    texts = [each.hosts_file for each in namespace.daemons["dnsmasq"] if each.hosts_file is not None]
    entries = (line.split(",") for text in texts for line in text.splitlines())
    known = {(words[0].lower(), word) for words in entries for word in words[1:]}
    for client in server.clients if texts else ():
        if (client.mac, client.ip) not in known:
            yield Fault(_UNKNOWN_CLIENT, namespace.name, [client.port_id], {"mac": client.mac, "ip": client.ip})


def _faults(server: DhcpServer, namespaces: Mapping[str, Namespace], rows: Mapping[str, Row]) -> Iterator[Fault]:
    name, namespace = server.namespace, namespaces.get(server.namespace)
    if namespace is None:
        yield Fault(faults.NO_NAMESPACE, name, [name])
    elif server.plug is None:
        yield Fault(faults.NO_PORT, name, [name], {"device": "The port", "place": "Neutron"})
    else:
        yield from filter(None, [faults.of_plug(namespace, server.plug, rows, [name])])
        yield from faults.of_daemon(namespace, "dnsmasq", name)
        yield from _of_clients(server, namespace)
        yield from faults.of_metadata(namespace)


def judge(look: Look) -> Iterator[Finding]:
    for server in look.intent.dhcp_servers if look.intent else ():
        whose, ids = (
            f"the DHCP service of network {server.network_id}",
            {"network": server.network_id, "agent": server.agent_id},
        )
        for fault in _faults(server, look.services.namespaces, look.live_rows):
            yield services.of_fault(look, KIND, _REASONS, fault, (server.network_id, whose), _GIVE_ANEW, **ids)
