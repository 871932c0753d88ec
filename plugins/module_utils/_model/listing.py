"""Each host's part of what Neutron has: its ports, their groups, and their neighbours."""

from typing import Dict, Iterable, List, Sequence, Set

from .._base.json_form import Json
from .catalog import ADDRESS_GROUPS, AGENTS, GROUPS, PORTS, Catalog
from .intent import Group, Intent, Neighbour, PortIntent, Remote, Rule

OVS_AGENT, DHCP_AGENT = "neutron-openvswitch-agent", "neutron-dhcp-agent"
DHCP_PORT = "network:dhcp"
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
    """Hosts share most groups and networks, so each is read once."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._remotes: Dict[str, Remote] = {}
        self._neighbours: Dict[str, List[Neighbour]] = {}

    def _read_remotes(self, groups: Sequence[Json]) -> None:
        catalog = self._catalog
        for each in catalog.having(
            ADDRESS_GROUPS, "id", remotes_of(groups, "remote_address_group_id") - self._remotes.keys()
        ):
            self._remotes[each["id"]] = Remote(each["name"], [("", prefix) for prefix in each["addresses"]])
        unread = remotes_of(groups, "remote_group_id") - self._remotes.keys()
        catalog.having(PORTS, "security_groups", unread)  # In one request.
        for each in catalog.having(GROUPS, "id", unread):
            members = map(read_port, catalog.having(PORTS, "security_groups", [each["id"]]))
            self._remotes[each["id"]] = Remote(each["name"], [pair for port in members for pair in port.addresses])

    def _read_networks(self, networks: Sequence[str]) -> None:
        self._catalog.having(PORTS, "network_id", networks)
        for network in set(networks) - self._neighbours.keys():
            ports = map(read_port, self._catalog.having(PORTS, "network_id", [network]))
            self._neighbours[network] = list(map(_neighbour, ports))

    def _ovs_agents(self, hosts: Iterable[str]) -> List[Json]:
        return [each for each in self._catalog.having(AGENTS, "host", hosts) if each.get("binary") == OVS_AGENT]

    def _tunnel_ips(self, hosts: Iterable[str]) -> Dict[str, str]:
        """l2population passes over an agent that is disabled, or that has no tunnels."""
        agents = (each for each in self._ovs_agents(hosts) if each.get("admin_state_up", True))
        settings = ((each["host"], each.get("configurations") or {}) for each in agents)
        return {host: own["tunneling_ip"] for host, own in settings if own.get("tunneling_ip")}

    def _dead_dhcp_hosts(self, network: str) -> List[str]:
        ports = map(read_port, self._catalog.having(PORTS, "network_id", [network]))
        agents = self._catalog.having(AGENTS, "host", (port.host for port in ports if port.owner == DHCP_PORT))
        is_alive = {each["host"]: each.get("alive") for each in agents if each.get("binary") == DHCP_AGENT}
        return [] if any(is_alive.values()) else sorted(is_alive)

    def intent(self, host: str, port_ids: Sequence[str], tunnelled: Sequence[str]) -> Intent:
        ports = list(map(read_port, self._catalog.having(PORTS, "id", port_ids)))
        given = self._catalog.having(GROUPS, "id", (name for port in ports for name in port.groups))
        groups = {
            each["id"]: Group(each["name"], list(map(_rule, each["security_group_rules"])), each.get("stateful", True))
            for each in given
        }
        self._read_remotes(given)
        self._read_networks(tunnelled)
        remotes = {rule.remote for group in groups.values() for rule in group.rules} & self._remotes.keys()
        neighbours = {network: self._neighbours[network] for network in tunnelled}
        agent = next(iter(self._ovs_agents([host])), {})
        with_ports_down = {port.network_id for port in ports if port.status != "ACTIVE"} & set(tunnelled)
        return Intent(
            host=host,
            asked=port_ids,
            ports=ports,
            groups=groups,
            remotes={name: self._remotes[name] for name in remotes},
            neighbours=neighbours,
            tunnel_ips=self._tunnel_ips({each.active_on for own in neighbours.values() for each in own}),
            dead_dhcp_hosts={network: self._dead_dhcp_hosts(network) for network in with_ports_down},
            has_l2population=(agent.get("configurations") or {}).get("l2_population"),
            is_agent_alive=agent.get("alive"),
        )
