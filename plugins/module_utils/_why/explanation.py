"""Puts the hosts' answers about one VM together: the cause first, one cure, then every step."""

from typing import Iterator, List, Mapping, Optional, Sequence, Tuple

from .._base.text import counted, listed
from .._findings import cures
from .._findings.finding import Step
from .._model import parts
from .._model.directory import VmPort, merged
from .._results import why
from .._results.route import DHCP, METADATA, OUTSIDE, ROUTER, Route
from .._results.why import BROKEN, FILTERED, FINE, NOT_CHECKED, OTHER_HOSTS, Explanation, PathStep, PlacedStep
from . import hops
from .walk import STOPPED

OnHost = Tuple[str, PathStep]
PortsByHost = Mapping[str, Sequence[why.PortOnHost]]

UNKNOWN_VM, AMBIGUOUS = "no_such_vm", "ambiguous"
MAX_CAPTURING_HOSTS = 4
# Where else to look, unless a step of that name has been checked.
_NEXT = {
    why.SECURITY_GROUP: "its security groups (give a peer, a protocol and a port)",
    "": "the guest's own address and firewall",
    why.CONNTRACK: "a connection that conntrack has marked invalid",
    ROUTER: "its router, floating IP and DHCP (give Neutron's credentials)",
    "wire": "the physical network",
}
_SIDE_STEPS = (parts.AGENT, DHCP, METADATA)  # A VM that runs keeps its network without these.


def _short_title(port: VmPort) -> str:
    return " ".join([*port.labels[:1], *port.ips[:1]]) or port.mac


def _title(port: VmPort) -> str:
    return " ".join(filter(None, [*port.labels[:1], *port.ips[:1], port.mac, port.port_id and f"port {port.port_id}"]))


class _Fleet:
    def __init__(self, answers: Mapping[str, why.HostAnswer], unasked: Sequence[str]) -> None:
        self._answers = answers
        self._unasked = unasked

    def path(self, port: VmPort, by_host: PortsByHost) -> List[OnHost]:
        seen = {host: each for host, ports in by_host.items() for each in ports if port.is_same_as(each.port)}
        home = max(sorted(seen), key=lambda host: seen[host].presence)
        steps = [(home, step) for step in seen[home].steps]
        # A leftover on the only host that was asked is no sign that the VM lives there.
        is_elsewhere = seen[home].presence < STOPPED and seen[home].capture.state == BROKEN
        if is_elsewhere or not steps:
            bound = f"; Neutron binds it to {port.bound_to}" if port.bound_to else ""
            home, steps = "", [("", PathStep(Step.DOMAIN, NOT_CHECKED, f"it is on no host that was asked{bound}"))]
        return steps + list(self._elsewhere(port, home, {host: each for host, each in seen.items() if host != home}))

    def _elsewhere(self, port: VmPort, home: str, seen: Mapping[str, why.PortOnHost]) -> Iterator[OnHost]:
        captures = {host: seen[host].capture for host in sorted(seen)}
        addresses = self._answers[home].tunnel_ips if home else []
        for host, each in seen.items():
            if addresses and set(each.tunnels_to) - set(addresses) and captures[host].state != BROKEN:
                text = f"Its tunnel flows send {port.mac} to {each.tunnels_to[0]}, but {home} is {addresses[0]}."
                captures[host] = PathStep(OTHER_HOSTS, BROKEN, text, cures.RESTART_ANYWAY)
        broken = [(host, step) for host, step in captures.items() if step.state == BROKEN]
        yield from broken[:MAX_CAPTURING_HOSTS]
        more = listed(host for host, _step in broken[MAX_CAPTURING_HOSTS:])
        if more:
            yield "", PathStep(OTHER_HOSTS, BROKEN, f"So do {more}.")
        blind = listed([*self._unasked, *(host for host, step in captures.items() if step.state == NOT_CHECKED)])
        fine = sum(step.state == FINE for step in captures.values())
        if blind or not captures:
            yield "", PathStep(OTHER_HOSTS, NOT_CHECKED, f"not seen whole: {blind}" if blind else "none was asked")
        if fine:
            yield "", PathStep(OTHER_HOSTS, FINE, f"nothing captures {port.mac} on {counted(fine, 'host')}")


def _refusal(name: str, ports: Sequence[VmPort], unasked: Sequence[str]) -> Optional[Explanation]:
    if not ports:
        blind = f" {listed(unasked)} could not be asked." if unasked else ""
        hint = "A host knows a port's IP only if it has port security; try its MAC, or let Neutron be asked."
        return Explanation(UNKNOWN_VM, f"No such VM: nothing is known as {name}.{blind} {hint}")
    owners = {port.instance_id or port.port_id or port.mac: port for port in ports}
    # A trunk's subports have their parent's MAC, and name no VM.
    if len(owners) > 1 and (len({port.mac for port in ports}) > 1 or len({p.instance_id for p in ports} - {""}) > 1):
        return Explanation(AMBIGUOUS, f"{name} fits several: {listed(map(_title, owners.values()))}. Give a port id.")
    return None


def _verdict(vm: str, steps: Sequence[PlacedStep], route: Optional[Route]) -> Explanation:
    verdicts = {BROKEN: "broken", why.NO_ROUTE: "no_route", FILTERED: "security_group"}
    causes = [each for each in steps if each.step.state in verdicts]
    for _port, host, step in sorted(
        causes,
        key=lambda each: (each.step.name in _SIDE_STEPS[1:], each.step.state != BROKEN, each.step.name in _SIDE_STEPS),
    ):
        return Explanation(verdicts[step.state], step.text, host, step.cure_data)
    of_rows = {each.step.state for each in steps if each.step.name == Step.ROW}
    if route and route.obstacle:
        return Explanation("not_checked", f"The path cannot be followed: {route.obstacle.text}.")
    if not of_rows and not (
        route and any(each.step.name == ROUTER and each.step.state == FINE for each in steps) and not _has_vm(steps)
    ):
        return Explanation("not_checked", f"{vm} is on no host that was asked, and none captures it.")
    if of_rows == {NOT_CHECKED}:
        return Explanation("not_checked", f"The evidence does not show whether {vm} is plugged in.")
    skipped = listed(each.step.name for each in steps if each.step.state == NOT_CHECKED)
    remark = f" (not checked: {skipped})" if skipped else ""
    checked = {each.step.name for each in steps if each.step.state == FINE} | ({ROUTER} if route else set())
    *places, last = (text for name, text in _NEXT.items() if name not in checked)
    return Explanation(
        "fine", f"Nothing is wrong in the steps that were checked{remark}. Look next at {', '.join(places)} and {last}."
    )


def _has_vm(steps: Sequence[PlacedStep]) -> bool:
    return any(each.step.name == Step.DOMAIN for each in steps)


def _is_walked(port: VmPort, route: Optional[Route]) -> bool:
    """A router's own address is checked with that router, and one outside the cloud is not checked."""
    return not route or (OUTSIDE not in port.labels and port.instance_id not in {leg.subject for leg in route.legs})


def _hops(
    route: Route,
    ends: Sequence[Sequence[Tuple[VmPort, List[OnHost]]]],
    between: Sequence[OnHost],
    legs: Sequence[OnHost],
) -> List[OnHost]:
    """In the order in which the packet meets them."""
    senders, receivers = (
        [hops.summed_up(name, _short_title(port), path) for port, path in own]
        for name, own in zip(("peer", "vm"), ends)
    )
    leaving = [each for each in between if " out of " in each[1].text]
    routers = [each for each in legs if each[1].name == ROUTER]
    middle = [
        *routers,
        *([("", route.obstacle)] if route.obstacle else []),
        *(each for each in between if each not in leaving),
    ]
    return [*senders, *leaving, *middle, *receivers, *(each for each in legs if each not in routers)]


def explain(
    vm: str,
    peer: str,
    answers: Mapping[str, why.HostAnswer],
    unasked: Sequence[str] = (),
    route: Optional[Route] = None,
) -> Explanation:
    fleet = _Fleet(answers, unasked)
    of_vm = {host: answer.ports for host, answer in answers.items()}
    of_peer = {host: answer.peer_ports for host, answer in answers.items()}
    ports, peers = (merged(each.port for own in by_host.values() for each in own) for by_host in (of_vm, of_peer))
    is_settled = route and (route.is_virtual or route.sent or (route.obstacle and not route.receiver_ids))
    refusal = None if is_settled else _refusal(vm, ports, unasked) or (_refusal(peer, peers, unasked) if peer else None)
    if refusal:
        return refusal
    paths = [(port, fleet.path(port, of_vm)) for port in ports if _is_walked(port, route)]
    peer_paths = [(port, fleet.path(port, of_peer)) for port in peers if _is_walked(port, route)]
    steps = [PlacedStep(_title(port), host, step) for port, path in paths for host, step in path]
    for port, path in peer_paths:  # Its path is shown only where it is broken.
        steps += [PlacedStep(f"peer {_title(port)}", host, step) for host, step in path if step.state == BROKEN]
    between = [(host, step) for host, answer in answers.items() for step in answer.between]
    if peer and not (route and route.obstacle) and all(step.name != why.SECURITY_GROUP for _host, step in between):
        between.append(
            ("", PathStep(why.SECURITY_GROUP, NOT_CHECKED, "neither port is in use on a host that was asked"))
        )
    legs = [*(hops.of_legs(route, answers) if route else ()), *hops.smallest_mtu(answers)]
    heading = f"from {peer} to {vm}" if peer else f"to {vm}"
    rest = [*([("", route.obstacle)] if route and route.obstacle else []), *between, *legs]
    rests_heading = _title(paths[0][0]) if len(paths) == 1 and not peer else heading
    steps += [PlacedStep(rests_heading, host, step) for host, step in rest]
    short = _hops(route, [peer_paths, paths], between, legs) if route and (route.legs or route.obstacle) else []
    return _verdict(vm, steps, route)._replace(steps=steps, hops=[PlacedStep(heading, *each) for each in short])
