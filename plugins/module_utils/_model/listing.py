"""Lists of Neutron's resources, as its API gives them, and each host's part of them."""

from collections import defaultdict
from typing import Dict, Iterable, List, Mapping, Sequence, Set

from .._base.json_form import Json
from .intent import Group, Intent, Neighbour, Pair, PortIntent, Remote, Rule

PORTS, GROUPS, ADDRESS_GROUPS, AGENTS = "ports", "security_groups", "address_groups", "agents"
FIELDS = {
    AGENTS: ["id", "host", "binary", "alive", "admin_state_up", "configurations"],
    PORTS: [
        *("id", "mac_address", "network_id", "device_owner", "device_id", "project_id", "tenant_id", "status"),
        *("admin_state_up", "port_security_enabled", "security_groups", "fixed_ips", "allowed_address_pairs"),
        *("binding:host_id", "binding:vif_type", "binding:profile"),
    ],
    GROUPS: ["id", "name", "stateful", "security_group_rules"],
    ADDRESS_GROUPS: ["id", "name", "addresses"],
}
OVS_AGENT = "neutron-openvswitch-agent"
# These are on several hosts at once, so their binding does not say where packets go.
REPLICATED = ("network:router_interface_distributed", "network:ha_router_replicated_interface")
_OF_ROUTERS = (*REPLICATED, "network:router_centralized_snat", "network:router_gateway")


def read_port(given: Json) -> PortIntent:
    mac = given["mac_address"].lower()
    pairs = given.get("allowed_address_pairs") or ()
    return PortIntent(
        id=given["id"],
        mac=mac,
        network_id=given.get("network_id", ""),
        owner=given.get("device_owner") or "",
        device_id=given.get("device_id") or "",
        project_id=given.get("project_id") or given.get("tenant_id") or "",
        host=given.get("binding:host_id") or "",
        status=given.get("status", ""),
        is_up=given.get("admin_state_up", True),
        has_port_security=given.get("port_security_enabled", True),
        groups=sorted(given.get("security_groups") or ()),
        ips=[each["ip_address"] for each in given.get("fixed_ips") or ()],
        pairs=[((each.get("mac_address") or mac).lower(), each["ip_address"]) for each in pairs],
    )


def _rule(given: Json) -> Rule:
    return Rule(
        id=given["id"],
        direction=given["direction"],
        version=6 if given["ethertype"] == "IPv6" else 4,
        protocol=None if given.get("protocol") is None else str(given["protocol"]).lower(),
        low=given.get("port_range_min"),
        high=given.get("port_range_max"),
        prefix=given.get("remote_ip_prefix") or "",
        remote=given.get("remote_group_id") or given.get("remote_address_group_id") or "",
    )


def remotes_of(groups: Iterable[Json], field: str) -> Set[str]:
    return {rule[field] for group in groups for rule in group["security_group_rules"] if rule.get(field)}


def _neighbour(port: PortIntent) -> Neighbour:
    is_told = port.status == "ACTIVE" and port.owner not in _OF_ROUTERS
    return Neighbour(port.mac, port.ips, [ip for _mac, ip in port.pairs], port.host if is_told else "")


class Listing:
    """It must have every member of each remote group, and every port of each network, that it is asked about."""

    def __init__(self, resources: Mapping[str, Sequence[Json]]) -> None:
        self.agents = resources.get(AGENTS, ())
        self.given_ports = {each["id"]: each for each in resources[PORTS]}
        self.ports = {identity: read_port(each) for identity, each in self.given_ports.items()}
        self._groups = {
            each["id"]: Group(each["name"], list(map(_rule, each["security_group_rules"])), each.get("stateful", True))
            for each in resources[GROUPS]
        }
        self._members: Dict[str, List[Pair]] = defaultdict(list)
        self._on_network: Dict[str, List[PortIntent]] = defaultdict(list)
        self.on_host: Dict[str, List[PortIntent]] = defaultdict(list)
        for port in self.ports.values():
            self._on_network[port.network_id].append(port)
            self.on_host[port.host].append(port)
            for group in port.groups:
                self._members[group] += port.addresses
        self._remotes = {name: Remote(each.name, self._members[name]) for name, each in self._groups.items()}
        for each in resources.get(ADDRESS_GROUPS, ()):
            self._remotes[each["id"]] = Remote(each["name"], [("", prefix) for prefix in each["addresses"]])
        self._ovs_agents = {each["host"]: each for each in self.agents if each.get("binary") == OVS_AGENT}

    def _tunnel_ips(self, hosts: Iterable[str]) -> Dict[str, str]:
        """l2population passes over an agent that is disabled, or that has no tunnels."""
        agents = (each for each in map(self._ovs_agents.get, hosts) if each and each.get("admin_state_up", True))
        settings = ((each["host"], each.get("configurations") or {}) for each in agents)
        return {host: own["tunneling_ip"] for host, own in settings if own.get("tunneling_ip")}

    def intent(self, host: str, port_ids: Sequence[str], tunnelled: Iterable[str]) -> Intent:
        ports = [self.ports[each] for each in port_ids if each in self.ports]
        groups = {name: self._groups[name] for port in ports for name in port.groups if name in self._groups}
        remotes = {rule.remote for group in groups.values() for rule in group.rules} & self._remotes.keys()
        neighbours = {network: list(map(_neighbour, self._on_network[network])) for network in tunnelled}
        agent = self._ovs_agents.get(host, {})
        return Intent(
            host=host,
            asked=port_ids,
            ports=ports,
            groups=groups,
            remotes={name: self._remotes[name] for name in remotes},
            neighbours=neighbours,
            tunnel_ips=self._tunnel_ips({each.active_on for own in neighbours.values() for each in own}),
            has_l2population=(agent.get("configurations") or {}).get("l2_population"),
            is_agent_alive=agent.get("alive"),
        )
