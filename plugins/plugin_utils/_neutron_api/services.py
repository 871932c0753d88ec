"""Works out which routers and DHCP servers Neutron has on a host, and what their agents must have built."""

import ipaddress
from typing import Container, Dict, Iterator, List, Optional, Sequence

from ...module_utils._base.json_form import Json
from ...module_utils._model.catalog import AGENTS, FLOATING_IPS, NETWORKS, PORTS, ROUTERS, SUBNETS, Catalog
from ...module_utils._model.listing import DHCP_AGENT, DHCP_PORT
from ...module_utils._model.services import DhcpClient, DhcpServer, FloatingIp, Plug, Router
from .client import NeutronApi

L3_AGENT = "neutron-l3-agent"
GATEWAY, DISTRIBUTED = "network:router_gateway", "network:router_interface_distributed"
INTERFACES = ("network:router_interface", "network:ha_router_replicated_interface", DISTRIBUTED)
SNAT_PORT, HA_PORT = "network:router_centralized_snat", "network:router_ha_interface"
_FIP_PORT = "network:floatingip_agent_gateway"
_DHCP_CLIENTS = ("compute:", "trunk:subport", "baremetal:")
HOST = "binding:host_id"


def is_in_pairs(port: Json, address: str) -> bool:
    pairs = (each["ip_address"] for each in port.get("allowed_address_pairs") or ())
    return any(ipaddress.ip_address(address) in ipaddress.ip_network(each, strict=False) for each in pairs)


def _is_in_use(port: Json) -> bool:
    return bool(port.get("status") == "ACTIVE" and port["device_owner"].startswith("compute:"))


class ServiceListing:
    def __init__(self, api: NeutronApi, catalog: Catalog) -> None:
        self._api, self._catalog = api, catalog
        self._by_subnet: Optional[Dict[str, List[str]]] = None

    def _agent(self, host: Optional[str], binary: str) -> Json:
        return next((each for each in self._catalog.having(AGENTS, "host", [host]) if each["binary"] == binary), {})

    def mode(self, host: Optional[str]) -> str:
        """Of its L3 agent. Empty if it has none."""
        agent = self._agent(host, L3_AGENT)
        return str((agent.get("configurations") or {}).get("agent_mode", "legacy")) if agent else ""

    def agents_of(self, resource: str, identity: str) -> List[Json]:
        """Those to which a router or a network is given."""
        return self._api.all(AGENTS, f"{resource}/{identity}/{'l3' if resource == ROUTERS else 'dhcp'}-agents")

    def _given_to(self, agent: Json, resource: str, only: Optional[Container[str]]) -> List[Json]:
        """A port keeps its binding when its router is disabled or taken off the agent, so that is no guide."""
        path = f"agents/{agent['id']}/{'l3' if resource == ROUTERS else 'dhcp'}-{resource}"
        given = self._api.all(resource, path) if agent.get("admin_state_up", True) else []
        return [each for each in given if each["admin_state_up"] and (only is None or each["id"] in only)]

    def _plug(self, port: Json, prefix: str) -> Plug:
        subnets = [(each["ip_address"], self._catalog.one(SUBNETS, each["subnet_id"])) for each in port["fixed_ips"]]
        gateways = [subnet["gateway_ip"] for ip, subnet in subnets if ":" not in ip and subnet.get("gateway_ip")]
        return Plug(
            port_id=port["id"],
            device=prefix + port["id"][:11],
            network_id=port["network_id"],
            addresses=[
                f"{ip}/{subnet['cidr'].partition('/')[2]}"
                for ip, subnet in subnets
                if subnet and not subnet["cidr"].startswith("::/")
            ],
            mtu=self._catalog.one(NETWORKS, port["network_id"]).get("mtu") or 0,
            next_hop="".join(gateways[:1]),
        )

    def _fetch_details(self, ports: Sequence[Json]) -> None:
        self._catalog.having(SUBNETS, "id", (each["subnet_id"] for port in ports for each in port["fixed_ips"]))
        self._catalog.having(NETWORKS, "id", (port["network_id"] for port in ports))

    def local_host(self, router: Json, port: Json) -> str:
        """Where the floating IP of this port is served, if that is not with the router's gateway."""
        is_local = router.get("distributed") and port.get("device_owner", "").startswith("compute:")
        return str(port.get(HOST) or "") if is_local and self.mode(port.get(HOST)) != "dvr_no_external" else ""

    def _floating_ips(self, router: Json, host: str, is_central: bool) -> Iterator[FloatingIp]:
        for each in (
            each for each in self._catalog.having(FLOATING_IPS, "router_id", [router["id"]]) if each["port_id"]
        ):
            port, fixed = self._catalog.one(PORTS, each["port_id"]), each["fixed_ip_address"]
            served_on = self.local_host(router, port)
            if (served_on == host and _is_in_use(port)) if served_on else (is_central and port):
                # A VM that is shelved has no host either.
                others = () if port.get(HOST) or port["device_id"] else [port["network_id"]]
                is_held = not others or any(
                    is_in_pairs(p, fixed) for p in self._catalog.having(PORTS, "network_id", others)
                )
                yield FloatingIp(each["id"], each["floating_ip_address"], fixed, bool(served_on), is_held)

    def _router(self, given: Json, host: str, agent_id: str, is_local: bool, asks_states: bool) -> Router:
        ports = [each for each in self._catalog.having(PORTS, "device_id", [given["id"]]) if each["admin_state_up"]]

        def plugs(prefix: str, *owners: str) -> List[Plug]:
            own = (each for each in ports if each["device_owner"] in owners)
            return [
                self._plug(each, prefix) for each in own if each["device_owner"] != HA_PORT or each.get(HOST) == host
            ]

        info = given.get("external_gateway_info") or {}
        gateway = next((each for each in plugs("qg-", GATEWAY) if each.network_id == info.get("network_id")), None)
        fip_ports = [each for each in self._catalog.having(PORTS, HOST, [host]) if each["device_owner"] == _FIP_PORT]
        # Neutron binds these to the instance that last became active. What each has reported takes a request.
        active_on = {each.get(HOST) for each in ports if each["device_owner"] in (SNAT_PORT, INTERFACES[1])}
        if given.get("ha") and agent_id and (asks_states or not active_on):
            active_on = {
                each["host"] for each in self.agents_of(ROUTERS, given["id"]) if each.get("ha_state") == "active"
            }
        return Router(
            id=given["id"],
            name=given["name"],
            is_distributed=bool(given.get("distributed")),
            agent_id=agent_id,
            is_local=is_local,
            interfaces=plugs("qr-", *INTERFACES),
            gateway=gateway,
            does_snat=info.get("enable_snat", True),
            routes=[(each["destination"], each["nexthop"]) for each in given.get("routes") or ()],
            floating_ips=list(self._floating_ips(given, host, bool(agent_id))) if gateway else [],
            snat_plugs=plugs("sg-", SNAT_PORT),
            fip_plug=next(
                (self._plug(each, "fg-") for each in fip_ports if each["network_id"] == info.get("network_id")), None
            ),
            ha_plug=next(iter(plugs("ha-", HA_PORT)), None),
            active_on=sorted(filter(None, active_on)),
            can_add_routes="extraroute-atomic" in self._api.extensions,
        )

    def _beside_vms(self, host: str) -> List[str]:
        """The distributed routers that have a subnet on which this host has a VM."""
        if self._by_subnet is None:
            self._by_subnet = {}
            for port in self._catalog.having(PORTS, "device_owner", [DISTRIBUTED]):
                for each in port["fixed_ips"]:
                    self._by_subnet.setdefault(each["subnet_id"], []).append(port["device_id"])
        vms = filter(_is_in_use, self._catalog.having(PORTS, HOST, [host]))
        return [
            router for vm in vms for each in vm["fixed_ips"] for router in self._by_subnet.get(each["subnet_id"], ())
        ]

    def routers(self, host: str, only: Optional[Container[str]], suspected: Optional[Sequence[str]]) -> List[Router]:
        catalog, agent, mode = self._catalog, self._agent(host, L3_AGENT), self.mode(host)
        if not agent:
            return []
        is_central = any(
            each["device_owner"].startswith("network:router") for each in catalog.having(PORTS, HOST, [host])
        )
        central = {each["id"]: each for each in self._given_to(agent, ROUTERS, only)} if is_central else {}
        ids = (
            [each for each in self._beside_vms(host) if only is None or each in only] if mode.startswith("dvr") else []
        )
        local = {each["id"]: each for each in catalog.having(ROUTERS, "id", ids) if each["admin_state_up"]}
        every = {**local, **central}
        self._fetch_details(catalog.having(PORTS, "device_id", every))
        catalog.having(PORTS, "id", (each["port_id"] for each in catalog.having(FLOATING_IPS, "router_id", every)))
        claims = " ".join(suspected or ())
        return [
            self._router(
                each, host, agent["id"] if name in central else "", name in local, suspected is None or name in claims
            )
            for name, each in sorted(every.items())
        ]

    def _dhcp_server(self, network_id: str, host: str, agent_id: str) -> Optional[DhcpServer]:
        subnets = {
            each["id"] for each in self._catalog.having(SUBNETS, "network_id", [network_id]) if each["enable_dhcp"]
        }
        ports = self._catalog.having(PORTS, "network_id", [network_id])
        own = [
            p
            for p in ports
            if (p["device_owner"], p.get(HOST)) == (DHCP_PORT, host) and p["device_id"].startswith("dhcp")
        ]
        if not subnets or (own and not own[0]["admin_state_up"]):
            return None
        served = subnets & {each["subnet_id"] for port in own for each in port["fixed_ips"]}
        clients = [
            DhcpClient(port["id"], port["mac_address"].lower(), each["ip_address"])
            for port in ports
            if port["device_owner"].startswith(_DHCP_CLIENTS)
            for each in port["fixed_ips"]
            if each["subnet_id"] in served and ":" not in each["ip_address"]
        ]
        return DhcpServer(network_id, agent_id, self._plug(own[0], "tap") if own else None, clients)

    def dhcp_servers(self, host: str, only: Optional[Container[str]]) -> List[DhcpServer]:
        agent = self._agent(host, DHCP_AGENT)
        networks = self._given_to(agent, NETWORKS, only) if agent else []
        self._catalog.add(NETWORKS, networks)
        for resource in (SUBNETS, PORTS):
            self._catalog.having(resource, "network_id", (each["id"] for each in networks))
        return list(filter(None, (self._dhcp_server(each["id"], host, agent["id"]) for each in networks)))
