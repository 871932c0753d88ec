"""A router on this host that does not route, translate or serve metadata as Neutron has it."""

from typing import Iterator, Sequence

from .._findings import cures, services
from .._findings.cures import Cure
from .._findings.finding import Finding, Kind, Step, alarms, waits
from .._findings.look import Look
from .._model.parts import AGENT, INTENT, NAMESPACES
from .._model.services import Router, part
from .._model.tables import ACCEPTED_EGRESS_TRAFFIC_NORMAL, LOCAL_MAC_DIRECT
from .._routers import faults
from .._routers.faults import Fault
from .._routers.inspection import Inspection, is_active

KIND = Kind(
    "router", transient=True, step=Step.ROUTER, needs=[INTENT, NAMESPACES, AGENT], checks="routers", fails_traces=False
)

# This adds none. Any update makes the agent write the router's iptables rules, and the client sends no other empty one.
_UPDATE = cures.cloud("openstack router add route {router}")
_GIVE_ANEW = cures.cloud(
    *(f"openstack network agent {verb} router --l3 {{agent}} {{router}}" for verb in ("remove", "add"))
)

ROUTER_PORT_MISSING = alarms("router_port_missing", "{device} of {whose} is not in {place}.")
ROUTE_MISSING = alarms("route_missing", "{namespace} of {whose} lacks the route {what}.")
FORWARDING_OFF = alarms(
    "forwarding_off",
    "{sysctl} is 0 in {namespace} of {whose}, so packets do not get through it.",
    cures.on_host("ip netns exec {namespace} sysctl -w {sysctl}=1"),
)
SNAT_MISSING = alarms(
    "snat_missing", "{namespace} of {whose} lacks the rule that gives its VMs' packets the source {address}.", _UPDATE
)
FLOATING_IP_NOT_TRANSLATED = alarms(
    "floating_ip_not_translated",
    "{namespace} of {whose} lacks the {rule} rule between the floating IP {address} and {fixed}.",
    _UPDATE,
)
WRONG_NEIGHBOUR = alarms(
    "wrong_neighbour",
    "{namespace} of {whose} has a fixed ARP entry that gives {address} the MAC {mac}, but its port has {right}.",
    cures.on_host("ip -n {namespace} neighbour replace {address} lladdr {right} dev {device} nud permanent"),
)
SEVERAL_ACTIVE = alarms(
    "several_active",
    "This instance of {whose} is active, and Neutron has one on {hosts} as active. They may not hear each other on "
    "their HA network.",
)
NONE_ACTIVE = alarms(
    "none_active",
    "This instance of {whose} stands by, and Neutron knows of no other that is active. A finding about that router on "
    "another host comes first.",
)
ACTIVE_UNANNOUNCED = alarms(
    "active_unannounced",
    "This instance of {whose} is active, but Neutron has not been told, so its agent has not made it ready.",
)
STEERED_TO_STANDBY = alarms(
    "steered_to_standby",
    "This host's packets for {whose} go to {device}, which stands by, and never reach the active instance. The agent "
    "does that under explicitly_egress_direct, which does not suit a host with HA routers. Take the router off it.",
    cures.cloud("openstack network agent remove router --l3 {agent} {router}"),
)
FLOATING_IP_LEADS_NOWHERE = waits(
    "floating_ip_leads_nowhere",
    "The floating IP {address} leads to {fixed}, whose port is on no host and whose address is in no port's address "
    "pairs. If it is a virtual IP, add it to the pairs of the ports that use it.",
    cures.cloud("openstack port set --allowed-address ip-address={fixed} PORT_ID"),
)

_REASONS = {
    **services.SHARED,
    faults.NO_PORT: ROUTER_PORT_MISSING,
    faults.NO_ROUTE: ROUTE_MISSING,
    faults.TURNED_OFF: FORWARDING_OFF,
    faults.NO_SNAT: SNAT_MISSING,
    faults.NO_NAT: FLOATING_IP_NOT_TRANSLATED,
    faults.WRONG_NEIGHBOUR: WRONG_NEIGHBOUR,
    faults.TOO_MANY_ACTIVE: SEVERAL_ACTIVE,
    faults.NONE_ACTIVE: NONE_ACTIVE,
    faults.UNANNOUNCED: ACTIVE_UNANNOUNCED,
}
_WITHOUT_UPDATE = {sort: each._replace(cure=None) if each.cure is _UPDATE else each for sort, each in _REASONS.items()}


def _rebuilding(look: Look, router: Router, fault: Fault) -> Cure:
    """A distributed router cannot be taken from one host, so its agent restarts. That leaves what exists as it is."""
    if not router.is_distributed:
        return _GIVE_ANEW
    first = {
        faults.LINK_DOWN: ["ip -n {namespace} link set dev {device} up"],
        faults.NO_PORT: ["ip -n {namespace} link delete dev {device}"]
        if fault.values.get("place") != fault.namespace
        else [],
    }
    commands = [each.split() for each in first.get(fault.sort, ())]
    return Cure(cures.ON_HOST, commands=[*commands, look.services.restart_of_l3_agent])


def _stands_by(look: Look, router: Router) -> bool:
    namespace = look.services.namespaces.get(router.central_namespace)
    return bool(router.active_on) and namespace is not None and not is_active(router, namespace)


def _steered_to_standby(look: Look, routers: Sequence[Router]) -> Iterator[Finding]:
    """All instances of an HA router have the same MACs, and direct egress steers each to this host's own."""
    plugs = [(router, plug) for router in routers if _stands_by(look, router) for plug in router.central_plugs]
    idle = {plug.port_id for _router, plug in plugs}
    direct = (LOCAL_MAC_DIRECT, ACCEPTED_EGRESS_TRAFFIC_NORMAL) if plugs else ()
    steered = {number for flow in look.snapshot.flows.others if flow.table in direct for number in flow.outputs}
    for router, plug in plugs:
        own = look.live_rows.get(plug.port_id)
        if own and own.ofport in steered:
            beside = (row for row in look.snapshot.rows if row.is_live and row.tag == own.tag)
            senders = [row for row in beside if row.port_id not in idle and (row.serves_a_vm or plug is router.gateway)]
            why = STEERED_TO_STANDBY(whose=router.title, device=plug.device, agent=router.agent_id, router=router.id)
            concerns = [part(router.central_namespace, plug.network_id)]
            finding = Finding(f"{KIND.name}:{plug.port_id}", KIND, why, hurts=senders, concerns=concerns)
            yield from [look.settled(finding, plug.device)] if senders else []


def judge(look: Look) -> Iterator[Finding]:
    if look.intent is None:
        return
    yield from _steered_to_standby(look, look.intent.routers)
    for router in look.intent.routers:
        for fault in Inspection(router, look.intent, look.services.namespaces, look.live_rows).faults():
            cure, ids = _rebuilding(look, router, fault), {"router": router.id, "agent": router.agent_id}
            reasons = _REASONS if router.can_add_routes else _WITHOUT_UPDATE
            yield services.of_fault(look, KIND, reasons, fault, (router.id, router.title), cure, **ids)
        for each in (each for each in router.floating_ips if not each.is_held):
            why = FLOATING_IP_LEADS_NOWHERE(address=each.address, fixed=each.fixed)
            yield Finding(f"{KIND.name}:{each.id}", KIND, why, concerns=[each.id])
