"""What `why` returns: each host's answer about a VM, and the explanation that is made of the answers."""

from typing import NamedTuple, Optional, Sequence

from .._base.json_form import JsonForm
from .._findings.cures import Cure
from .._model.directory import VmPort

FINE, BROKEN, NOT_CHECKED, FILTERED = "fine", "broken", "not checked", "filtered"
NO_ROUTE = "no route"
FAILED = "failed"  # Of one trace, or of one of several instances. Whether that cuts the VM off is said elsewhere.
TRACE, OTHER_HOSTS, SECURITY_GROUP, CONNTRACK, MTU = "trace", "other hosts", "security group", "conntrack", "mtu"


@JsonForm(derived=["cure"])
class PathStep(NamedTuple):
    name: str
    state: str
    text: str
    cure_data: Optional[Cure] = None

    @property
    def cure(self) -> str:
        return self.cure_data.text if self.cure_data else ""


@JsonForm(spliced=["port"])
class PortOnHost(NamedTuple):
    port: VmPort
    presence: int  # How sure it is that the port lives on this host.
    steps: Sequence[PathStep]
    capture: PathStep  # What the host does with packets for it, supposing that it lives elsewhere.
    tunnels_to: Sequence[str]


class LegOnHost(NamedTuple):
    leg: int  # Its place in the route.
    step: PathStep
    stands_by: bool = False


class Mtu(NamedTuple):
    size: int
    where: str


class HostAnswer(NamedTuple):
    hostname: str
    tunnel_ips: Sequence[str]
    ports: Sequence[PortOnHost]
    peer_ports: Sequence[PortOnHost]
    between: Sequence[PathStep]
    neutron_host: str = ""
    legs: Sequence[LegOnHost] = ()
    mtus: Sequence[Mtu] = ()


@JsonForm(spliced=["step"])
class PlacedStep(NamedTuple):
    port: str
    host: str
    step: PathStep


class Explanation(NamedTuple):
    verdict: str  # broken, security_group, no_route, fine, not_checked, no_such_vm or ambiguous.
    cause: str
    host: str = ""  # Where the cause is.
    cure_data: Optional[Cure] = None
    steps: Sequence[PlacedStep] = ()
    hops: Sequence[PlacedStep] = ()  # The same in short, and in the packet's order. Only where Neutron gave the path.


@JsonForm(spliced=["explanation"])
class WhyResult(NamedTuple):
    explanation: Explanation
    cure: str
    lines: Sequence[str]
    answer: Optional[HostAnswer] = None  # A host's own share, if it has anything to judge.
