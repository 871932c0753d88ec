"""Follows a packet through the networks and routers that Neutron has, as its settings would send it."""

import ipaddress
from typing import Iterable, List, NamedTuple, Optional, Sequence, Tuple

from ...module_utils._base.json_form import Json
from ...module_utils._model.catalog import FLOATING_IPS, NETWORKS, PORTS, ROUTERS, SUBNETS, Catalog
from ...module_utils._model.topology import TUNNEL_TYPES
from .names import End
from .services import GATEWAY, INTERFACES

_MOST_ROUTERS = 8


class Crossing(NamedTuple):
    router: Json
    networks: Sequence[str]  # By which it comes and goes.
    route: str = ""  # The destination of the extra route that it takes, or "default".
    floating_ips: Sequence[Json] = ()
    snat_address: str = ""


class Trip(NamedTuple):
    source: str
    target: str
    crossings: Sequence[Crossing] = ()
    network_id: str = ""  # On which it ends. Empty if it leaves the cloud.
    lacks: str = ""  # What it ends for want of,
    unknown: str = ""  # or why it cannot be followed.


def _within(address: str, prefix: str) -> bool:
    return ipaddress.ip_address(address) in ipaddress.ip_network(prefix, strict=False)


def _best(address: str, routes: Iterable[Tuple[str, str, str]]) -> Optional[Tuple[str, str, str]]:
    """Of routes that each start with a prefix."""
    fitting = [each for each in routes if _within(address, each[0])]
    return max(fitting, key=lambda each: ipaddress.ip_network(each[0], strict=False).prefixlen, default=None)


def _anywhere(address: str) -> str:
    return "::/0" if ":" in address else "0.0.0.0/0"


def _ips(port: Json) -> List[str]:
    return [each["ip_address"] for each in port["fixed_ips"]]


def title(router: Json) -> str:
    return f"the router {router['name'] or router['id']}"


class Traveller:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def _subnets(self, network_id: str) -> List[Json]:
        return self._catalog.having(SUBNETS, "network_id", [network_id])

    def _ports_of(self, router: Json) -> List[Json]:
        ports = self._catalog.having(PORTS, "device_id", [router["id"]])
        return [port for port in ports if port["device_owner"] in (GATEWAY, *INTERFACES)]

    def _holder(self, network_id: str, address: str) -> Json:
        return next(
            (port for port in self._catalog.having(PORTS, "fixed_ips", [address]) if port["network_id"] == network_id),
            {},
        )

    def _floating(self, field: str, address: str, **same: str) -> Json:
        found = self._catalog.having(FLOATING_IPS, field, [address])
        return next((each for each in found if all(each[key] == value for key, value in same.items())), {})

    def _next_router(self, network_id: str, address: str) -> Json:
        port = self._holder(network_id, address)
        if port.get("device_owner") == "network:floatingip":
            return self._catalog.one(
                ROUTERS, self._floating("floating_ip_address", address, floating_network_id=network_id).get("router_id")
            )
        return (
            self._catalog.one(ROUTERS, port["device_id"]) if port.get("device_owner") in (GATEWAY, *INTERFACES) else {}
        )

    def _routes_of(self, router: Json, target: str) -> List[Tuple[str, str, str]]:
        """Each with its network and its next hop, which is empty where the target is on that network."""
        routes = []
        for port in self._ports_of(router):
            own = {each["subnet_id"] for each in port["fixed_ips"]}
            subnets = self._subnets(port["network_id"])
            attached = [each for each in subnets if each["id"] in own or port["device_owner"] == GATEWAY]
            routes += [(each["cidr"], port["network_id"], "") for each in attached]
            for extra in router.get("routes") or ():
                if any(_within(extra["nexthop"], each["cidr"]) for each in attached):
                    routes.append((extra["destination"], port["network_id"], extra["nexthop"]))
        for port in (port for port in self._ports_of(router) if port["device_owner"] == GATEWAY):
            gateways = (self._catalog.one(SUBNETS, each["subnet_id"]).get("gateway_ip") for each in port["fixed_ips"])
            routes += [
                (_anywhere(each), port["network_id"], each)
                for each in gateways
                if each and (":" in each) == (":" in target)
            ]
        return routes

    def _cross(self, trip: Trip, router: Json) -> Tuple[Trip, str]:
        """The trip beyond this router, and its next hop. That is empty if the trip ends here."""
        name, ports, came_by = title(router), self._ports_of(router), trip.network_id
        gateway = next((port for port in ports if port["device_owner"] == GATEWAY), {})
        crossing = Crossing(router, [came_by])
        own = next((port for port in ports if trip.target in _ips(port)), None)
        if not router["admin_state_up"]:
            return trip._replace(lacks=f"{name[0].upper()}{name[1:]} is administratively down."), ""
        if own:
            crossing = crossing._replace(networks=[came_by, own["network_id"]])
            return trip._replace(crossings=[*trip.crossings, crossing], network_id=own["network_id"]), ""
        inward = self._floating("floating_ip_address", trip.target, router_id=router["id"]) if gateway else {}
        target, source = inward.get("fixed_ip_address") or trip.target, trip.source
        route = _best(target, self._routes_of(router, target))
        if route is None:
            return trip._replace(
                crossings=[*trip.crossings, crossing], lacks=f"{name[0].upper()}{name[1:]} has no route to {target}."
            ), ""
        prefix, network_id, hop = route
        outer = gateway.get("network_id")
        is_translated = ":" not in source and came_by != outer and (network_id == outer or bool(inward))
        outward = self._floating("fixed_ip_address", source, router_id=router["id"]) if is_translated else {}
        does_snat = is_translated and not outward and router["external_gateway_info"].get("enable_snat", True)
        snat_address = next((ip for ip in _ips(gateway) if ":" not in ip), "") if does_snat else ""
        is_extra = any(each["destination"] == prefix for each in router.get("routes") or ())
        crossing = Crossing(
            router,
            [came_by, network_id, *([outer] if inward and outer else [])],
            (prefix if is_extra else "default") if hop else "",
            list(filter(None, [inward, outward])),
            snat_address,
        )
        source = outward.get("floating_ip_address") or snat_address or source
        return Trip(source, target, [*trip.crossings, crossing], network_id), hop or target

    def _beyond_neutron(self, trip: Trip, hop: str) -> Trip:
        """The next hop is no router of Neutron's."""
        holder = self._holder(trip.network_id, hop)
        if holder.get("device_owner", "").startswith("compute:"):
            return trip._replace(unknown=f"its next hop {hop} is the VM {holder['device_id']}")
        if self._catalog.one(NETWORKS, trip.network_id).get("provider:network_type") in (*TUNNEL_TYPES, "local"):
            return trip._replace(lacks=f"No router has {hop}, which is the next hop for {trip.target}.")
        return trip._replace(network_id="")

    def _go(self, trip: Trip, hop: str) -> Trip:
        while hop and len(trip.crossings) < _MOST_ROUTERS:
            router = self._next_router(trip.network_id, hop)
            if not router:
                return trip if hop == trip.target else self._beyond_neutron(trip, hop)
            trip, hop = self._cross(trip, router)
        return trip._replace(lacks=f"The routes to {trip.target} go round in a circle.") if hop else trip

    def _out_of(self, end: End, target: str) -> Trip:
        """A guest is taken to have the routes that DHCP gives it."""
        trip, subnets = Trip(end.ip, target, network_id=end.network_id), self._subnets(end.network_id)
        routes = [(each["cidr"], "", "") for each in subnets]
        for own in (each for each in subnets if _within(end.ip, each["cidr"])):
            routes += [(each["destination"], "", each["nexthop"]) for each in own.get("host_routes") or ()]
            routes += [(_anywhere(end.ip), "", own["gateway_ip"])] if own.get("gateway_ip") else []
        route = _best(target, routes)
        if route is None:
            return trip._replace(lacks=f"The subnet of {end.ip} has no gateway, and no route to {target}.")
        return self._go(trip, route[2] or target)

    def _into(self, trip: Trip, end: End) -> Trip:
        """From the physical network, which is taken to route to every provider network's subnets."""
        network_id = end.floating.get("floating_network_id") or end.network_id
        gateways = (each["gateway_ip"] for each in self._subnets(network_id) if _within(end.address, each["cidr"]))
        router = {} if end.floating else self._next_router(network_id, next(filter(None, gateways), end.address))
        info = router.get("external_gateway_info") or {}
        is_own_gateway = any(port["device_owner"] == GATEWAY for port in end.ports)
        if info and (":" in end.ip or not info.get("enable_snat", True)) and not is_own_gateway:
            trip, hop = self._cross(trip._replace(network_id=info["network_id"]), router)
            return self._go(trip, hop)
        is_tunnelled = self._catalog.one(NETWORKS, network_id).get("provider:network_type") in (*TUNNEL_TYPES, "local")
        if (router and not is_own_gateway) or is_tunnelled:
            left = f"It leaves the cloud from {trip.source}, and n" if trip.crossings else "N"
            needs = "It needs a floating IP, or a router that has both networks."
            return trip._replace(lacks=f"{left}o route leads from outside to {end.ip}. {needs}")
        return self._go(trip._replace(network_id=network_id), end.address)

    def trip(self, start: End, end: End) -> Trip:
        trip = self._out_of(start, end.address) if start.network_id else Trip(start.ip, end.address)
        if not (trip.lacks or trip.unknown or trip.network_id) and end.network_id:
            trip = self._into(trip, end)
        has_arrived = (trip.network_id, trip.target) == (end.network_id, end.ip) or not end.network_id
        if trip.lacks or trip.unknown or has_arrived:
            return trip
        return trip._replace(
            lacks=f"Packets for {end.address} end on the network {trip.network_id}, whose subnet has that address too."
        )
