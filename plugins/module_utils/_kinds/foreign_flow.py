"""A flow that the agent did not write, and that cuts a port off or lets it past its port security."""

import zlib
from typing import Iterator

from .._findings import cures
from .._findings.finding import Finding, Kind, alarms, traced
from .._findings.look import Look
from .._model.parts import PATHS
from .._paths.blame import FOREIGN

KIND = Kind("foreign_flow", transient=True, needs=[PATHS], checks="the paths of the ports (not traced)")

AGENT_OVERRIDDEN = alarms(
    "agent_overridden",
    "{bridge} has a flow that the agent did not write: `{flow}`. A clean-up never removes it. Find out whose it is, "
    "and delete it unless it is meant to do this.",
    cures.ovs("ovs-ofctl -O OpenFlow10,OpenFlow13 --strict -- del-flows {bridge} {selector}"),
)


def judge(look: Look) -> Iterator[Finding]:
    for failure in (each for each in look.paths.failures if each.owner == FOREIGN):
        bridge, flow, _remarks = failure.hop
        why = AGENT_OVERRIDDEN(bridge=bridge, flow=f"{flow.selector} actions={flow.actions}", selector=flow.selector)
        yield traced(Finding(f"{KIND.name}:{zlib.crc32(f'{bridge} {flow.selector}'.encode())}", KIND, why), failure)
