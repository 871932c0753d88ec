"""Puts the hosts' answers about one VM together: the cause first, one cure, then every step."""

from typing import Callable, Iterator, List, Mapping, Optional, Sequence, Tuple

from .._base.text import counted, listed, plain
from .._findings import cures
from .._findings.finding import Step
from .._model import parts
from .._model.directory import VmPort, merged
from .._results import why
from .._results.why import BROKEN, FILTERED, FINE, NOT_CHECKED, OTHER_HOSTS, Explanation, PathStep, PlacedStep
from .walk import STOPPED

OnHost = Tuple[str, PathStep]
PortsByHost = Mapping[str, Sequence[why.PortOnHost]]

UNKNOWN_VM, AMBIGUOUS = "no_such_vm", "ambiguous"
MAX_CAPTURING_HOSTS = 4
_NEXT = (
    "Look next at its security groups (give a peer, a protocol and a port), the guest's own address and firewall, "
    "a connection that conntrack has marked invalid, its router and floating IP, and the physical network."
)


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


def _verdict(vm: str, steps: Sequence[PlacedStep]) -> Explanation:
    causes = sorted(steps, key=lambda each: each.step.name == parts.AGENT)  # Flows outlive their agent.
    for state, verdict in ((BROKEN, "broken"), (FILTERED, "security_group")):
        for _port, host, step in causes:
            if step.state == state:
                return Explanation(verdict, step.text, host, step.cure_data)
    of_rows = {each.step.state for each in steps if each.step.name == Step.ROW}
    if not of_rows:
        return Explanation("not_checked", f"{vm} is on no host that was asked, and none captures it.")
    if of_rows == {NOT_CHECKED}:
        return Explanation("not_checked", f"The evidence does not show whether {vm} is plugged in.")
    skipped = listed(each.step.name for each in steps if each.step.state == NOT_CHECKED)
    remark = f" (not checked: {skipped})" if skipped else ""
    return Explanation("fine", f"Nothing is wrong in the steps that were checked{remark}. {_NEXT}")


def explain(vm: str, peer: str, answers: Mapping[str, why.HostAnswer], unasked: Sequence[str] = ()) -> Explanation:
    fleet = _Fleet(answers, unasked)
    of_vm = {host: answer.ports for host, answer in answers.items()}
    of_peer = {host: answer.peer_ports for host, answer in answers.items()}
    ports, peers = (merged(each.port for own in by_host.values() for each in own) for by_host in (of_vm, of_peer))
    refusal = _refusal(vm, ports, unasked) or (_refusal(peer, peers, unasked) if peer else None)
    if refusal:
        return refusal
    steps = [PlacedStep(_title(port), host, step) for port in ports for host, step in fleet.path(port, of_vm)]
    for port in peers:  # Its path is shown only where it is broken.
        path = fleet.path(port, of_peer)
        steps += [PlacedStep(f"peer {_title(port)}", host, step) for host, step in path if step.state == BROKEN]
    if peer:
        between = [(host, step) for host, answer in answers.items() for step in answer.between]
        unused = PathStep(why.SECURITY_GROUP, NOT_CHECKED, "neither port is in use on a host that was asked")
        steps += [PlacedStep(f"from {peer}", host, step) for host, step in between or [("", unused)]]
    return _verdict(vm, steps)._replace(steps=steps)


def worded(explanation: Explanation, word_cure: Callable[[cures.Cure, str], str]) -> why.WhyResult:
    """`word_cure` makes a cure for a host into the command to show."""
    verdict, cause, cause_host, cure, steps = explanation
    on_host = f" on {cause_host}" if cause_host else ""
    label = {"broken": "BROKEN", "security_group": "FILTERED"}.get(verdict)
    lines = [f"{label}{on_host}: {cause}" if label else cause]
    command = word_cure(cure, cause_host) if cure else ""
    if cure:
        where = f",{on_host}" if cure.runs_on_the_host else ""
        lines.append(f"{'Cure' if verdict == 'broken' else 'Next'}{where}: {command}")
    width, last_port = max((len(each.host) for each in steps), default=0), ""
    for port, host, step in steps:
        if port != last_port:
            lines += ["", port]
            last_port = port
        text = "the cause, above" if step.text == cause else step.text
        state = step.state.upper() if step.state in (BROKEN, FILTERED, why.FAILED) else step.state
        lines.append(f"  {step.name:<14} {state:<11} {host:<{width}}  {text}")
    return why.WhyResult(explanation, command, list(map(plain, lines)))
