"""Holds one router's namespaces on this host against Neutron, and follows its essential packets through them."""

import ipaddress
from typing import Iterator, List, Mapping, Optional, Sequence, Tuple

from .._model.intent import Intent
from .._model.services import FIP_NAMESPACE, ROUTER_NAMESPACE, SNAT, FloatingIp, Plug, Router, part
from .._model.snapshot import Row
from .._paths.packets import STRANGER
from . import faults
from .faults import Fault, of_device, of_plug
from .forwarding import cross
from .namespace import Namespace

_DEVICE_ID = 10  # As much of the router's id as the ends of its veth pair have.


def is_active(router: Router, namespace: Namespace) -> bool:
    """keepalived gives the active instance an address on the HA network beside its own."""
    plug = router.ha_plug
    if plug is None or namespace.name != router.central_namespace:
        return True
    return any(":" not in each and each not in plug.addresses for each in namespace.addresses[plug.device])


def _ipv4(plug: Plug) -> List[str]:
    return [each.partition("/")[0] for each in plug.addresses if ":" not in each]


class Inspection:
    def __init__(
        self, router: Router, intent: Intent, namespaces: Mapping[str, Namespace], rows: Mapping[str, Row]
    ) -> None:
        self._router, self._intent, self._namespaces, self._rows = router, intent, namespaces, rows

    def faults(self) -> Iterator[Fault]:
        router = self._router
        parts = [(ROUTER_NAMESPACE + router.id, self._of_local)] if router.is_local else []
        parts += [(router.central_namespace, self._of_central)] if router.is_central else []
        for name, inspect in parts:
            yield from (
                inspect(self._namespaces[name])
                if name in self._namespaces
                else [Fault(faults.NO_NAMESPACE, name, [name])]
            )

    def _sorted(
        self, namespace: Namespace, plugs: Sequence[Plug], stands_by: bool = False
    ) -> Tuple[List[Fault], List[Plug]]:
        """The faults of some, and the others."""
        found = [(plug, of_plug(namespace, plug, self._rows, stands_by=stands_by)) for plug in plugs]
        return [fault for _plug, fault in found if fault], [plug for plug, fault in found if not fault]

    def _some_vms(self, plug: Plug) -> Iterator[Tuple[str, str]]:
        """For each of its subnets, that prefix and an address in it that has no floating IP here."""
        taken = {each.fixed for each in self._router.floating_ips} | {each.partition("/")[0] for each in plug.addresses}
        for subnet in (ipaddress.ip_interface(each).network for each in plug.addresses):
            free = (str(subnet[-n]) for n in range(2, min(subnet.num_addresses, len(taken) + 3)))
            yield from [(str(subnet), each) for each in free if each not in taken][:1]

    def _of_routing(self, namespace: Namespace, plugs: Sequence[Plug]) -> Iterator[Fault]:
        name = namespace.name
        if "ipv4.ip_forward" in namespace.turned_off:
            yield Fault(faults.TURNED_OFF, name, [name], {"sysctl": "net.ipv4.ip_forward"})
        extra = [(ipaddress.ip_network(destination, strict=False), hop) for destination, hop in self._router.routes]
        for plug in plugs:
            subnets = [ipaddress.ip_interface(each).network for each in plug.addresses]
            own = [route for route in namespace.routes["main"] if route.device == plug.device]
            lacking = [str(each) for each in subnets if each not in {route.destination for route in own}]
            if lacking:
                yield Fault(
                    faults.NO_ROUTE, name, [part(name, plug.network_id)], {"what": f"to {lacking[0]} by {plug.device}"}
                )
            for destination, hop in extra:
                is_written = any(
                    each.destination == destination and hop in each.next_hops for each in namespace.routes["main"]
                )
                if not lacking and not is_written and any(ipaddress.ip_address(hop) in each for each in subnets):
                    yield Fault(
                        faults.NO_ROUTE, name, [part(name, str(destination))], {"what": f"to {destination} via {hop}"}
                    )

    def _has_extra_route(self, address: str) -> bool:
        return any(
            ipaddress.ip_address(address) in ipaddress.ip_network(each[0], strict=False) for each in self._router.routes
        )

    def _of_gateway(self, namespace: Namespace, gateway: Plug, inner: Sequence[Plug]) -> Iterator[Fault]:
        name, stranger = namespace.name, STRANGER[4]
        senders = [(plug, ip) for plug in inner for _subnet, ip in self._some_vms(plug) if ":" not in ip]
        leaving = [cross(namespace, ip, stranger, plug.device) for plug, ip in senders if gateway.next_hop]
        if self._has_extra_route(stranger):
            return
        if any((each.leaves_by, each.next_hop) != (gateway.device, gateway.next_hop) for each in leaving):
            yield Fault(
                faults.NO_ROUTE, name, [part(name, "default")], {"what": f"to the outside via {gateway.next_hop}"}
            )
        elif self._router.does_snat and any(each.source not in _ipv4(gateway) for each in leaving):
            yield Fault(faults.NO_SNAT, name, [part(name, SNAT)], {"address": _ipv4(gateway)[0]})

    def _of_nat(self, namespace: Namespace, floating: FloatingIp, outer: str, inner: Sequence[Plug]) -> Iterator[Fault]:
        fixed, values = ipaddress.ip_address(floating.fixed), {"address": floating.address, "fixed": floating.fixed}
        own = [plug for plug in inner if any(fixed in ipaddress.ip_interface(each).network for each in plug.addresses)]
        if cross(namespace, STRANGER[4], floating.address, outer).target != floating.fixed:
            yield Fault(faults.NO_NAT, namespace.name, [floating.id], {**values, "rule": "DNAT"})
        for leaving in (cross(namespace, floating.fixed, STRANGER[4], plug.device) for plug in own[:1]):
            if leaving.leaves_by == outer and leaving.source != floating.address:
                yield Fault(faults.NO_NAT, namespace.name, [floating.id], {**values, "rule": "SNAT"})
            elif leaving.leaves_by != outer and floating.is_local and not self._has_extra_route(STRANGER[4]):
                yield Fault(faults.NO_ROUTE, namespace.name, [floating.id], {"what": f"from {fixed} by {outer}"})

    def _of_election(self, namespace: Namespace, plug: Plug) -> Iterator[Fault]:
        name, others = namespace.name, [each for each in self._router.active_on if each != self._intent.host]
        if plug.port_id in self._rows and not self._rows[plug.port_id].is_enabled:
            return  # That row has a finding of its own. The agent starts keepalived only once it is wired.
        causes = [
            *filter(None, [of_plug(namespace, plug, self._rows, [name])]),
            *faults.of_daemon(namespace, "keepalived", name),
        ]
        yield from causes
        if causes:
            return
        if not is_active(self._router, namespace):
            yield from () if others else [Fault(faults.NONE_ACTIVE, name, [name])]
        elif others:
            yield Fault(faults.TOO_MANY_ACTIVE, name, [name], {"hosts": ", ".join(others)})
        elif not self._router.active_on:
            yield Fault(faults.UNANNOUNCED, name, [name])

    def _of_central(self, namespace: Namespace) -> Iterator[Fault]:
        router, stands_by = self._router, not is_active(self._router, namespace)
        broken, whole = self._sorted(namespace, router.central_plugs, stands_by)
        election = list(self._of_election(namespace, router.ha_plug)) if router.ha_plug else []
        yield from election
        if any(each.sort == faults.UNANNOUNCED for each in election):
            return  # Its agent sets up the rest only once it knows.
        yield from broken
        if stands_by:
            return
        yield from self._of_routing(namespace, whole)
        yield from faults.of_metadata(namespace)
        if router.gateway and router.gateway in whole:
            inner, outer = [plug for plug in whole if plug is not router.gateway], router.gateway.device
            yield from self._of_gateway(namespace, router.gateway, inner)
            for floating in (each for each in router.floating_ips if not each.is_local):
                if not namespace.has_address(outer, floating.address):
                    yield Fault(
                        faults.NO_ADDRESS, namespace.name, [floating.id], {"device": outer, "address": floating.address}
                    )
                else:
                    yield from self._of_nat(namespace, floating, outer, inner)

    def _of_way_to_snat(self, namespace: Namespace, plug: Plug) -> Iterator[Fault]:
        hops = [ip for each in self._router.snat_plugs if each.network_id == plug.network_id for ip in _ipv4(each)]
        for subnet, ip in self._some_vms(plug) if hops and not self._has_extra_route(STRANGER[4]) else ():
            leaving = cross(namespace, ip, STRANGER[4], plug.device) if ":" not in ip else None
            # Within one address scope, packets leave by this host.
            if leaving and leaving.next_hop not in hops and not leaving.leaves_by.startswith("rfp-"):
                yield Fault(
                    faults.NO_ROUTE,
                    namespace.name,
                    [part(namespace.name, "default")],
                    {"what": f"from {subnet} via {hops[0]}"},
                )

    def _of_neighbours(self, namespace: Namespace, plug: Plug) -> Iterator[Fault]:
        for port in self._intent.neighbours.get(plug.network_id, ()):
            for ip in port.ips if port.active_on else ():
                mac = namespace.fixed_neighbours.get((plug.device, ip), port.mac)
                if mac != port.mac:
                    values = {"device": plug.device, "address": ip, "mac": mac, "right": port.mac}
                    yield Fault(faults.WRONG_NEIGHBOUR, namespace.name, [port.mac], values)

    def _of_way_to_floating_ips(
        self, namespace: Namespace, outer: Optional[Namespace], ids: Sequence[str]
    ) -> Optional[Fault]:
        router, plug = self._router, self._router.fip_plug
        if outer is None or plug is None:
            return Fault(
                faults.NO_NAMESPACE, FIP_NAMESPACE + (router.gateway.network_id if router.gateway else ""), ids
            )
        ends = ((namespace, "rfp-"), (outer, "fpr-"))
        found = [
            of_plug(outer, plug, self._rows, ids),
            *(of_device(own, end + router.id[:_DEVICE_ID], ids) for own, end in ends),
        ]
        needed = ("ipv4.ip_forward", f"ipv4.conf.{plug.device}.proxy_arp")
        found += [
            Fault(faults.TURNED_OFF, outer.name, ids, {"sysctl": f"net.{each}"})
            for each in needed
            if each in outer.turned_off
        ]
        return next(filter(None, found), None)

    def _of_local_floating_ips(self, namespace: Namespace, inner: Sequence[Plug]) -> Iterator[Fault]:
        router, own = self._router, [each for each in self._router.floating_ips if each.is_local]
        if not own or router.gateway is None:
            return
        outer, suffix = self._namespaces.get(FIP_NAMESPACE + router.gateway.network_id), router.id[:_DEVICE_ID]
        fault = self._of_way_to_floating_ips(namespace, outer, [each.id for each in own])
        if fault or outer is None or router.fip_plug is None:
            yield from filter(None, [fault])
            return
        card, near = router.fip_plug.device, f"fpr-{suffix}"
        for floating in own:
            ways = [(STRANGER[4], floating.address, card, near)]
            ways += [(floating.address, STRANGER[4], near, card)] if router.fip_plug.next_hop else []
            lost = [way for way in ways if cross(outer, *way[:3]).leaves_by != way[3]]
            if lost:
                yield Fault(
                    faults.NO_ROUTE, outer.name, [floating.id], {"what": "from {0} to {1} by {3}".format(*lost[0])}
                )
            yield from self._of_nat(namespace, floating, f"rfp-{suffix}", inner)

    def _of_local(self, namespace: Namespace) -> Iterator[Fault]:
        broken, whole = self._sorted(namespace, self._router.interfaces)
        yield from broken
        yield from self._of_routing(namespace, whole)
        yield from faults.of_metadata(namespace)
        for plug in whole:
            yield from self._of_way_to_snat(namespace, plug)
            yield from self._of_neighbours(namespace, plug)
        yield from self._of_local_floating_ips(namespace, whole)
