"""A trunk in use whose own bridge does not pass the frames of its parent or of a subport."""

import re
from collections import defaultdict
from typing import Dict, Iterator, List, Optional

from .._base import names
from .._base.text import listed
from .._findings import cures
from .._findings.finding import Finding, Kind, Step, about_row, alarms, bridge_id, traced
from .._findings.look import Look
from .._model.parts import AGENT, EVERY_ROW
from .._model.snapshot import Row
from .._model.topology import TRUNK_BRIDGE
from .._paths.blame import SHARED

KIND = Kind("broken_trunk", transient=True, step=Step.ROW, needs=[AGENT, EVERY_ROW], checks="trunks")

TRUNK_TAGGED = alarms(
    "trunk_tagged",
    "{name}{vm} is on the trunk bridge {bridge}, where it must carry every VLAN, but has {setting}. Clear that.",
    cures.ovs("ovs-vsctl -- clear Port {name} tag vlan_mode trunks"),
)
TRUNK_PARENT_TAGGED = alarms(
    "trunk_parent_tagged",
    "{name} carries the untagged frames of the trunk on {bridge}, but has tag={tag}. Give it the tag 0.",
    cures.ovs("ovs-vsctl -- set Port {name} tag=0"),
)
SUBPORT_NOT_WIRED = alarms(
    "subport_not_wired",
    "The trunk of {name}{vm} lacks the patch ports or the VLAN of its subport {subports}. Restart the agent, which "
    "wires each trunk again.",
    cures.RESTART_AGENT,
)
TRUNK_NOT_SWITCHING = alarms(
    "trunk_not_switching",
    "The trunk bridge {bridge} does not switch. It needs the one flow that every new bridge has.",
    cures.ovs("ovs-ofctl -- add-flow {bridge} priority=0,actions=NORMAL"),
)


def _has_vlan(end: Optional[Row]) -> bool:
    """Which one it should be, only Neutron knows."""
    return bool(end and end.is_enabled)


def _of_trunk(look: Look, device: Row, ports: List[Row]) -> Iterator[Finding]:
    domain = look.domain_of(device)
    vm = f" of {domain.name if domain else device.instance_id}" if domain or device.instance_id else ""
    if device.tag is not None or device.trunks:
        setting = f"tag={device.tag}" if device.tag is not None else f"trunks={','.join(map(str, device.trunks))}"
        why = TRUNK_TAGGED(name=device.name, vm=vm, bridge=device.bridge, setting=setting)
        yield about_row(KIND, device, why)._replace(hurts=ports)
        return
    ends = {row.name: look.topology.trunk_end(row) for row in ports}
    for row, end in ((row, ends[row.name]) for row in ports if row.name.startswith("tpi-")):
        if end and end.tag:
            why = TRUNK_PARENT_TAGGED(name=end.name, bridge=end.bridge, tag=end.tag)
            yield about_row(KIND, end, why)._replace(hurts=[row])
    untagged = [row for row in ports if row.name.startswith("spi-") and not _has_vlan(ends[row.name])]
    # The agent notes the subports on the VM's row once it has wired them.
    noted = re.findall(names.UUID.pattern, device.external_ids.get("subport_ids", ""))
    absent = [each for each in noted if f"spi-{each[:11]}" not in ends]
    if untagged or absent:
        why = SUBPORT_NOT_WIRED(
            name=device.name, vm=vm, subports=listed([*(row.port_id or row.name for row in untagged), *absent])
        )
        yield about_row(KIND, device, why)._replace(hurts=untagged or [device])


def judge(look: Look) -> Iterator[Finding]:
    trunks: Dict[str, List[Row]] = defaultdict(list)
    for row in look.topology.ports:
        end = look.topology.trunk_end(row)
        if end:
            trunks[end.bridge].append(row)
    for ports in trunks.values():
        device = look.topology.device_of(ports[0])
        if device and not device.is_closed and not look.is_arriving(device):
            yield from _of_trunk(look, device, ports)
    for failure in look.paths.failures:
        bridge = failure.hop.bridge
        if failure.owner == SHARED and bridge.startswith(TRUNK_BRIDGE) and not failure.hop.is_switched:
            yield traced(Finding(bridge_id(KIND, bridge), KIND, TRUNK_NOT_SWITCHING(bridge=bridge)), failure)
