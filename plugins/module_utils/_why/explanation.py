"""Puts the hosts' answers about one VM together: the cause first, one cure, then every step."""

from typing import Any, Callable, Dict, Iterator, List, Mapping, NamedTuple, Sequence, Tuple

from .._base.text import listed, plain
from .._findings import cures, kind
from .._model import parts
from .._model.directory import VmPort, merged
from .step import BROKEN, FILTERED, FINE, NOT_CHECKED, OTHER_HOSTS, SECURITY_GROUP, PathStep
from .walk import STOPPED

Json = Dict[str, Any]
OnHost = Tuple[str, PathStep]

UNKNOWN_VM, AMBIGUOUS = "no_such_vm", "ambiguous"
MAX_CAPTURING_HOSTS = 4
_NEXT = (
    "Look next at its security groups (give a peer, a protocol and a port), the guest's own address and firewall, "
    "its router and floating IP, the MTU, and the physical network."
)


class Explanation(NamedTuple):
    verdict: str  # broken, security_group, fine, not_checked, no_such_vm or ambiguous.
    cause: str
    host: str = ""  # Where the cause is.
    cure: str = ""
    steps: Sequence[Json] = ()


def _as_port(result: Json) -> VmPort:
    return VmPort(*(result[name] for name in VmPort._fields))


def _title(port: VmPort) -> str:
    return " ".join(filter(None, [*port.labels[:1], *port.ips[:1], port.mac, port.port_id and f"port {port.port_id}"]))


class _Fleet:
    def __init__(self, answers: Mapping[str, Json], unasked: Sequence[str]) -> None:
        self._answers = answers
        self._unasked = unasked

    def ports(self, key: str) -> List[VmPort]:
        return merged(_as_port(each) for answer in self._answers.values() for each in answer[key])

    def _of(self, port: VmPort, key: str) -> Dict[str, Json]:
        pairs = ((host, each) for host, answer in self._answers.items() for each in answer[key])
        return {host: each for host, each in pairs if port.is_same_as(_as_port(each))}

    def path(self, port: VmPort, key: str) -> List[OnHost]:
        seen = self._of(port, key)
        home = max(sorted(seen), key=lambda host: seen[host]["presence"])
        steps = [(home, PathStep(**step)) for step in seen[home]["steps"]]
        # A leftover on the only host that was asked is no sign that the VM lives there.
        is_elsewhere = seen[home]["presence"] < STOPPED and seen[home]["capture"]["state"] == BROKEN
        if is_elsewhere or not steps:
            bound = f"; Neutron binds it to {port.bound_to}" if port.bound_to else ""
            home, steps = "", [("", PathStep(kind.DOMAIN, NOT_CHECKED, f"it is on no host that was asked{bound}"))]
        return steps + list(self._elsewhere(port, home, {host: each for host, each in seen.items() if host != home}))

    def _elsewhere(self, port: VmPort, home: str, seen: Mapping[str, Json]) -> Iterator[OnHost]:
        captures = {host: PathStep(**each["capture"]) for host, each in sorted(seen.items())}
        addresses = self._answers[home]["tunnel_ips"] if home else []
        for host, each in seen.items():
            if addresses and set(each["tunnels_to"]) - set(addresses) and captures[host].state != BROKEN:
                text = f"Its tunnel flows send {port.mac} to {each['tunnels_to'][0]}, but {home} is {addresses[0]}."
                captures[host] = PathStep(OTHER_HOSTS, BROKEN, text, cures.RESTART_AGENT)
        broken = [(host, step) for host, step in captures.items() if step.state == BROKEN]
        yield from broken[:MAX_CAPTURING_HOSTS]
        if broken[MAX_CAPTURING_HOSTS:]:
            yield (
                "",
                PathStep(OTHER_HOSTS, BROKEN, f"So do {listed(host for host, _step in broken[MAX_CAPTURING_HOSTS:])}."),
            )
        blind = [*self._unasked, *(host for host, step in captures.items() if step.state == NOT_CHECKED)]
        fine = sum(step.state == FINE for step in captures.values())
        if blind or not captures:
            yield (
                "",
                PathStep(OTHER_HOSTS, NOT_CHECKED, f"not seen whole: {listed(blind)}" if blind else "none was asked"),
            )
        if fine:
            yield "", PathStep(OTHER_HOSTS, FINE, f"nothing captures {port.mac} on {fine} host{'s' * (fine != 1)}")

    def between(self) -> List[OnHost]:
        steps = [(host, PathStep(**step)) for host, answer in self._answers.items() for step in answer["between"]]
        return steps or [("", PathStep(SECURITY_GROUP, NOT_CHECKED, "neither port is in use on a host that was asked"))]


def _refusal(name: str, ports: Sequence[VmPort], unasked: Sequence[str]) -> List[Explanation]:
    if not ports:
        blind = f" {listed(unasked)} could not be asked." if unasked else ""
        hint = "A host knows a port's IP only if it has port security; try its MAC, or let Neutron be asked."
        return [Explanation(UNKNOWN_VM, f"No such VM: nothing is known as {name}.{blind} {hint}")]
    owners = {port.instance_id or port.port_id or port.mac: port for port in ports}
    # A trunk's subports have their parent's MAC, and name no VM.
    if len(owners) > 1 and (len({port.mac for port in ports}) > 1 or len({p.instance_id for p in ports} - {""}) > 1):
        return [Explanation(AMBIGUOUS, f"{name} fits several: {listed(map(_title, owners.values()))}. Give a port id.")]
    return []


def explain(vm: str, peer: str, answers: Mapping[str, Json], unasked: Sequence[str] = ()) -> Explanation:
    fleet = _Fleet(answers, unasked)
    ports, peers = fleet.ports("ports"), fleet.ports("peer_ports")
    for refusal in _refusal(vm, ports, unasked) + (_refusal(peer, peers, unasked) if peer else []):
        return refusal
    found = [(_title(port), *each) for port in ports for each in fleet.path(port, "ports")]
    for port in peers:  # Its path is shown only where it is broken.
        found += [(f"peer {_title(port)}", *each) for each in fleet.path(port, "peer_ports") if each[1].state == BROKEN]
    found += [(f"from {peer}", *each) for each in fleet.between()] if peer else []
    steps = [{"port": title, "host": host, **step._asdict()} for title, host, step in found]
    causes = sorted(found, key=lambda each: each[2].name == parts.AGENT)  # Flows outlive their agent.
    for state, verdict in ((BROKEN, "broken"), (FILTERED, "security_group")):
        for _title_of_port, host, step in (each for each in causes if each[2].state == state):
            return Explanation(verdict, step.text, host, step.cure, steps)
    if not any(step.name == kind.ROW for _title_of_port, _host, step in found):
        return Explanation("not_checked", f"{vm} is on no host that was asked, and none captures it.", steps=steps)
    if all(step.state == NOT_CHECKED for _title_of_port, _host, step in found if step.name == kind.ROW):
        return Explanation("not_checked", f"The evidence does not show whether {vm} is plugged in.", steps=steps)
    skipped = listed(step.name for _title_of_port, _host, step in found if step.state == NOT_CHECKED)
    cause = f"Nothing is wrong in the steps that were checked{f' (not checked: {skipped})' if skipped else ''}. {_NEXT}"
    return Explanation("fine", cause, steps=steps)


def as_result(explanation: Explanation, pastable: Callable[[str, str], str]) -> Json:
    """`pastable` makes a cure for a host into the command to show."""
    verdict, cause, host, cure, steps = explanation
    cure = pastable(cure, host) if cure else ""
    label = {"broken": "BROKEN", "security_group": "FILTERED"}.get(verdict)
    lines = [f"{label}{f' on {host}' if host else ''}: {cause}" if label else cause]
    is_local = cure.startswith(("ovs-", "ip ", "nsenter", "docker", "podman"))
    lines += [f"{'Cure' if verdict == 'broken' else 'Next'}{f', on {host}' * is_local}: {cure}"] if cure else []
    width = max((len(step["host"]) for step in steps), default=0)
    for before, step in zip([{"port": ""}, *steps], steps):
        lines += ["", step["port"]] if step["port"] != before["port"] else []
        text = "the cause, above" if step["text"] == cause else step["text"]
        state = step["state"].upper() if step["state"] in (BROKEN, FILTERED) else step["state"]
        lines.append(f"  {step['name']:<14} {state:<11} {step['host']:<{width}}  {text}")
    return {**explanation._asdict(), "cure": cure, "steps": list(steps), "lines": list(map(plain, lines))}
