"""A patch port between the agent's bridges whose peer is gone or points elsewhere. It keeps its number."""

from typing import Iterator

from .._findings import cures
from .._findings.finding import Finding, Kind, Step, about_row, alarms
from .._findings.look import Look
from .._model.parts import PEERS

KIND = Kind("patch_port", transient=True, step=Step.PATCH, needs=[PEERS], checks="patch ports")

PATCH_WITHOUT_PEER = alarms(
    "patch_without_peer",
    "The patch port {name} on {bridge} has no peer: {cause}. Restart the agent, which makes both ends again. "
    "If it no longer uses that bridge, delete the port.",
    cures.RESTART_AGENT,
)


def judge(look: Look) -> Iterator[Finding]:
    for link in () if look.snapshot.is_ovn else look.topology.links:
        ends = {row.name: row for row in link.ends}
        loose = next((row for row in link.ends if row.type == "patch" and row.peer not in ends), None)
        if loose:
            cause = f"it names {loose.peer or 'none'}, which " + ("is not its other end" if link.bridge else "is gone")
            why = PATCH_WITHOUT_PEER(name=loose.name, bridge=loose.bridge, cause=cause)
            yield about_row(KIND, loose, why)._replace(hurts=look.topology.behind(link))
