"""Neutron's resources as its API gives them. What is fetched for one question serves all later ones."""

from collections import defaultdict
from typing import Any, Callable, Dict, Iterable, List, Mapping, Optional, Sequence, Set, Tuple

from .._base.json_form import Json

PORTS, GROUPS, ADDRESS_GROUPS, AGENTS = "ports", "security_groups", "address_groups", "agents"
NETWORKS, SUBNETS, ROUTERS, FLOATING_IPS = "networks", "subnets", "routers", "floatingips"
FIELDS = {
    AGENTS: ["id", "host", "binary", "alive", "admin_state_up", "configurations", "ha_state"],
    PORTS: [
        *("id", "mac_address", "network_id", "device_owner", "device_id", "project_id", "tenant_id", "status"),
        *("admin_state_up", "port_security_enabled", "security_groups", "fixed_ips", "allowed_address_pairs"),
        *("binding:host_id", "binding:vif_type", "binding:profile"),
    ],
    # Neutron 14 gives every group an empty list of rules unless it is also asked for the field of its own object.
    GROUPS: ["id", "name", "stateful", "security_group_rules", "rules"],
    ADDRESS_GROUPS: ["id", "name", "addresses"],
    NETWORKS: ["id", "name", "admin_state_up", "mtu", "provider:network_type"],
    SUBNETS: ["id", "network_id", "cidr", "gateway_ip", "enable_dhcp", "host_routes"],
    ROUTERS: ["id", "name", "admin_state_up", "distributed", "ha", "external_gateway_info", "routes"],
    FLOATING_IPS: ["id", "floating_ip_address", "floating_network_id", "fixed_ip_address", "port_id", "router_id"],
}

Fetch = Callable[[str, str, Sequence[str]], Iterable[Json]]  # Those of a resource whose field has one of the values.
_Index = Dict[str, List[Json]]


class Catalog:
    def __init__(self, resources: Mapping[str, Sequence[Json]], fetch: Optional[Fetch] = None) -> None:
        """Without `fetch`, these resources are all that there are."""
        self._fetch = fetch
        self._known: Dict[str, Dict[str, Json]] = defaultdict(dict)
        self._indexes: Dict[str, Dict[str, _Index]] = defaultdict(dict)
        self._asked: Dict[Tuple[str, str], Set[str]] = defaultdict(set)
        for resource, items in resources.items():
            self.add(resource, items)

    @staticmethod
    def _enter(index: _Index, field: str, items: Iterable[Json]) -> _Index:
        for item in items:
            value: Any = item.get(field)
            for each in value if isinstance(value, list) else [value]:
                index.setdefault(each["ip_address"] if field == "fixed_ips" else each, []).append(item)
        return index

    def add(self, resource: str, items: Iterable[Json]) -> None:
        known = self._known[resource]
        new = {item["id"]: item for item in items if item["id"] not in known}
        known.update(new)
        self._asked[resource, "id"].update(new)
        for field, index in self._indexes[resource].items():
            self._enter(index, field, new.values())

    def having(self, resource: str, field: str, values: Iterable[Optional[str]]) -> List[Json]:
        wanted = sorted(set(filter(None, values)))
        missing = [each for each in wanted if each not in self._asked[resource, field]]
        if self._fetch and missing:
            self.add(resource, self._fetch(resource, field, missing))
            self._asked[resource, field].update(missing)
        indexes = self._indexes[resource]
        if field not in indexes:
            indexes[field] = self._enter({}, field, self._known[resource].values())
        return list({item["id"]: item for value in wanted for item in indexes[field].get(value, ())}.values())

    def one(self, resource: str, identity: Optional[str]) -> Json:
        """Empty if there is none."""
        return next(iter(self.having(resource, "id", [identity])), {})
