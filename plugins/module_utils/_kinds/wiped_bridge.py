"""One of the agent's bridges with no flow at all. In secure mode it then drops everything."""

from typing import Iterator, Sequence

from .._findings import cures
from .._findings.finding import Finding, Kind, alarms, bridge_id
from .._findings.look import Look
from .._model.snapshot import Row

KIND = Kind("wiped_bridge", transient=True)

NO_FLOWS = alarms(
    "no_flows",
    "{bridge} has no flows, so it drops everything. That happens when Open vSwitch restarts and the agent does not "
    "write them again. Start or restart the agent.",
    cures.RESTART_AGENT,
)
SHARED_DATAPATH_ID = alarms(
    "shared_datapath_id",
    "{bridge} has no flows, so it drops everything. It has the datapath id of {twin}, and the agent cannot tell the "
    "two apart. Give one another other_config:datapath-id, then restart the agent.",
    cures.RESTART_AGENT,
)


def _finding(look: Look, bridge: str, hurts: Sequence[Row]) -> Finding:
    ids = look.snapshot.datapath_ids
    twin = next((name for name, own in ids.items() if name != bridge and own and own == ids.get(bridge)), None)
    why = SHARED_DATAPATH_ID(bridge=bridge, twin=twin) if twin else NO_FLOWS(bridge=bridge)
    return Finding(bridge_id(KIND, bridge), KIND, why, hurts=hurts)


def judge(look: Look) -> Iterator[Finding]:
    snapshot, topology = look.snapshot, look.topology
    if snapshot.is_ovn:
        return
    was_the_agents = any(link.near for link in topology.links) or any(r.is_enabled and r.mac for r in topology.ports)
    if was_the_agents and not len(snapshot.flows) and snapshot.bridge not in snapshot.cut_dumps:
        yield _finding(look, snapshot.bridge, topology.ports)
    for link in topology.links:
        if link.bridge in snapshot.other_flows and not topology.flows_on(link) and not look.is_unmapped(link):
            yield _finding(look, link.bridge, topology.behind(link))
