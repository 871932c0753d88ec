"""The host's network devices. A row whose device exists is about to get a number."""

import socket
from typing import AbstractSet, Mapping, Optional

from .._findings.look import PORT_ARRIVING, YES, Answer, Evidence
from .._model.devices import Device, parse_devices
from .._model.snapshot import Row, Snapshot
from .._settings.groups import WitnessSettings
from .._system.runner import CommandFailed, Runner

_OUT_OF_SIGHT = "Not checked: whether ports still have their devices, because no list of the host's devices was seen."


class DeviceList(Evidence):
    def __init__(self, names: AbstractSet[str], details: Mapping[str, Device], bridge: str) -> None:
        self._names = names
        # In another network namespace than the switch, every device would look gone.
        self._sees_the_switch = bridge in names
        if self._sees_the_switch:
            self.devices = details
        else:
            self.gaps = [_OUT_OF_SIGHT]

    def expects(self, row: Row) -> Optional[Answer]:
        arriving = row.name in self._names and not row.is_live
        return Answer(YES, PORT_ARRIVING(name=row.name)) if arriving else None

    def has_device(self, name: str) -> Optional[bool]:
        return name in self._names if self._sees_the_switch else None


class _KernelListing(DeviceList):
    def has_device(self, name: str) -> Optional[bool]:
        """The kernel datapath takes a port's number when its device goes, so this list would be cut or older."""
        return super().has_device(name) or None


def from_listing(ip_address: str, bridge: str) -> DeviceList:
    devices = parse_devices(ip_address)
    is_kernels = "ovs-system" in devices and "ovs-netdev" not in devices
    return (_KernelListing if is_kernels else DeviceList)(devices.keys(), devices, bridge)


def ask(settings: WitnessSettings, snapshot: Snapshot) -> Evidence:
    """Whether a device exists decides what may be removed, so that does not depend on a command."""
    names = {name for _index, name in socket.if_nameindex()}
    try:
        return DeviceList(names, parse_devices(Runner(settings.timeout).run(["ip", "-d", "address"])), snapshot.bridge)
    except CommandFailed as error:
        evidence = DeviceList(names, {}, snapshot.bridge)
        evidence.gaps = [*evidence.gaps, f"Not checked: Linux bridges, representors and tunnels' MTU, because {error}."]
        return evidence
