"""Fetches what hosts are compared with: the whole cloud, or just what concerns some hosts."""

from typing import Dict, Iterable, Iterator, List, Sequence, Set

from ...module_utils._base.json_form import Json
from ...module_utils._model.intent import HostedPort, PortIntent
from ...module_utils._model.listing import ADDRESS_GROUPS, AGENTS, GROUPS, OVS_AGENT, PORTS, Listing, remotes_of
from .client import NeutronApi
from .questions import Question

Resources = Dict[str, List[Json]]

_OF_A_ROUTER = ("router_interface", "router_gateway", "router_ha_interface", "router_centralized_snat")
# By a port's owner: the agent that plugs it, what that agent is given, and where Neutron lists those.
_PLUGGED_BY = {
    "network:dhcp": ("neutron-dhcp-agent", "networks", "dhcp-networks"),
    **{f"network:{each}": ("neutron-l3-agent", "routers", "l3-routers") for each in _OF_A_ROUTER},
}


def _address_groups(api: NeutronApi, groups: Iterable[Json]) -> List[Json]:
    """Older releases have none, and no such resource."""
    return api.having(ADDRESS_GROUPS, "id", sorted(remotes_of(groups, "remote_address_group_id")))


def whole_cloud(api: NeutronApi) -> Resources:
    """The groups come last, so that none is lacking which a port names."""
    found = {resource: api.all(resource) for resource in (AGENTS, PORTS, GROUPS)}
    return {**found, ADDRESS_GROUPS: _address_groups(api, found[GROUPS])}


def _wanted(own: Iterable[Iterable[str]], known: Iterable[str] = ()) -> List[str]:
    return sorted({each for values in own for each in values}.difference(known))


def own_ports(api: NeutronApi, questions: Sequence[Question]) -> Dict[str, Json]:
    """By id. One request for a host is cheaper than one for each hundred of its ports."""
    names = _wanted(each.host_names for each in questions if each.is_whole_host)
    ports = {port["id"]: port for port in api.having(PORTS, "binding:host_id", names)}
    others = _wanted((each.live_ids for each in questions), ports)
    return {**ports, **{port["id"]: port for port in api.having(PORTS, "id", others)}}


def concerning(api: NeutronApi, questions: Sequence[Question], agents: List[Json], ports: Dict[str, Json]) -> Resources:
    """Given those hosts' own agents and ports."""
    live = [ports[each] for question in questions for each in question.live_ids if each in ports]
    groups = api.having(GROUPS, "id", _wanted(port.get("security_groups") or () for port in live))
    remotes = sorted(remotes_of(groups, "remote_group_id"))
    address_groups = _address_groups(api, groups)
    groups += api.having(GROUPS, "id", _wanted([remotes], (each["id"] for each in groups)))
    neighbours = api.having(PORTS, "network_id", _wanted(each.networks or () for each in questions))
    hosts = _wanted([(port.get("binding:host_id") or "" for port in neighbours)], ["", *(a["host"] for a in agents)])
    return {
        AGENTS: agents + api.having(AGENTS, "host", hosts, binary=OVS_AGENT),
        PORTS: [*ports.values(), *neighbours, *api.having(PORTS, "security_groups", remotes)],
        GROUPS: groups,
        ADDRESS_GROUPS: address_groups,
    }


def hosted_ports(api: NeutronApi, listing: Listing, host: str, present: Set[str]) -> Iterator[HostedPort]:
    """A port keeps its binding when its router or network is disabled, or is taken off the agent."""
    absent: List[PortIntent] = [
        port
        for port in listing.on_host.get(host, ())
        if port.owner in _PLUGGED_BY and port.is_up and port.id not in present
        if listing.given_ports[port.id].get("binding:vif_type") == "ovs" and port.device_id != "reserved_dhcp_port"
    ]
    for binary, resource, path in sorted({_PLUGGED_BY[port.owner] for port in absent}):
        for agent in (each for each in listing.agents if (each["host"], each["binary"]) == (host, binary)):
            given = api.all(resource, f"agents/{agent['id']}/{path}") if agent["admin_state_up"] else []
            served = {each["id"] for each in given if each["admin_state_up"]}
            for port in (port for port in absent if _PLUGGED_BY[port.owner][0] == binary):
                if (port.network_id if resource == "networks" else port.device_id) in served:
                    yield HostedPort(port, agent["id"])
