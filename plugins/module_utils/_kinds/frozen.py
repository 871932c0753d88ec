"""A switch that still waits for its flows to be restored, and forwards nothing new until then."""

from typing import Iterator

from .._findings import cures
from .._findings.finding import Finding, Kind, alarms
from .._findings.look import Look
from .._model.parts import SWITCH_SETTINGS

KIND = Kind("frozen", transient=True, needs=[SWITCH_SETTINGS], checks="flow-restore-wait")

FLOW_RESTORE_WAIT = alarms(
    "flow_restore_wait",
    "other_config:flow-restore-wait is set, so from its start ovs-vswitchd passes no new traffic. Unless Open vSwitch "
    "is restarting now, run: ovs-vsctl remove Open_vSwitch . other_config flow-restore-wait",
    cures.ovs("ovs-vsctl remove Open_vSwitch . other_config flow-restore-wait"),
)


def judge(look: Look) -> Iterator[Finding]:
    if look.snapshot.awaits_flows:
        yield Finding(f"{KIND.name}:0", KIND, FLOW_RESTORE_WAIT(), hurts=look.topology.ports)
