"""Works out the path that `why` checks: the routers between two ends, the VM's services, and all their hosts."""

import functools
import itertools
from typing import Dict, Iterable, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from ...module_utils._base import names
from ...module_utils._base.json_form import Json
from ...module_utils._base.text import listed
from ...module_utils._findings import cures
from ...module_utils._model import services as s
from ...module_utils._model.catalog import AGENTS, FLOATING_IPS, NETWORKS, PORTS, ROUTERS, SUBNETS
from ...module_utils._model.directory import VmPort
from ...module_utils._model.listing import DHCP_PORT
from ...module_utils._paths.packets import STRANGER, STRANGERS_MAC
from ...module_utils._results.route import DHCP, METADATA, OUTSIDE, ROUTER, Desertion, Leg, Route
from ...module_utils._results.why import BROKEN, NO_ROUTE, NOT_CHECKED, PathStep
from .._run.groups import CredentialSettings
from . import listings
from .client import NeutronApi, connected
from .names import End, Names
from .services import HA_PORT, HOST, SNAT_PORT, ServiceListing
from .travel import Crossing, Traveller, Trip, title

_ATTACH = cures.cloud("openstack floating ip set --port PORT_ID {address}")
_ALLOW = cures.cloud("openstack port set --allowed-address ip-address={address} PORT_ID")


class Lookup(NamedTuple):
    ports: List[VmPort]
    route: Optional[Route] = None


def _hosts_of(ports: Iterable[Json]) -> List[str]:
    return sorted({port[HOST] for port in ports if port.get(HOST)})


def _unattached(end: End) -> Optional[PathStep]:
    if end.floating and not end.network_id:
        if end.floating["router_id"]:
            return PathStep("address", NOT_CHECKED, f"{end.address} only has port forwardings, which are not followed")
        return PathStep(
            "address",
            BROKEN,
            f"The floating IP {end.address} is attached to no port.",
            _ATTACH.filled(address=end.address),
        )
    if end.is_virtual and not end.ports:
        text = f"{end.ip} is the address of a port that is on no host, and no port has it among its address pairs."
        return PathStep(
            "address",
            BROKEN,
            f"{text} If it is a virtual IP, add it to each port that uses it.",
            _ALLOW.filled(address=end.ip),
        )
    return None


class _Planner:
    def __init__(self, api: NeutronApi) -> None:
        self._api, self._catalog = api, listings.on_demand(api)
        self.names, self._traveller = Names(api, self._catalog), Traveller(self._catalog)
        self._services = ServiceListing(api, self._catalog)
        self._agents_of = functools.lru_cache(maxsize=None)(self._services.agents_of)

    def _desertion(self, name: str, subject: Json, agents: Sequence[Json]) -> Optional[Desertion]:
        if not agents or any(each["alive"] for each in agents):
            return None
        modes = ["dvr_snat"] if subject.get("distributed") else ["legacy", "dvr_snat"]
        living = (each for each in self._api.all(AGENTS, binary=agents[0]["binary"]) if each["alive"])
        able = (each for each in living if name == DHCP or self._services.mode(each["host"]) in modes)
        heir = next((each["id"] for each in able if each["admin_state_up"]), "AGENT_ID")
        moves = [*(("remove", each["id"]) for each in agents), ("add", heir)]
        hosts, what = sorted(each["host"] for each in agents), "network --dhcp" if name == DHCP else "router --l3"
        whose = f"the DHCP service of network {subject['id']}" if name == DHCP else title(subject)
        text = (
            f"Neutron has {whose} on {listed(hosts)}, which was not seen and whose agent it counts as dead. "
            "If that host stays down, move it to another agent."
        )
        cure = cures.cloud(*(f"openstack network agent {verb} {what} {agent} {subject['id']}" for verb, agent in moves))
        return Desertion(hosts, PathStep(name, BROKEN, text, cure))

    def _of_crossing(self, crossing: Crossing, ends: Sequence[End]) -> Leg:
        router, networks, floating = crossing.router, crossing.networks, crossing.floating_ips
        outer = (router.get("external_gateway_info") or {}).get("network_id")
        homes = [self._services.local_host(router, self._catalog.one(PORTS, each["port_id"])) for each in floating]
        is_distributed = bool(router.get("distributed"))
        is_central = not is_distributed or bool(crossing.snat_address) or (outer in networks and not all(homes or [""]))
        spaces = [
            s.ROUTER_NAMESPACE + router["id"],
            *([s.SNAT_NAMESPACE + router["id"]] if is_distributed and is_central else []),
        ]
        # Beside its VM, a floating IP has a way out of its own.
        details = [
            *networks,
            *([crossing.route] if crossing.route and is_central else []),
            *([s.SNAT] if crossing.snat_address else []),
        ]
        details += (
            [crossing.route]
            if crossing.route not in ("", "default")
            else ["default"]
            if is_distributed and is_central
            else []
        )
        own = self._catalog.having(PORTS, "device_id", [router["id"]])
        agents = self._agents_of(ROUTERS, router["id"]) if is_central else []
        beside = [port for end in ends for port in end.ports if is_distributed and port["network_id"] in networks]
        sort = " and ".join(word for word, key in (("distributed", "distributed"), ("HA", "ha")) if router.get(key))
        nat = [f"{each['floating_ip_address']} is {each['fixed_ip_address']}" for each in floating]
        nat += [f"SNAT to {crossing.snat_address}"] if crossing.snat_address else []
        return Leg(
            name=ROUTER,
            subject=router["id"],
            text=", ".join([title(router) + (f" ({sort})" if sort else ""), *nat]),
            hosts=sorted({*_hosts_of(beside), *filter(None, homes), *(each["host"] for each in agents)}),
            desertion=self._desertion(ROUTER, router, agents),
            parts=[
                *spaces,
                *(s.part(space, each) for space in spaces for each in details),
                *(each["id"] for each in floating),
            ],
            port_ids=[
                p["id"]
                for p in own
                if (p["network_id"] in networks or p["device_owner"] == HA_PORT)
                and (is_central or p["device_owner"] not in (SNAT_PORT, HA_PORT))
            ],
        )

    def _of_services(self, end: End, ways_out: Sequence[Leg]) -> Iterator[Leg]:
        """A VM's DHCP, and each proxy that may serve its metadata."""
        port, network_id = end.ports[0], end.network_id
        subnets = (self._catalog.one(SUBNETS, each["subnet_id"]) for each in port["fixed_ips"])
        if any(each.get("enable_dhcp") for each in subnets) and self._api.all(AGENTS, binary="neutron-dhcp-agent"):
            agents, space = self._agents_of(NETWORKS, network_id), s.DHCP_NAMESPACE + network_id
            hosts, desertion = (
                sorted(each["host"] for each in agents),
                self._desertion(DHCP, {"id": network_id}, agents),
            )
            own = [each["id"] for each in self._api.all(PORTS, network_id=network_id, device_owner=DHCP_PORT)]
            yield Leg(
                DHCP, network_id, f"dnsmasq knows {port['mac_address']}", hosts, [space, port["id"]], own, desertion
            )
            yield Leg(METADATA, network_id, "the proxy beside dnsmasq runs", hosts, [s.part(space, s.METADATA)])
        for leg in ways_out[:1]:
            is_distributed = self._catalog.one(ROUTERS, leg.subject).get("distributed")
            proxy = s.part(s.ROUTER_NAMESPACE + leg.subject, s.METADATA)
            yield Leg(
                METADATA,
                leg.subject,
                "the router's proxy runs",
                _hosts_of([port]) if is_distributed else leg.hosts,
                [proxy],
            )

    def _legs(self, trips: Sequence[Trip], ends: Sequence[End]) -> List[Leg]:
        """A router that is crossed there and back is one leg."""
        by_router: Dict[str, Leg] = {}
        for leg in (self._of_crossing(each, ends) for trip in trips for each in trip.crossings):
            known = by_router.setdefault(leg.subject, leg)
            both = {
                name: sorted({*getattr(known, name), *getattr(leg, name)}) for name in ("hosts", "parts", "port_ids")
            }
            by_router[leg.subject] = known._replace(**both, desertion=known.desertion or leg.desertion)  # type: ignore[arg-type]
        return list(by_router.values())

    def _there_and_back(self, peer: End, vm: End) -> Tuple[List[Trip], Optional[PathStep]]:
        there = self._traveller.trip(peer, vm)
        if not peer.network_id and there.lacks and not vm.floating:  # From outside, a VM is reached by its floating IP.
            own = (
                self._catalog.having(FLOATING_IPS, "fixed_ip_address", [vm.ip])
                if there.lacks.endswith("networks.")
                else []
            )
            for each in (
                each for each in own if self._catalog.one(PORTS, each["port_id"]).get("network_id") == vm.network_id
            ):
                there = self._traveller.trip(peer, vm._replace(floating=each))
        if there.lacks or there.unknown:
            return [there], PathStep("route", NO_ROUTE if there.lacks else NOT_CHECKED, there.lacks or there.unknown)
        is_router = any(port["device_owner"].startswith("network:") for port in vm.ports)
        # Replies to a translated address are turned back by conntrack, and need only get to it.
        back = (
            self._traveller.trip(vm._replace(floating={}), peer if there.source == peer.ip else End(there.source))
            if vm.network_id and not is_router
            else there
        )
        obstacle = PathStep("route", NO_ROUTE, f"The replies are lost. {back.lacks}") if back.lacks else None
        return [there, back], obstacle

    def between(self, peers: Sequence[End], vms: Sequence[End]) -> Route:
        """Of several ports, or of several tenants' ports with one address, the two that are nearest to each other."""
        pairs = [
            (peer._replace(floating={}), vm)
            for peer, vm in itertools.product(peers, vms)
            if (":" in peer.ip) == (":" in vm.ip) and peer.ip and vm.ip
        ]
        if not pairs:
            return Route()
        tried = [(pair, *self._there_and_back(*pair)) for pair in pairs]
        (peer, vm), trips, obstacle = min(tried, key=lambda each: (bool(each[2]), len(each[1][0].crossings)))
        first = trips[0]
        return Route(
            sender_id=next((port["id"] for port in peer.ports), ""),
            receiver_ids=[port["id"] for port in vm.ports],
            sent=[peer.ip, vm.address],
            received=[first.source, first.target],
            legs=self._legs(trips, [peer, vm]),
            obstacle=obstacle,
            is_virtual=vm.is_virtual,
            networks=sorted({peer.network_id, vm.network_id} - {""}),
            hosts=_hosts_of([*peer.ports, *vm.ports]),
        )

    def to(self, vms: Sequence[End]) -> Route:
        """With no peer: from outside if that is how it was named, or else its way out and its neighbours."""
        trips = []
        for vm in (each for each in vms if each.ip and ":" not in each.ip):
            owner = vm.ports[0]["device_owner"] if vm.ports else ""
            if vm.floating or owner == "network:router_gateway":
                trips += self._there_and_back(End(STRANGER[4]), vm)[0]
            elif owner.startswith("network:") and owner != DHCP_PORT:
                trips.append(
                    Trip("", "", [Crossing(self._catalog.one(ROUTERS, vm.ports[0]["device_id"]), [vm.network_id])])
                )
            else:
                trips.append(self._traveller.trip(vm, End(STRANGER[4])))
        networks = sorted({vm.network_id for vm in vms})
        named_inside = [
            vm.network_id
            for vm in vms
            if not vm.floating and not any(p["device_owner"] == "network:router_gateway" for p in vm.ports)
        ]
        neighbours = (
            port for port in self._catalog.having(PORTS, "network_id", named_inside) if port["status"] == "ACTIVE"
        )
        lacks = next((trip.lacks for trip in trips if trip.lacks and not named_inside), "")
        return Route(
            receiver_ids=[port["id"] for vm in vms for port in vm.ports],
            legs=self._legs([trip for trip in trips if all(each.router for each in trip.crossings)], vms),
            obstacle=PathStep("route", NO_ROUTE, lacks) if lacks else None,
            is_virtual=any(vm.is_virtual for vm in vms),
            networks=networks,
            hosts=_hosts_of([*neighbours, *(port for vm in vms for port in vm.ports)]),
        )

    def route(self, vms: Sequence[End], peers: Optional[Sequence[End]]) -> Route:
        obstacle = _unattached(vms[0]) if len(vms) == 1 else None
        if obstacle:
            return Route(obstacle=obstacle)
        route = self.to(vms) if peers is None else self.between(peers, vms)
        legs = list(route.legs)
        for vm in {each.network_id: each for each in reversed(vms) if each.ports and each.ip}.values():
            if vm.ports[0]["id"] in route.receiver_ids and not vm.ports[0]["device_owner"].startswith("network:"):
                way_out = self._traveller.trip(vm._replace(floating={}), End(STRANGER[6 if ":" in vm.ip else 4]))
                legs += self._of_services(vm, self._legs([way_out], [vm]))
        return route._replace(legs=legs, hosts=sorted({*route.hosts, *(host for leg in legs for host in leg.hosts)}))


def look_up(
    credentials: CredentialSettings, given: Sequence[str], found: Sequence[VmPort] = (), vm: str = "", peer: str = ""
) -> Lookup:
    """`found` are the ports that hosts know. With `vm`, the path to it is worked out too. Raises NeutronUnavailable."""
    with connected(credentials) as api:
        planner = _Planner(api)
        ends = {
            name: planner.names.ends(name, [port.port_id for port in found if name in port.names])
            for name in sorted(names.normal([*given, vm, peer]))
        }
        ports = [port for name, own in ends.items() for end in own for port in end.as_vm_ports(name)]
        vms, peers = ([end for name in names.normal([each]) for end in ends[name]] for each in (vm, peer))
        outside = [end for end in (*vms, *peers) if not end.network_id and not end.floating]
        # One end must be a port, and an address that only the hosts know is a leftover's.
        is_known = bool(vms) and len(outside) < (2 if peers else 1) and bool(peers) == bool(peer)
        if not is_known or any(end.ip in port.ips for end in outside for port in found if OUTSIDE not in port.labels):
            return Lookup(ports)
        ports += [VmPort(STRANGERS_MAC, ips=[end.ip], labels=[OUTSIDE]) for end in outside]
        return Lookup(ports, planner.route(vms, peers if peer else None))
